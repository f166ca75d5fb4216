// Compiled once per instruction set; the build names each one through PINNA_TABLE and PINNA_SIMD_NAME.
#include "kernels/kernels.h"

#include "kernels/elementwise.h"
#include "kernels/integer.h"
#include "kernels/multiply.h"
#include "kernels/recurrent.h"
#include "kernels/reduce.h"
#include "kernels/spectrum.h"

namespace pinna {

extern const Kernels PINNA_TABLE;
const Kernels PINNA_TABLE{PINNA_SIMD_NAME, kLanes,     multiply,      multiplyIntegers, arrangeWeights, rangeOf,
                          quantise,        transpose,  dot,           meanOfLargest,    addScaled,      maximum,
                          maxPool,         whereEqual, wherePositive, magnitude,        sigmoid,        logarithm,
                          bernoulli,       adam,       mtrnnForward,  mtrnnBackward,    spectrum,       fourier,
                          spinFma};

}  // namespace pinna
