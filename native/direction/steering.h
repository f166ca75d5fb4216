// Steered response power: the direction that best explains the phase differences between microphones.
#pragma once

#include <array>
#include <optional>

#include "core/workspace.h"

namespace pinna {

/// x, y and z in metres.
using Position = std::array<float, 3>;

/// The sum of the cells' weights, and of their squares.
struct Evidence {
  float sum = 0, squares = 0;
};

class Steering {
 public:
  static constexpr size_t kMostMicrophones = 16;
  static constexpr float kWidestMetres = 1;

  explicit Steering(const std::vector<Position>& microphones);

  /// The number of pairs of microphones.
  size_t pairs() const { return baselines_.size(); }
  /// Degrees anticlockwise from +x. `cross` is each pair's cross-spectrum, [pairs × kArrayBins × 2].
  /// Empty if no direction stands out.
  std::optional<float> direction(ConstFloats cross, Evidence evidence);

 private:
  /// The steered response to a far source, from `correlations_`. Angles are in degrees.
  float response(float azimuth, float elevation) const;

  std::vector<Position> baselines_;  // in steps of delay
  /// The azimuths that are searched: all, half of them for a line, and none for a single point.
  float first_ = 0;
  int azimuths_ = 0;
  int reach_ = 0;  // delays run from -reach_ to reach_ steps
  Workspace memory_;
  Floats phases_;        // [kArrayBins × 2 × delays]
  Floats correlations_;  // [pairs × delays]
};

}  // namespace pinna
