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

/// Runs `task(0)` to `task(count - 1)` on up to `threads` threads: this one, and others from a pool that lasts.
/// If a task throws, the others still run, and one exception is passed on.
void parallelFor(int threads, int count, const std::function<void(int)>& task);

/// Runs `task` on one of the pool's threads, which have a low priority, and waits for it.
void runAtLowPriority(const std::function<void()>& task);

}  // namespace pinna
