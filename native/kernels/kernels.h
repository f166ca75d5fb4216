// The vector code's interface. kernels.cpp fills one table of it per instruction set.
// Pointers need no alignment, and counts may be anything from 0 up unless a comment says otherwise.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/constants.h"

namespace pinna {

/// Where index i of an axis lies, in floats: `table[i]` if there is a table, else `i * stride`.
/// Tables let a convolution read its patches in place.
struct Axis {
  int stride = 0;
  const int32_t* table = nullptr;
};

/// C = A B, where C is rows × columns and A is rows × depth. Rows of B and of C are contiguous.
struct Product {
  int rows, columns, depth;
  const float* a;
  Axis aRows, aDepth;
  const float* b;
  int bStride;
  float* c;
  Axis cRows;
  bool accumulate = false;      // add to C, whose rows may then overlap
  const float* bias = nullptr;  // [columns], added to every row
  bool rectify = false;         // ReLU on the result
};

/// The integer product's inputs run from 0 to this.
constexpr int kMostInput = 127;
/// Its columns are padded to a multiple of this, and it may read this many bytes past a row's end.
constexpr int kIntegerPadding = 16;

struct Range {
  float low, high;
};

/// to[row × toStride + i] = round((from[row × width + i] - low) / step), which must not pass kMostInput.
struct Quantisation {
  int rows, width;
  const float* from;
  uint8_t* to;
  int toStride;
  float low, step;
};

/// Value i stands for low + step × values[i].
struct QuantisedRow {
  const uint8_t* values;
  float low, step;
};

/// A matrix whose weight stands for its byte times its column's scale. The arrays of floats are padded.
struct IntegerWeights {
  const int8_t* bytes = nullptr;  // from -127 to 127, as `arrangeWeights` lays them out
  const float* scales = nullptr;
  const float* totals = nullptr;  // the sum of each column's bytes
  const float* biases = nullptr;
};

/// C = A B + biases + residual, where C is rows × columns and A is rows × depth. The depth is at least 1.
struct IntegerProduct {
  int rows, columns, depth;
  const QuantisedRow* a;
  IntegerWeights b;
  float* c;
  const float* residual = nullptr;  // shaped as C
  bool rectify = false;
};

/// to[band × maps + m] is the largest of map m in a block of `frames` × `size` cells. The last block may be narrower.
struct Pooling {
  const float* from;  // [frames × bands × maps]
  int frames, bands, maps, size;
  float* to;
};

struct AdamStep {
  float rate;           // with the first moment's bias correction folded in
  float varianceScale;  // the second moment's bias correction
  float keep;           // 1 - rate × weight decay
  float beta1, beta2;
};

/// One MTRNN time step for `rows` sequences. `width` and `ioWidth` are multiples of the lane count.
struct MtrnnStep {
  int rows, width, ioWidth;
  const float* rate;     // [width] 1 / τ
  const float* isIo;     // [ioWidth] 1 for an IO node, else 0
  float forcing;         // 1 - β
  const float* targets;  // [rows × ioWidth]
  const float* drive;    // [rows × width] the weighted sums, forward or backward
  float* state;          // [rows × width] u going forward, ∂E/∂u going backward
  float* outputs;        // [rows × width] y; the backward step overwrites it with ∂E/∂u / τ
};

constexpr int kFftBins = kFftSize / 2 + 1;

/// A filterbank over the power spectrum. Band b weighs `count[b]` bins from `first[b]` on.
struct SpectrumPlan {
  const float* window;  // [kFftSize]
  const float* cosine;  // [kFftBins] cos(2πk / kFftSize)
  const float* sine;
  int hop, bands;
  const int32_t* first;
  const int32_t* count;
  const float* weights;  // every band's, one after another
};

struct Kernels {
  const char* name;
  int lanes;
  void (*multiply)(const Product&);
  void (*multiplyIntegers)(const IntegerProduct&);
  /// Lays out `depth` rows of weights for this table's `multiplyIntegers`, with both sizes padded.
  void (*arrangeWeights)(const int8_t* const* rows, int depth, int columns, int8_t* to);
  /// The least range that holds the values and 0.
  Range (*rangeOf)(const float* x, size_t count);
  void (*quantise)(const Quantisation&);
  /// to [columns × rows] = the transpose of `from`, whose rows start `stride` apart.
  void (*transpose)(const float* from, int rows, int columns, int stride, float* to);
  float (*dot)(const float* x, const float* y, size_t count);
  /// The mean of the `largest` largest values, of which there must be so many.
  float (*meanOfLargest)(const float* x, size_t count, int largest);
  /// y += scale × x
  void (*addScaled)(float* y, const float* x, float scale, size_t count);
  /// y = max(y, x)
  void (*maximum)(float* y, const float* x, size_t count);
  void (*maxPool)(const Pooling&);
  /// y = x where a == b, else 0: routes a gradient back through a maximum.
  void (*whereEqual)(float* y, const float* x, const float* a, const float* b, size_t count);
  /// y = 0 where gate <= 0: routes a gradient back through a ReLU.
  void (*wherePositive)(float* y, const float* gate, size_t count);
  /// y = sqrt(x² + y²)
  void (*magnitude)(float* y, const float* x, size_t count);
  void (*sigmoid)(float* y, const float* x, size_t count);
  /// y = ln(max(x, floor)), for a positive normal `floor`.
  void (*logarithm)(float* y, const float* x, float floor, size_t count);
  /// y[i] = 1 with probability p[i], else 0. Draw i is a hash of `seed + i`, whatever the lane count.
  void (*bernoulli)(float* y, const float* p, uint32_t seed, size_t count);
  void (*adam)(float* weights, const float* gradient, float* mean, float* variance, const AdamStep&, size_t count);
  /// Equations 1, 2 and 4. Writes the next inputs, adds each node's squared error to `errors` [rows × ioWidth].
  void (*mtrnnForward)(const MtrnnStep&, float* inputs, float* errors);
  void (*mtrnnBackward)(const MtrnnStep&);
  /// Band powers [frames × bands] of frames that start `hop` samples apart.
  void (*spectrum)(const SpectrumPlan&, const float* samples, int frames, float* power);
  /// Every second bin of the same frames' transforms, as real and imaginary parts [bands × frames]. It needs no
  /// filterbank.
  void (*fourier)(const SpectrumPlan&, const float* samples, int frames, float* re, float* im);
  /// Multiplies and adds in registers alone, to measure the core's peak. Returns the number of operations.
  double (*spinFma)(int rounds);
};

/// The fastest table that this CPU runs, or the one named by $PINNA_SIMD.
const Kernels& kernels();
/// Every table that this CPU runs, fastest first, ended by a null.
const Kernels* const* availableKernels();

}  // namespace pinna
