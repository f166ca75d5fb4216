// Tells spoken words apart by dynamic time warping (DTW) of their cepstra. An embedding averages their order away.
import type { MelExcerpt } from "../engine/addon.ts";
import { concat, mean, meanRow, rowsOf } from "../engine/arrays.ts";
import { mfcc } from "../engine/mfcc.ts";
import { BANDS } from "../engine/spectrum.ts";

/** A word's mel power [steps × 64] without its background, and that background [64], both at a mean total of 1. */
export type Utterance = MelExcerpt;

export interface Word {
  takes: Utterance[];
  /** The log of the distance from a take to its siblings. */
  spread: number;
}

/** Frames of 10 ms in a step, and the most steps of a word or a short phrase. */
export const [STEP_FRAMES, MOST_STEPS] = [3, 90];
const CEPSTRA = 20;
/** Shares of power: under which a word's edges are cut, and a band counts as silent. */
const [EDGE, FLOOR] = [3e-3, 3e-5];
/** Higher cepstra vary less, and count for more so that they have a say. */
const LIFTER = Float32Array.from({ length: CEPSTRA }, (_, k) => (k === 0 ? 0.7 : k ** 0.8));
/** The share of the mean cepstrum that is taken off, as it holds the microphone and the room but also the vowel. */
const MEAN_REMOVED = 0.5;
/** The cost of stretching either word by a step, and the takes whose distances are averaged. */
const [WARP_PENALTY, NEAREST] = [18, 2];
/** The spread of one voice's takes of a word, and that from which takes are not of the same words. */
export const [USUAL_SPREAD, WIDEST_SPREAD] = [Math.log(105), Math.log(150)];

function totalOf(row: Float32Array): number {
  return row.reduce((sum, power) => sum + power);
}

export function utteranceOf({ power, background }: MelExcerpt): Utterance {
  const steps = rowsOf(power, STEP_FRAMES * BANDS).map((frames) =>
    meanRow(rowsOf(frames, BANDS)).map((cell, band) => Math.max(0, cell - 1.5 * background[band])),
  );
  const totals = steps.map(totalOf);
  const least = EDGE * Math.max(...totals);
  const [first, last] = [totals.findIndex((total) => total >= least), totals.findLastIndex((total) => total >= least)];
  const level = mean(totals.slice(first, last + 1)) + 1e-30;
  return {
    power: concat(steps.slice(first, last + 1)).map((cell) => cell / level),
    background: background.map((cell) => cell / level),
  };
}

/** [steps × CEPSTRA], as heard over this noise. */
function cepstraOf({ power }: Utterance, noise: Float32Array): Float32Array {
  const cepstra = mfcc(power.map((cell, i) => cell + noise[i % BANDS] + FLOOR));
  const centre = meanRow(rowsOf(cepstra, CEPSTRA));
  return cepstra.map((value, i) => (value - MEAN_REMOVED * centre[i % CEPSTRA]) * LIFTER[i % CEPSTRA]);
}

/** The mean distance along the best alignment. Both are heard over the louder of their backgrounds. */
function warpedDistance(one: Utterance, other: Utterance): number {
  const noise = one.background.map((power, band) => Math.max(power, other.background[band]));
  const [a, b] = [cepstraOf(one, noise), cepstraOf(other, noise)];
  const costs = new Float64Array(b.length / CEPSTRA + 1).fill(Number.POSITIVE_INFINITY, 1);
  for (let i = 0; i < a.length; i += CEPSTRA) {
    let diagonal = costs[0];
    costs[0] = Number.POSITIVE_INFINITY;
    for (let j = 1, at = 0; j < costs.length; j++) {
      let squares = 0;
      for (let k = i; k < i + CEPSTRA; k++, at++) squares += (a[k] - b[at]) * (a[k] - b[at]);
      const distance = Math.sqrt(squares);
      const cost = distance + Math.min(diagonal + distance, Math.min(costs[j], costs[j - 1]) + WARP_PENALTY);
      diagonal = costs[j];
      costs[j] = cost;
    }
  }
  return (costs[costs.length - 1] * CEPSTRA) / (a.length + b.length);
}

/** The log of the mean distance to the nearest takes. */
export function logDistance(heard: Utterance, takes: Utterance[]): number {
  const distances = takes.map((take) => warpedDistance(heard, take)).sort((a, b) => a - b);
  return Math.log(mean(distances.slice(0, NEAREST)) + 1);
}

export function isBrief({ power }: Utterance): boolean {
  return power.length <= MOST_STEPS * BANDS;
}

/** Gives nothing unless the takes, which are speech, all say the same few words. */
export function inferWord(takes: Utterance[]): Word | undefined {
  if (takes.length < 2 || !takes.every(isBrief)) return undefined;
  const spread = mean(
    takes.map((take) =>
      logDistance(
        take,
        takes.filter((other) => other !== take),
      ),
    ),
  );
  return spread < WIDEST_SPREAD ? { takes, spread } : undefined;
}
