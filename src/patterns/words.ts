// Tells spoken words apart by dynamic time warping (DTW) of their cepstra. An embedding averages their order away.
import type { MelExcerpt } from "../engine/addon.ts";
import { concat, mean, meanRow, rowsOf } from "../engine/arrays.ts";
import { warpedDistance } from "../engine/features.ts";
import { BANDS } from "../engine/spectrum.ts";

/** A word's mel power [steps × 64] without its background, and that background [64], both at a mean total of 1. */
export type Utterance = MelExcerpt;

export interface Word {
  takes: Utterance[];
  /** The log of the distance from a take to its siblings. */
  spread: number;
}

/** Frames of 10 ms in a step, and the most steps of a word or a short phrase. */
const [STEP_FRAMES, MOST_STEPS] = [3, 90];
/** The share of its loudest step's power under which a word's edges are cut. */
const EDGE = 3e-3;
/** The takes whose distances are averaged. */
const NEAREST = 2;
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
