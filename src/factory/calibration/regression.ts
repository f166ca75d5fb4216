import { Matrix, solve } from "ml-matrix";
import { logistic } from "../../engine/arrays.ts";
import type { Weights } from "../../learning/model-file.ts";
import type { Terms } from "../../recognisers/fused/confidence.ts";

export interface Sample {
  terms: Terms;
  right: boolean;
}

const ROUNDS = 12;
/** Keeps the weights finite where a term alone separates the samples. */
const RIDGE = 0.02;

/** Logistic regression by Newton's method. Right and wrong samples weigh the same in all. */
function regression(samples: Sample[], names: string[]): Weights {
  const rows = samples.map(({ terms }) => names.map((name) => terms[name]));
  const rightShare = samples.filter(({ right }) => right).length / samples.length;
  let weights = names.map(() => 0);
  for (let round = 0; round < ROUNDS; round++) {
    const slope = weights.map((weight) => RIDGE * weight);
    const curvature = names.map((_, i) => names.map((_, j) => (i === j ? RIDGE : 0)));
    for (const [index, row] of rows.entries()) {
      const { right } = samples[index];
      const share = 0.5 / (right ? rightShare : 1 - rightShare);
      const chance = logistic(row.reduce((sum, value, i) => sum + value * weights[i], 0));
      for (let i = 0; i < row.length; i++) {
        slope[i] += share * (chance - Number(right)) * row[i];
        for (let j = 0; j < row.length; j++) curvature[i][j] += share * chance * (1 - chance) * row[i] * row[j];
      }
    }
    const step = solve(new Matrix(curvature), Matrix.columnVector(slope)).to1DArray();
    weights = weights.map((weight, i) => weight - step[i]);
  }
  return Object.fromEntries(names.map((name, i) => [name, Number(weights[i].toPrecision(5))]));
}

/**
 * Every term should raise the odds. A negative weight would only fit these particular sources, so its term is dropped
 * and the fit is repeated.
 */
export function fitLogistic(samples: Sample[], names: string[]): Weights {
  if (samples.every(({ right }) => right) || samples.every(({ right }) => !right)) return { bias: 0 };
  const weights = regression(samples, ["bias", ...names]);
  const worst = names.reduce((least, name) => (weights[name] < weights[least] ? name : least), names[0]);
  return weights[worst] < 0
    ? fitLogistic(
        samples,
        names.filter((name) => name !== worst),
      )
    : weights;
}
