// Linear systems with a symmetric, positive definite matrix.
#pragma once

#include "core/span.h"

namespace pinna {

/// Replaces the upper triangle of `a` [n × n] with U, where a = Uᵀ U.
void factorise(float* a, int n);
/// Replaces `b` [n × columns] with a⁻¹ b.
void solve(const float* u, int n, float* b, int columns);
/// Writes U⁻¹ [n × n]. Rows multiplied by it lie at their Mahalanobis distances from each other.
void whiteningOf(ConstFloats covariance, int n, float* whitening);

}  // namespace pinna
