// One small MTRNN per sound. It knows the order and rhythm that an embedding averages away.
import type { MtrnnShape } from "../../engine/addon.ts";
import { concat, mean } from "../../engine/arrays.ts";
import { Mtrnn } from "../../engine/mtrnn.ts";

/** A step is 30 ms. The 32 nodes fill whole vectors on every instruction set. */
const SHAPE: MtrnnShape = { io: 12, fast: 16, slow: 4, ioTau: 2, fastTau: 4, slowTau: 10000, beta: 0.8 };
const EPOCHS = 300;
const RATE = 0.06;
/** As many as the addon runs side by side. */
export const MOST_CONTOURS = 12;

export interface Dynamics {
  weights: Float32Array;
  /** The initial Cs of each contour that it learned, [contours × 4]. */
  starts: Float32Array;
  /** The mean of `surprise` over those contours. */
  usual: number;
}

/** The log of the prediction error a step, from whichever initial Cs suits the contour best. */
export function surprise({ weights, starts }: Omit<Dynamics, "usual">, contour: Float32Array): number {
  const error = Math.min(...new Mtrnn(SHAPE, weights).errors(contour, starts));
  return Math.log((error * SHAPE.io) / contour.length + 1e-3);
}

export async function learnDynamics(contours: Float32Array[], signal?: AbortSignal): Promise<Dynamics> {
  const network = new Mtrnn(SHAPE);
  const { slow } = await network.learn(contours, { epochs: EPOCHS, rate: RATE, signal });
  const learned = { weights: network.weights, starts: concat(slow) };
  return { ...learned, usual: mean(contours.map((contour) => surprise(learned, contour))) };
}
