// Native objects as opaque JavaScript values.
#pragma once

#include <memory>
#include <typeindex>

#include "values.h"

namespace pinna::binding {

/// Exclusive use of a handle's object. It keeps the object alive, so a handle may be disposed of mid-job.
template <class T>
using Lease = std::shared_ptr<T>;

struct Handle {
  std::type_index type;
  std::shared_ptr<void> object;

  static constexpr napi_type_tag kTag{0x70696e6e61206561, 0x7273206861646c65};
};

template <class T, class... Arguments>
Napi::Value newHandle(Napi::Env env, Arguments&&... arguments) {
  auto handle = std::make_unique<Handle>(Handle{typeid(T), std::make_shared<T>(std::forward<Arguments>(arguments)...)});
  auto external = Napi::External<Handle>::New(env, handle.release(), [](Napi::Env, Handle* done) { delete done; });
  external.TypeTag(&Handle::kTag);
  return external;
}

template <class T>
const std::shared_ptr<void>& objectOf(const Value& value) {
  const Handle& handle = value.external<Handle>(Handle::kTag);
  if (handle.type != typeid(T)) value.refuse("a handle of the right kind");
  if (!handle.object) throw Error("disposed", "this object was disposed of");
  return handle.object;
}

/// Read-only access to the object's constant members, which is safe even while a job works on it.
template <class T>
const T& peek(const Value& value) {
  return *static_cast<const T*>(objectOf<T>(value).get());
}

/// Shared ownership of an object that no job ever works on, such as a microphone array.
template <class T>
std::shared_ptr<T> share(const Value& value) {
  return std::static_pointer_cast<T>(objectOf<T>(value));
}

template <class T>
Lease<T> lease(const Value& value) {
  const std::shared_ptr<void>& object = objectOf<T>(value);
  if (object.use_count() > 1) throw Error("busy", "this object is still working on an earlier call");
  return std::static_pointer_cast<T>(object);
}

}  // namespace pinna::binding
