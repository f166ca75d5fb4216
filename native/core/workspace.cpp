#include "core/workspace.h"

#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "core/error.h"

namespace pinna {
namespace {

constexpr double kMegabyte = 1 << 20;
std::mutex ledgerMutex;
MemoryUse ledger{uint64_t{256} << 20, 0, 0};

void charge(const char* job, uint64_t bytes) {
  const std::lock_guard lock(ledgerMutex);
  const uint64_t left = ledger.budget - std::min(ledger.budget, ledger.used);
  if (bytes > left) {
    std::array<char, 200> message{};
    std::snprintf(message.data(), message.size(), "%s needs %.1f MB, but %.1f MB of the %.1f MB memory budget are free",
                  job, static_cast<double>(bytes) / kMegabyte, static_cast<double>(left) / kMegabyte,
                  static_cast<double>(ledger.budget) / kMegabyte);
    throw Error("over-budget", message.data());
  }
  ledger.used += bytes;
  ledger.peak = std::max(ledger.peak, ledger.used);
}

void refund(uint64_t bytes) {
  const std::lock_guard lock(ledgerMutex);
  ledger.used -= bytes;
}

// malloc would keep a large block after it is freed, once for every thread that has trained. And a mapping's
// pages are resident only once they are used.
constexpr uint64_t kLarge = 1 << 20;

/// Zeroed, or null.
std::byte* allocate(uint64_t bytes) {
  if (bytes >= kLarge) {
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? nullptr : static_cast<std::byte*>(block);
  }
  void* block = std::aligned_alloc(Plan::kAlignment, bytes);
  return static_cast<std::byte*>(block == nullptr ? nullptr : std::memset(block, 0, bytes));
}

}  // namespace

void setMemoryBudget(uint64_t bytes) {
  const std::lock_guard lock(ledgerMutex);
  ledger.budget = std::min<uint64_t>(bytes, PTRDIFF_MAX);
  ledger.peak = ledger.used;
}

MemoryUse memoryUse() {
  const std::lock_guard lock(ledgerMutex);
  return ledger;
}

Workspace::Workspace(const char* job, const std::function<void(Plan&)>& layout, Span<std::byte> spare) {
  Plan measure(nullptr);
  layout(measure);
  const uint64_t bytes = std::max(measure.bytes(), Plan::kAlignment);
  if (bytes <= spare.size) {
    Plan place(static_cast<std::byte*>(std::memset(spare.data, 0, bytes)));
    layout(place);
    return;
  }
  charge(job, bytes);
  std::byte* block = allocate(bytes);
  if (block == nullptr) {
    refund(bytes);
    throw Error("over-budget", std::string(job) + " needs more memory than the system has free");
  }
  block_ = {block, Release{bytes}};
  Plan place(block);
  layout(place);
}

void Workspace::Release::operator()(std::byte* block) const {
  if (bytes >= kLarge) {
    munmap(block, bytes);
  } else {
    std::free(block);
  }
  refund(bytes);
}

}  // namespace pinna
