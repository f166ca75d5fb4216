// The first paper's features, which its MTRNN and the GMM share.
import * as v from "valibot";
import type { MelExcerpt } from "../engine/addon.ts";
import { concat, peakOf, rowsOf } from "../engine/arrays.ts";
import { mask } from "../engine/features.ts";
import { mfccSequence } from "../engine/mfcc.ts";
import { BANDS } from "../engine/spectrum.ts";
import { wholeNumber } from "../schema.ts";

/** Of the loudest frame's power: frames under this at either end are silence. */
const SILENCE = 1e-3;
/** Of the loudest cell's power, added to all, so that what the mask removed does not rule the MFCCs. */
const FLOOR = 1e-6;

export const FEATURE_SETTINGS = {
  steps: v.optional(wholeNumber(2, 3000), 150),
  smoothing: v.optional(wholeNumber(1, 100), 5),
};

/** The smoothed MFCCs of a sound whose silence has been cut, not yet normalised. */
export function featuresOf(
  excerpt: MelExcerpt,
  { steps, smoothing }: { steps: number; smoothing: number },
): Float32Array {
  const frames = rowsOf(mask(excerpt), BANDS);
  const energies = frames.map((frame) => frame.reduce((sum, power) => sum + power));
  const least = Math.max(...energies) * SILENCE;
  const first = energies.findIndex((energy) => energy >= least);
  const power = concat(
    frames.slice(first, Math.min(first + steps, energies.findLastIndex((energy) => energy >= least) + 1)),
  );
  const floor = peakOf(power) * FLOOR;
  for (let i = 0; i < power.length; i++) power[i] += floor;
  return mfccSequence(power, smoothing);
}
