#include "core/threads.h"

namespace pinna {
namespace {

#if defined(__x86_64__)
constexpr uintptr_t kFlushBits = 0x8040;  // MXCSR: flush to zero, denormals are zero
uintptr_t floatMode() { return __builtin_ia32_stmxcsr(); }
void setFloatMode(uintptr_t mode) { __builtin_ia32_ldmxcsr(mode); }
#else
constexpr uintptr_t kFlushBits = 1 << 24;  // FZ, in arm64's FPCR and armv7's FPSCR alike
#if defined(__aarch64__)
#define PINNA_READ_MODE "mrs %0, fpcr"
#define PINNA_WRITE_MODE "msr fpcr, %0"
#else
#define PINNA_READ_MODE "vmrs %0, fpscr"
#define PINNA_WRITE_MODE "vmsr fpscr, %0"
#endif
uintptr_t floatMode() {
  uintptr_t mode = 0;
  asm volatile(PINNA_READ_MODE : "=r"(mode));
  return mode;
}
void setFloatMode(uintptr_t mode) { asm volatile(PINNA_WRITE_MODE : : "r"(mode)); }
#endif

}  // namespace

FlushDenormals::FlushDenormals() : before_(floatMode()) { setFloatMode(before_ | kFlushBits); }
FlushDenormals::~FlushDenormals() { setFloatMode(before_); }

}  // namespace pinna
