#pragma once

#include <functional>
#include <numeric>

#include "core/span.h"

namespace pinna {

/// Reorders `values`, which must be finite and at least `count`.
inline double meanOfLargest(Floats values, int count) {
  // For a few of many, a heap turns most values away with one comparison.
  std::partial_sort(values.begin(), values.begin() + count, values.end(), std::greater<>());
  return std::accumulate(values.begin(), values.begin() + count, 0.0) / count;
}

}  // namespace pinna
