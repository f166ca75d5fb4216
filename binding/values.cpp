#include "values.h"

#include <sstream>

#include "core/threads.h"

namespace pinna::binding {
namespace {

constexpr size_t kMostValues = 1 << 28;  // so that every count fits an int
constexpr uint32_t kMostItems = 1 << 20;

std::string range(const char* kind, double low, double high) {
  std::ostringstream text;
  text.precision(10);
  text << kind << " from " << low << " to " << high;
  return text.str();
}

}  // namespace

void Value::refuse(const std::string& expected) const {
  throw Error("invalid-argument", (item_ ? "each of " : "") + std::string(name_) + " must be " + expected);
}

Value Value::operator[](const char* key) const {
  if (!value_.IsObject()) refuse("an object");
  return {value_.As<Napi::Object>().Get(key), key};
}

bool Value::flag() const {
  if (given() && !value_.IsBoolean()) refuse("true or false");
  return given() && value_.As<Napi::Boolean>().Value();
}

double Value::number(double low, double high) const {
  const double number = value_.IsNumber() ? value_.As<Napi::Number>().DoubleValue() : NAN;
  if (!(number >= low && number <= high)) refuse(range("a number", low, high));
  return number;
}

int Value::integer(int low, int high) const {
  const double number = value_.IsNumber() ? value_.As<Napi::Number>().DoubleValue() : NAN;
  if (!(number >= low && number <= high) || number != std::floor(number)) refuse(range("a whole number", low, high));
  return static_cast<int>(number);
}

int Value::choice(std::initializer_list<const char*> choices) const {
  const auto* found =
      std::find(choices.begin(), choices.end(), value_.IsString() ? value_.As<Napi::String>().Utf8Value() : "");
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  std::string expected = "one of:";
  for (const char* name : choices) expected += std::string(" ") + name;
  refuse(expected);
}

std::vector<Value> Value::list() const {
  if (!value_.IsArray() || value_.As<Napi::Array>().Length() > kMostItems)
    refuse("an array of at most a million items");
  const auto array = value_.As<Napi::Array>();
  std::vector<Value> items;
  for (uint32_t i = 0, length = array.Length(); i < length; i++) items.emplace_back(array.Get(i), name_, true);
  return items;
}

template <class T>
Span<T> Value::view(napi_typedarray_type type, const char* expected) const {
  napi_typedarray_type actual{};
  size_t size = 0;
  void* data = nullptr;
  const bool typed = value_.IsTypedArray() &&
                     napi_get_typedarray_info(value_.Env(), value_, &actual, &size, &data, nullptr, nullptr) == napi_ok;
  if (!typed || actual != type) refuse(expected);
  if (size > kMostValues) refuse("at most 2^28 values long");
  return {static_cast<T*>(data), size};
}

Floats Value::floats(size_t width, size_t leastRows) const {
  const Floats values = view<float>(napi_float32_array, "a Float32Array");
  if (values.size % width != 0 || values.size / width < leastRows) {
    refuse("whole rows of " + std::to_string(width) + " values, at least " + std::to_string(leastRows) + " of them");
  }
  return values;
}

Floats Value::exactly(size_t size) const {
  const Floats values = floats();
  if (values.size != size) refuse(std::to_string(size) + " values long");
  return values;
}

Span<const int32_t> Value::integers() const { return view<const int32_t>(napi_int32_array, "an Int32Array"); }
Span<const uint8_t> Value::bytes() const { return view<const uint8_t>(napi_uint8_array, "a Uint8Array"); }

Examples Value::examples() const {
  Examples views;
  for (const Value& item : list()) views.emplace_back(item.floats());
  return views;
}

void Value::release() const {
  floats();
  napi_value buffer = nullptr;
  napi_get_typedarray_info(value_.Env(), value_, nullptr, nullptr, nullptr, &buffer, nullptr);
  require(napi_detach_arraybuffer(value_.Env(), buffer) == napi_ok, "that array's memory cannot be freed");
}

Napi::Float32Array newFloats(Napi::Env env, size_t size) {
  require(size <= kMostValues, "the result would be over 2^28 values long");
  return Napi::Float32Array::New(env, size);
}

Napi::Float32Array toJs(Napi::Env env, ConstFloats values) {
  Napi::Float32Array array = newFloats(env, values.size);
  copy(values, array.Data());
  return array;
}

Napi::Object object(Napi::Env env, std::initializer_list<std::pair<const char*, Napi::Value>> fields) {
  Napi::Object made = Napi::Object::New(env);
  for (const auto& [key, value] : fields) made.Set(key, value);
  return made;
}

Napi::Error toJsError(Napi::Env env, const std::exception_ptr& failure) {
  const auto coded = [&](const char* code, const char* message) {
    Napi::Error error = Napi::Error::New(env, message);
    error.Set("code", code);
    return error;
  };
  try {
    std::rethrow_exception(failure);
  } catch (const Napi::Error& error) {
    return error;
  } catch (const Error& error) {
    return coded(error.code, error.what());
  } catch (const std::exception& error) {
    return coded("internal", error.what());
  }
}

void define(Napi::Object exports, const char* name, Napi::Value (*function)(const Call&)) {
  const auto guarded = [function](const Napi::CallbackInfo& info) {
    try {
      const FlushDenormals flush;
      return function(Call(info));
    } catch (...) {
      throw toJsError(info.Env(), std::current_exception());
    }
  };
  exports.Set(name, Napi::Function::New(exports.Env(), guarded, name));
}

}  // namespace pinna::binding
