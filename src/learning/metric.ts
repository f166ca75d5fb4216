// A Mahalanobis metric learned from the taught examples and their noisy copies.
import { concat, meanRow } from "../engine/arrays.ts";
import { release } from "../engine/load.ts";
import { addScatter, whiteningOf } from "../engine/matrix.ts";

/** The scatter, scaled to a mean variance of 1 and moved `shrinkage` of the way to the identity. */
export function shrunk(scatter: Float32Array, size: number, shrinkage: number): Float32Array {
  let trace = 1e-12;
  for (let i = 0; i < size; i++) trace += scatter[i * (size + 1)];
  const scale = ((1 - shrinkage) * size) / trace;
  const covariance = new Float32Array(scatter.length);
  for (let i = 0; i < scatter.length; i++) covariance[i] = scale * scatter[i];
  for (let i = 0; i < size; i++) covariance[i * (size + 1)] += shrinkage;
  return covariance;
}

/** Gathers how embeddings scatter around their own sound's mean. */
export class MetricLearner {
  readonly #size: number;
  readonly #scatter: Float32Array;

  constructor(size: number) {
    this.#size = size;
    this.#scatter = new Float32Array(size * size);
  }

  /** Adds one sound's embeddings. Each sound counts alike, however many it has. */
  add(embeddings: Float32Array[]): void {
    const mean = meanRow(embeddings);
    const [residuals, size] = [concat(embeddings), this.#size];
    const scale = 1 / Math.sqrt(embeddings.length);
    for (let row = 0; row < residuals.length; row += size)
      for (let i = 0; i < size; i++) residuals[row + i] = scale * (residuals[row + i] - mean[i]);
    addScatter(this.#scatter, residuals, size);
    release(residuals);
  }

  /** [size × size]. Embeddings multiplied by it lie at their Mahalanobis distances. */
  whitening(shrinkage: number): Float32Array {
    const covariance = shrunk(this.#scatter, this.#size, shrinkage);
    const whitening = whiteningOf(covariance, this.#size);
    release(covariance);
    return whitening;
  }
}
