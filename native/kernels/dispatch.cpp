#include <array>
#include <cstdlib>
#include <string>

#include "core/error.h"
#include "kernels/kernels.h"

#if !defined(__x86_64__)
#include <sys/auxv.h>
#endif

namespace pinna {

extern const Kernels avx512Kernels, avx2Kernels, sse2Kernels, dotprodKernels, neonKernels;

namespace {

std::array<const Kernels*, 4> detect() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return {&sse2Kernels};
  if (!__builtin_cpu_supports("avx512vnni")) return {&avx2Kernels, &sse2Kernels};
  return {&avx512Kernels, &avx2Kernels, &sse2Kernels};
#elif defined(__aarch64__)
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) == 0) return {&neonKernels};
  return {&dotprodKernels, &neonKernels};
#else
  constexpr unsigned long kNeeded = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
  if ((getauxval(AT_HWCAP) & kNeeded) != kNeeded) return {};
  return {&neonKernels};
#endif
}

const Kernels& choose() {
  const char* wanted = std::getenv("PINNA_SIMD");
  std::string names;
  for (const Kernels* const* table = availableKernels(); *table != nullptr; table++) {
    if (wanted == nullptr || *wanted == 0 || std::string(wanted) == (*table)->name) return **table;
    names += std::string(" ") + (*table)->name;
  }
  throw Error("unsupported", names.empty()
                                 ? "this CPU lacks NEON with fused multiply-add: use a Pi 2, Zero 2 W or later"
                                 : "PINNA_SIMD must be one of:" + names);
}

}  // namespace

const Kernels* const* availableKernels() {
  static const auto tables = detect();
  return tables.data();
}

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace pinna
