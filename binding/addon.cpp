#include "addon.h"

#include <malloc.h>
#include <sys/file.h>

#include <cerrno>
#include <cstring>

#include "handle.h"
#include "kernels/kernels.h"

namespace pinna::binding {
namespace {

Napi::Value simd(const Call& call) { return Napi::String::New(call.env, kernels().name); }

Napi::Value memory(const Call& call) {
  const MemoryUse use = memoryUse();
  const auto bytes = [&](uint64_t count) { return toJs(call.env, static_cast<double>(count)); };
  return object(call.env, {{"budget", bytes(use.budget)}, {"used", bytes(use.used)}, {"peak", bytes(use.peak)}});
}

Napi::Value setBudget(const Call& call) {
  setMemoryBudget(static_cast<uint64_t>(call(0, "the memory budget").number(0, 0x1p40)));
  return call.env.Undefined();
}

Napi::Value dispose(const Call& call) {
  call(0, "the handle").external<Handle>(Handle::kTag).object.reset();
  return call.env.Undefined();
}

Napi::Value release(const Call& call) {
  call(0, "the array").release();
  return call.env.Undefined();
}

Napi::Value trimHeap(const Call& call) {
  // Left to itself, malloc gives each thread a heap, and with every large block trims those less.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TRIM_THRESHOLD, 1 << 17);
  mallopt(M_MMAP_THRESHOLD, 1 << 15);  // teaching's arrays would leave holes in the heap
  malloc_trim(0);
  return call.env.Undefined();
}

Napi::Value tryLock(const Call& call) {
  const bool locked = flock(call(0, "the descriptor").integer(0, INT32_MAX), LOCK_EX | LOCK_NB) == 0;
  if (!locked && errno != EWOULDBLOCK)
    throw Error("bad-store", std::string("the store cannot be locked: ") + std::strerror(errno));
  return Napi::Boolean::New(call.env, locked);
}

Napi::Object initialise(Napi::Env, Napi::Object exports) {
  define(exports, "simd", simd);
  define(exports, "memory", memory);
  define(exports, "setMemoryBudget", setBudget);
  define(exports, "dispose", dispose);
  define(exports, "release", release);
  define(exports, "trimHeap", trimHeap);
  define(exports, "tryLock", tryLock);
  exportFeatures(exports);
  exportPatterns(exports);
  exportCodec(exports);
  exportDirection(exports);
  exportListener(exports);
  exportMtrnn(exports);
  exportRbm(exports);
  exportExcerptEncoder(exports);
  exportMatrix(exports);
  exportNetworkTraining(exports);
  exportScenes(exports);
  exportStreamEncoder(exports);
  exportDistillation(exports);
  exportSynth(exports);
  exportNetwork(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(pinna, initialise)

}  // namespace pinna::binding
