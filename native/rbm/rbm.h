// Restricted Boltzmann machines trained by contrastive divergence (Niwa et al., section 2).
#pragma once

#include "core/random.h"
#include "core/workspace.h"

namespace pinna {

struct RbmShape {
  int visible, hidden;
  bool gaussian;  // real-valued visible units with σ = 1, so standardise the data; else binary ones

  /// Parameters lie in one vector: W [visible × hidden], then the visible and the hidden biases.
  size_t weightCount() const { return static_cast<size_t>(visible) * hidden; }
  size_t parameterCount() const { return weightCount() + visible + hidden; }
};

struct CdSettings {
  int gibbsSteps = 1;  // the k of CD-k
  float rate = 1e-4F;
};

class Rbm {
 public:
  /// `batch` is the number of rows worked on at once, and so the size of a training batch.
  Rbm(RbmShape shape, int batch);

  const RbmShape& shape() const { return shape_; }
  Floats parameters() const { return parameters_; }
  void randomise(Random& random, float deviation);

  /// One update per batch of `data` [rows × visible], in order. Returns the mean squared reconstruction error.
  double learn(ConstFloats data, const CdSettings& settings, Random& random);

  /// p(h = 1 | v), [rows × hidden].
  void hiddenMeans(ConstFloats data, float* hidden) const;
  /// The visible means given the hidden means, [rows × visible].
  void reconstruct(ConstFloats data, float* visible);
  /// F(v) = -ln Σ_h e^(-E(v, h)), one per row.
  void freeEnergy(ConstFloats data, float* energies);

 private:
  float* visibleBias() const { return parameters_.data + shape_.weightCount(); }
  float* hiddenBias() const { return visibleBias() + shape_.visible; }
  void transposeWeights();
  void visibleMeans(const float* hidden, int rows, float* visible) const;
  float update(ConstFloats batch, const CdSettings& settings, Random& random);
  bool gramIsQuicker() const;
  float updateByGram(ConstFloats batch, const CdSettings& settings, Random& random);
  template <class Body>
  void forEachBatch(ConstFloats data, Body body) const;

  RbmShape shape_;
  int batch_;
  Floats parameters_, transposed_, positive_, negative_, scaled_, reconstruction_;
  Floats gram_, drives_, sums_;  // for updateByGram: [hidden × hidden], [batch × hidden] and [hidden]
  Workspace memory_;
};

}  // namespace pinna
