// One small Gaussian RBM per sound, on pairs of contour steps. It knows which spectra the sound is made of.
import type { RbmShape } from "../../engine/addon.ts";
import { concat, rowsOf, squaredDistance } from "../../engine/arrays.ts";
import { Random } from "../../engine/random.ts";
import { Rbm } from "../../engine/rbm.ts";

const STEP = 12;
/** With which every contour ends. */
const SILENT_STEPS = 8;
const SHAPE: RbmShape = { visible: 2 * STEP, hidden: 16, units: "gaussian" };
/** Brings a contour's spread near the RBM's σ of 1. */
const GAIN = 12;
const UPDATES = 1000;
const BATCH = 24;
const MOST_ROWS = 4000;

function pairsOf(contour: Float32Array): Float32Array {
  const pairs = new Float32Array((contour.length / STEP - SILENT_STEPS) * SHAPE.visible);
  for (let row = 0, at = 0; at < pairs.length; row += STEP) {
    for (let i = 0; i < SHAPE.visible; i++) pairs[at++] = GAIN * (contour[row + i] - 0.5);
  }
  return pairs;
}

/** The log of the mean squared reconstruction error. */
export function strangeness(parameters: Float32Array, contour: Float32Array): number {
  const pairs = pairsOf(contour);
  return Math.log(squaredDistance(pairs, new Rbm(SHAPE, parameters).reconstruct(pairs)) / pairs.length + 0.02);
}

/** Returns the RBM's parameters. */
export async function learnNovelty(contours: Float32Array[], signal?: AbortSignal): Promise<Float32Array> {
  const rows = new Random(0)
    .shuffled(contours.flatMap((contour) => rowsOf(pairsOf(contour), SHAPE.visible)))
    .slice(0, MOST_ROWS);
  const rbm = new Rbm(SHAPE);
  await rbm.learn(concat(rows), {
    epochs: Math.ceil(UPDATES / Math.ceil(rows.length / BATCH)),
    batch: BATCH,
    rate: 0.02,
    signal,
  });
  return rbm.parameters;
}
