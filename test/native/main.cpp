#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <atomic>
#include <cstdlib>

#include "support.h"

namespace {
std::atomic<long> allocationCount{0};
}

long allocations() { return allocationCount; }

// Counted, so that a test can hold a hot path to no allocation.
[[gnu::noinline]] void* operator new(size_t size, const std::nothrow_t&) noexcept {
  allocationCount++;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(size_t size) {
  if (void* block = operator new(size, std::nothrow)) return block;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, size_t) noexcept { std::free(block); }
