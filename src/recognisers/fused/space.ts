// The taught sounds in one embedding space: a metric learned from their examples, and a prototype for each.
import { concat, normalise, rowsOf, transposed } from "../../engine/arrays.ts";
import { multiply } from "../../engine/matrix.ts";

export interface Space {
  /** [size × size] */
  whitening: Float32Array;
  /** Whitened and of length 1, as columns: [size × count]. */
  prototypes: Float32Array;
}

export function spaceOf(whitening: Float32Array, means: Float32Array[]): Space {
  const size = Math.sqrt(whitening.length);
  const rows = rowsOf(multiply(concat(means), whitening, size), size);
  return { whitening, prototypes: transposed(concat(rows.map((row) => normalise(row))), size) };
}

export function countOf({ whitening, prototypes }: Space): number {
  return prototypes.length / Math.sqrt(whitening.length);
}

/** An embedding's cosine to each prototype. */
export function cosinesIn(space: Space, embedding: Float32Array): Float32Array {
  if (space.prototypes.length === 0) return new Float32Array(0);
  const point = normalise(multiply(embedding, space.whitening, embedding.length));
  return multiply(point, space.prototypes, countOf(space));
}

/** One prototype's cosine to each. */
export function prototypeCosinesIn(space: Space, index: number): Float32Array {
  const count = countOf(space);
  const own = Float32Array.from(
    { length: space.prototypes.length / count },
    (_, i) => space.prototypes[i * count + index],
  );
  return multiply(own, space.prototypes, count);
}
