// All sizeable native memory: planned in one piece, then charged to the process's budget.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/span.h"

namespace pinna {

struct MemoryUse {
  uint64_t budget, used, peak;  // bytes
};

void setMemoryBudget(uint64_t bytes);
MemoryUse memoryUse();

/// Hands out the buffers of one workspace, each zeroed and aligned to a cache line.
class Plan {
 public:
  explicit Plan(std::byte* base) : base_(base) {}

  /// A buffer of `rows` × `width` values.
  template <class T = float>
  Span<T> take(uint64_t rows, uint64_t width = 1) {
    const uint64_t at = bytes_;
    bytes_ += (rows * width * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    if (base_ == nullptr) return {};
    return {reinterpret_cast<T*>(base_ + at), static_cast<size_t>(rows * width)};
  }

  uint64_t bytes() const { return bytes_; }
  static constexpr uint64_t kAlignment = 64;

 private:
  std::byte* base_;
  uint64_t bytes_ = 0;
};

/// Owns the buffers that `layout` takes. `layout` runs twice: to measure, then to receive them.
/// A job that does not fit the budget is refused, by name, before anything is allocated.
class Workspace {
 public:
  Workspace() = default;
  /// Buffers that fit into `spare`, which must be aligned and outlive them, lie there and are not charged.
  Workspace(const char* job, const std::function<void(Plan&)>& layout, Span<std::byte> spare = {});

 private:
  struct Release {
    uint64_t bytes;
    void operator()(std::byte* block) const;
  };
  std::unique_ptr<std::byte, Release> block_{nullptr, Release{0}};
};

}  // namespace pinna
