// Linear algebra on the addon's kernels. Matrices are flat and row-major.
import { native } from "./load.ts";

/** a [rows × depth] times b [depth × columns] */
export function multiply(a: Float32Array, b: Float32Array, columns: number): Float32Array {
  return native().multiply(a, b, columns);
}

/** sum [width × width] += rowsᵀ rows */
export function addScatter(sum: Float32Array, rows: Float32Array, width: number): void {
  native().addScatter(sum, rows, width);
}

/** The [width × width] matrix that, multiplied from the right, makes rows of this covariance white. */
export function whiteningOf(covariance: Float32Array, width: number): Float32Array {
  return native().whitening(covariance, width);
}

export function meanOfLargest(values: Float32Array, count: number): number {
  return native().meanOfLargest(values, count);
}
