// Gaussian mixtures with diagonal covariances, fitted by expectation-maximisation.
// A log density is linear in [x, x², 1], so a mixture is a matrix [(2 width + 1) × components] and both steps are products.
import { rowsOf, transposed } from "../engine/arrays.ts";
import { multiply } from "../engine/matrix.ts";

const ITERATIONS = 15;
/** Added to each variance, in the MFCCs' dB², so that a steady tone does not give a spike. */
const LEAST_VARIANCE = 10;

function expanded(frames: Float32Array, width: number): Float32Array {
  const size = 2 * width + 1;
  const rows = new Float32Array((frames.length / width) * size).fill(1);
  for (let i = 0; i < frames.length; i++) {
    const at = Math.floor(i / width) * size + (i % width);
    rows[at] = frames[i];
    rows[at + width] = frames[i] ** 2;
  }
  return rows;
}

/** Turns each frame's log densities into shares that sum to 1, in place. Returns the summed log likelihood. */
function toShares(densities: Float32Array, components: number): number {
  let total = 0;
  for (let at = 0; at < densities.length; at += components) {
    let [most, sum] = [Number.NEGATIVE_INFINITY, 0];
    for (let k = at; k < at + components; k++) most = Math.max(most, densities[k]);
    for (let k = at; k < at + components; k++) sum += Math.exp(densities[k] - most);
    for (let k = at; k < at + components; k++) densities[k] = Math.exp(densities[k] - most) / sum;
    total += most + Math.log(sum);
  }
  return total;
}

/** `sums` is [components × (2 width + 1)]: each component's weighted sums of x, x² and 1. */
function mixtureOf(sums: Float32Array, width: number, frames: number): Float32Array {
  for (const row of rowsOf(sums, 2 * width + 1)) {
    const count = row[2 * width] + 1e-6;
    row[2 * width] = Math.log(count / frames);
    for (let i = 0; i < width; i++) {
      const mean = row[i] / count;
      const variance = Math.max(0, row[width + i] / count - mean * mean) + LEAST_VARIANCE;
      row[i] = mean / variance;
      row[width + i] = -0.5 / variance;
      row[2 * width] -= 0.5 * ((mean * mean) / variance + Math.log(2 * Math.PI * variance));
    }
  }
  return transposed(sums, 2 * width + 1);
}

/** Starts from equal runs of successive frames, so it needs no seed. */
export function fitMixture(frames: Float32Array, width: number, components: number): Float32Array {
  const [rows, count] = [expanded(frames, width), frames.length / width];
  let shares: Float32Array = Float32Array.from({ length: count * components }, (_, i) =>
    Number(Math.floor((Math.floor(i / components) * components) / count) === i % components),
  );
  for (let iteration = 0; ; iteration++) {
    const mixture = mixtureOf(multiply(transposed(shares, components), rows, 2 * width + 1), width, count);
    if (iteration === ITERATIONS) return mixture;
    shares = multiply(rows, mixture, components);
    toShares(shares, components);
  }
}

export function meanLogLikelihood(mixture: Float32Array, frames: Float32Array, width: number): number {
  const components = mixture.length / (2 * width + 1);
  return (toShares(multiply(expanded(frames, width), mixture, components), components) * width) / frames.length;
}
