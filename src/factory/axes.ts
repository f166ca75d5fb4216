// Discriminant projections: whitening by the covariance between takes of one source, and then PCA.
import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { concat, difference, meanRow } from "../engine/arrays.ts";
import { addScatter, multiply, whiteningOf } from "../engine/matrix.ts";
import { shrunk } from "../learning/metric.ts";

export interface AxesSettings {
  outputs: number;
  /** How far the covariance between takes is shrunk toward the identity. */
  shrinkage: number;
  /** 0 keeps each axis's variance and 0.5 would level them all. */
  levelling: number;
}

/** Each value's mean, and what brings its deviation near 1. A value that hardly ever moves is not blown up. */
export function standardisation(rows: Float32Array[]): { centre: Float32Array; scales: Float32Array } {
  const centre = meanRow(rows);
  const deviations = meanRow(rows.map((row) => difference(row, centre).map((value) => value * value))).map(Math.sqrt);
  const floor = (0.2 * deviations.reduce((sum, deviation) => sum + deviation)) / deviations.length;
  return { centre, scales: deviations.map((deviation) => 1 / (deviation + floor)) };
}

function scatterOf(rows: Float32Array, size: number): Float32Array {
  const scatter = new Float32Array(size * size);
  addScatter(scatter, rows, size);
  return scatter;
}

/** The leading principal axes as columns, [size × outputs]. */
function principalAxes(rows: Float32Array, size: number, { outputs, levelling }: AxesSettings): Float32Array {
  const scatter = Matrix.from1DArray(size, size, [...scatterOf(rows, size)]);
  const { eigenvectorMatrix: axes, realEigenvalues: variances } = new EigenvalueDecomposition(scatter, {
    assumeSymmetric: true,
  });
  return Float32Array.from({ length: size * outputs }, (_, i) => {
    const axis = size - 1 - (i % outputs);
    return axes.get(Math.floor(i / outputs), axis) * (variances[axis] / variances[size - 1]) ** -levelling;
  });
}

/** [size × outputs], from centred rows of which 2i and 2i + 1 are takes of one source. */
export function discriminantAxes(rows: Float32Array[], settings: AxesSettings): Float32Array {
  const size = rows[0].length;
  const betweenTakes = concat(
    Array.from({ length: rows.length / 2 }, (_, i) => difference(rows[2 * i], rows[2 * i + 1])),
  );
  const whitening = whiteningOf(shrunk(scatterOf(betweenTakes, size), size, settings.shrinkage), size);
  const axes = principalAxes(multiply(concat(rows), whitening, size), size, settings);
  return multiply(whitening, axes, settings.outputs);
}
