import { EigenvalueDecomposition, Matrix } from "ml-matrix";

export interface Plane {
  points: [x: number, y: number][];
  /** The share of the variance that the two axes hold: their accumulated contribution ratio. */
  ratio: number;
}

/** Principal component analysis: the rows' coordinates on their first two principal axes. */
export function principalPlane(rows: Float32Array[]): Plane {
  const centred = new Matrix(rows).center("column");
  // The Gram matrix of the rows has the same leading eigenvalues as that of the columns, so the smaller one is used.
  const byRows = centred.rows < centred.columns;
  const gram = (byRows ? centred.transpose() : centred).gram();
  const { eigenvectorMatrix, realEigenvalues } = new EigenvalueDecomposition(gram, { assumeSymmetric: true });
  const [x, y] = [gram.rows - 1, gram.rows - 2].map((axis) => {
    if (axis < 0) return Matrix.zeros(centred.rows, 1);
    const vector = eigenvectorMatrix.getColumnVector(axis);
    return byRows ? vector.mul(Math.sqrt(Math.max(0, realEigenvalues[axis]))) : centred.mmul(vector);
  });
  return {
    points: rows.map((_, row) => [x.get(row, 0), y.get(row, 0)]),
    ratio: (x.dot(x) + y.dot(y)) / (gram.trace() + 1e-20),
  };
}
