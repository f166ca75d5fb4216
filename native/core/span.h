#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace pinna {

/// A view of values that something else owns.
template <class T>
struct Span {
  T* data = nullptr;
  size_t size = 0;

  Span() = default;
  Span(T* data, size_t size) : data(data), size(size) {}
  template <class U>
  Span(Span<U> other) : data(other.data), size(other.size) {}
  template <class U>
  Span(std::vector<U>& owner) : data(owner.data()), size(owner.size()) {}
  template <class U>
  Span(const std::vector<U>& owner) : data(owner.data()), size(owner.size()) {}

  T& operator[](size_t i) const { return data[i]; }
  T* begin() const { return data; }
  T* end() const { return data + size; }
  Span slice(size_t from, size_t count) const { return {data + from, count}; }
  /// Row `index` of a row-major matrix `width` wide.
  T* row(size_t index, size_t width) const { return data + index * width; }
  void fill(T value) const { std::fill(begin(), end(), value); }
};

using Floats = Span<float>;
using ConstFloats = Span<const float>;

inline void copy(ConstFloats from, float* to) { std::copy(from.begin(), from.end(), to); }

inline bool allFinite(ConstFloats values) {
  return std::all_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); });
}

constexpr int divideUp(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int roundUp(int value, int multiple) { return divideUp(value, multiple) * multiple; }

}  // namespace pinna
