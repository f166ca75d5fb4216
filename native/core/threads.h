#pragma once

#include <cstdint>
#include <functional>

namespace pinna {

/// While it lives, this thread rounds denormal floats to zero: fading tails would otherwise run many times slower.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  uintptr_t before_;
};

/// Runs `task(0)` to `task(count - 1)` on up to `threads` threads, this one included.
void parallelFor(int threads, int count, const std::function<void(int)>& task);

}  // namespace pinna
