// How the evidence adds up. The weights were set by measurement; docs/recogniser.md has the ablation table.
import { logistic } from "../../engine/arrays.ts";

/** What teaching found out about one sound. */
export interface Standing {
  /** The cosine to its mean that a new take is expected to have. */
  expected: number;
  /** How close other sounds of the world come to that mean. */
  crowding: number;
}

/** One heard sound against one taught sound. */
export interface Evidence {
  /** The squared distance and the cosine between the embedding and the sound's mean, under the learned metric. */
  distance: number;
  cosine: number;
  /** How much worse than usual the sound's MTRNN predicts it and its RBM reconstructs it, in nepers. */
  surprise: number;
  strangeness: number;
}

/** The cosine between two takes of a typical real sound. It counts as this many examples in each sound's own estimate. */
const USUAL_LIKENESS = 0.3;
const PRIOR_EXAMPLES = 1;

/** From the mean cosine between two of a sound's examples: what to expect between a new take and the mean of them all. */
export function expectedCosine(likeness: number, examples: number): number {
  const blended = Math.max(0.05, ((examples - 1) * likeness + PRIOR_EXAMPLES * USUAL_LIKENESS) / (examples - 1 + PRIOR_EXAMPLES));
  return blended * Math.sqrt(examples / (1 + (examples - 1) * blended));
}

/** The lowest wins. */
export function mismatch({ distance, surprise, strangeness }: Evidence): number {
  return distance + 0.04 * surprise + 0.04 * strangeness;
}

/** `faintness` is 0 for a sound far above its background and nears 1 for one that hardly stands out. */
export function confidenceOf({ cosine, surprise }: Evidence, { expected, crowding }: Standing, faintness: number): number {
  return logistic(24 * cosine - 6 * expected - 8 * crowding - 0.3 * surprise - faintness - 0.5);
}
