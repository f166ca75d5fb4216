// Checked reading of JavaScript values, and making new ones.
#pragma once

#include <napi.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/examples.h"

namespace pinna::binding {

/// A JavaScript value, with the name that an error gives it if its type or range is wrong.
class Value {
 public:
  /// `name` must be a literal. An `item` is one of a list that has that name.
  Value(Napi::Value value, const char* name, bool item = false) : value_(value), name_(name), item_(item) {}

  Value operator[](const char* key) const;
  bool given() const { return !value_.IsUndefined(); }
  bool is(napi_typedarray_type type) const {
    return value_.IsTypedArray() && value_.As<Napi::TypedArray>().TypedArrayType() == type;
  }
  bool flag() const;
  double number(double low, double high) const;
  float real(double low, double high) const { return static_cast<float>(number(low, high)); }
  int integer(int low, int high) const;
  uint32_t seed() const { return static_cast<uint32_t>(number(0, UINT32_MAX)); }
  /// The index of the string among `choices`.
  int choice(std::initializer_list<const char*> choices) const;
  std::vector<Value> list() const;

  // Any JavaScript, a getter included, can free an array and so invalidate its view. Take views after all other reads.
  /// A Float32Array of whole rows, `width` wide, and at least `leastRows` of them.
  Floats floats(size_t width = 1, size_t leastRows = 0) const;
  Floats exactly(size_t size) const;
  Span<const int32_t> integers() const;
  Span<const uint8_t> bytes() const;
  Examples examples() const;
  /// Frees a Float32Array's whole buffer now, leaving it empty.
  void release() const;

  template <class T>
  T& external(const napi_type_tag& tag) const {
    if (!value_.IsExternal() || !value_.As<Napi::External<T>>().CheckTypeTag(&tag)) refuse("a handle from this addon");
    return *value_.As<Napi::External<T>>().Data();
  }

  [[noreturn]] void refuse(const std::string& expected) const;

 private:
  template <class T>
  Span<T> view(napi_typedarray_type type, const char* expected) const;

  Napi::Value value_;
  const char* name_;
  bool item_;
};

/// One call from JavaScript.
class Call {
 public:
  explicit Call(const Napi::CallbackInfo& info) : env(info.Env()), info_(info) {}

  Value operator()(size_t index, const char* name) const { return {info_[index], name}; }

  const Napi::Env env;

 private:
  const Napi::CallbackInfo& info_;
};

Napi::Float32Array newFloats(Napi::Env env, size_t size);
Napi::Float32Array toJs(Napi::Env env, ConstFloats values);
inline Napi::Value toJs(Napi::Env env, double value) { return Napi::Number::New(env, value); }
Napi::Object object(Napi::Env env, std::initializer_list<std::pair<const char*, Napi::Value>> fields);

template <class T>
Napi::Array toJsList(Napi::Env env, const std::vector<T>& items) {
  Napi::Array list = Napi::Array::New(env, items.size());
  for (uint32_t i = 0; i < items.size(); i++) list.Set(i, toJs(env, items[i]));
  return list;
}

/// A JavaScript Error with the `code` of a pinna::Error.
Napi::Error toJsError(Napi::Env env, const std::exception_ptr& failure);

/// Exports `function`, with C++ exceptions turned into JavaScript ones.
void define(Napi::Object exports, const char* name, Napi::Value (*function)(const Call&));

}  // namespace pinna::binding
