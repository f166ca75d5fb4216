import { concat, difference, dot, meanRow, normalise, rowsOf, transposed } from "../engine/arrays.ts";
import { native } from "../engine/load.ts";

const ITERATIONS = 200;

export interface Plane {
  points: [x: number, y: number][];
  /** The share of the variance that the two axes hold: their accumulated contribution ratio. */
  ratio: number;
}

/** The rows on their first two principal axes, found by power iteration. */
export function principalPlane(rows: Float32Array[]): Plane {
  const [centre, size] = [meanRow(rows), rows[0].length];
  const centred = concat(rows.map((row) => difference(row, centre)));
  const scatter = new Float32Array(size * size);
  native().addScatter(scatter, centred, size);
  const axes: Float32Array[] = [];
  while (axes.length < 2) {
    let axis = normalise(centre.map((_, i) => Math.sin(1 + i * (1 + axes.length))));
    for (let iteration = 0; iteration < ITERATIONS; iteration++) {
      axis = native().multiply(axis, scatter, size);
      for (const other of axes) {
        const along = dot(axis, other);
        axis = axis.map((value, i) => value - along * other[i]);
      }
      normalise(axis);
    }
    axes.push(axis);
  }
  const projected = native().multiply(centred, transposed(concat(axes), size), 2);
  return {
    points: rowsOf(projected, 2).map(([x, y]) => [x, y]),
    ratio: dot(projected, projected) / (dot(centred, centred) + 1e-20),
  };
}
