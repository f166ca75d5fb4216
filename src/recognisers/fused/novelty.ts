// One small Gaussian RBM per sound, on pairs of contour steps. It knows which spectra the sound is made of.
import type { RbmShape } from "../../engine/addon.ts";
import { concat, mean, rowsOf, squaredDistance } from "../../engine/arrays.ts";
import { Random } from "../../engine/random.ts";
import { Rbm } from "../../engine/rbm.ts";

const STEP = 12;
const SHAPE: RbmShape = { visible: 2 * STEP, hidden: Number(process.env.HID ?? 16), units: "gaussian" };
/** Brings a contour's spread near the RBM's σ of 1. */
const GAIN = Number(process.env.GAIN ?? 12);
const UPDATES = Number(process.env.UPD ?? 1000);
const BATCH = 24;
const MOST_ROWS = 4000;

export interface Novelty {
  parameters: Float32Array;
  /** The mean of `strangeness` over the contours that it learned. */
  usual: number;
}

function pairsOf(contour: Float32Array): Float32Array {
  const pairs = new Float32Array((contour.length / STEP - 8) * SHAPE.visible);
  for (let row = 0, at = 0; at < pairs.length; row += STEP) {
    for (let i = 0; i < SHAPE.visible; i++) pairs[at++] = GAIN * (contour[row + i] - 0.5);
  }
  return pairs;
}

/** The log of the mean squared reconstruction error. */
export function strangeness({ parameters }: Omit<Novelty, "usual">, contour: Float32Array): number {
  const pairs = pairsOf(contour);
  return Math.log(squaredDistance(pairs, new Rbm(SHAPE, parameters).reconstruct(pairs)) / pairs.length + 0.02);
}

export async function learnNovelty(contours: Float32Array[], signal?: AbortSignal): Promise<Novelty> {
  const rows = new Random(0).shuffled(contours.flatMap((contour) => rowsOf(pairsOf(contour), SHAPE.visible))).slice(0, MOST_ROWS);
  const rbm = new Rbm(SHAPE);
  await rbm.learn(concat(rows), { epochs: Math.ceil(UPDATES / Math.ceil(rows.length / BATCH)), batch: BATCH, rate: 0.02, signal });
  const learned = { parameters: rbm.parameters };
  return { ...learned, usual: mean(contours.map((contour) => strangeness(learned, contour))) };
}
