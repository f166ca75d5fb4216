// Dynamic time warping (DTW) of two spoken words' cepstra.
#pragma once

#include "audio/masking.h"

namespace pinna {

/// The mean distance of their cepstra along the best alignment. Both are heard over the louder of their backgrounds.
/// Each word's power must be free of its background, and have a mean sum of 1 over the bands.
float warpedDistance(const MelExcerpt& one, const MelExcerpt& other);

}  // namespace pinna
