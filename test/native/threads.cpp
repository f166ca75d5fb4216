#include "core/threads.h"

#include <sys/resource.h>

#include <atomic>
#include <stdexcept>
#include <thread>

#include "support.h"

using namespace pinna;

TEST_CASE("the pool runs every task once, from nested and simultaneous callers, and passes exceptions on") {
  std::vector<std::atomic<int>> runs(size_t{2} * 3 * 7);
  const auto call = [&](int caller) {
    for (int round = 0; round < 20; round++) {
      runAtLowPriority([&] {
        parallelFor(2, 3, [&](int outer) { parallelFor(3, 7, [&](int i) { runs[(caller * 3 + outer) * 7 + i]++; }); });
      });
    }
  };
  std::thread other(call, 1);
  call(0);
  other.join();
  CHECK(std::count(runs.begin(), runs.end(), 20) == runs.size());
  CHECK_THROWS_AS(parallelFor(3, 9, [](int i) { return i == 5 ? throw std::range_error("") : i; }), std::range_error);
  CHECK_THROWS_AS(runAtLowPriority([] { throw std::range_error(""); }), std::range_error);
}

TEST_CASE("the pool keeps its threads, at a lower priority than its caller's") {
  const int own = getpriority(PRIO_PROCESS, 0);
  int theirs = 0;
  runAtLowPriority([&] { theirs = getpriority(PRIO_PROCESS, 0); });
  CHECK(theirs == std::min(19, own + 10));
  CHECK(getpriority(PRIO_PROCESS, 0) == own);

  parallelFor(3, 3, [](int) {});
  const long before = allocations();
  for (int round = 0; round < 50; round++) parallelFor(3, 3, [](int) {});
  CHECK(allocations() == before);
}
