// How the evidence adds up. The weights were set by measurement; docs/recogniser.md has the ablation table.
import { logistic } from "../../engine/arrays.ts";

/** What teaching found out about one sound. */
export interface Standing {
  examples: number;
  /** The mean cosine between two of its examples as they were recorded. */
  likeness: number;
  /** How close the world's other sounds come to its mean. */
  crowding: number;
}

/** The log errors with which a sound's MTRNN predicts what was heard, and its RBM reconstructs it. */
export interface Checks {
  surprise: number;
  strangeness: number;
}

/** What was heard, against one taught sound. */
export interface Evidence {
  /** How much worse than usual the sound's MTRNN predicts it, in nepers. */
  surprise: number;
  /** To the sound's mean under the learned metric, and to its closest example. */
  cosine: number;
  closest: number;
  /** How close the world's other sounds come to what was heard. */
  crowding: number;
  /** How far it stands above its background, in nepers. */
  clarity: number;
}

/** Of a typical sound that people make, and of a lone example. */
export const USUAL_LIKENESS = 0.45;

function ramp(value: number, zero: number, one: number): number {
  return Math.min(1, Math.max(0, (value - zero) / (one - zero)));
}

/** 1 for a sound that is the same every time, such as a chime; 0 for one as free as a cough. */
function regularity({ likeness }: Standing): number {
  return ramp(likeness, 0.7, 0.9);
}

/** How well the mean of so many examples points along the sound, next to the four that the weights were set with. */
function sharpness(examples: number): number {
  const of = (count: number): number => count / (1 + 0.3 * (count - 1));
  return (of(examples) / of(4)) ** 0.25;
}

/**
 * Of the candidates, the lowest wins. The MTRNN and the RBM are only trusted far when the leading one is regular:
 * four examples of a free sound say too little about how it unfolds.
 */
export function mismatch(distance: number, { surprise, strangeness }: Checks, leader: Standing): number {
  return distance + (0.01 + 0.25 * regularity(leader)) * surprise + (0.01 + 0.02 * regularity(leader)) * strangeness;
}

export function confidenceOf(evidence: Evidence, standing: Standing): number {
  const { cosine, closest, crowding, clarity, surprise } = evidence;
  const match = (17.4 * cosine) / sharpness(standing.examples) + 5 * closest;
  const chance = 14 * crowding + 6 * standing.crowding + 2.4 * standing.likeness + 0.9;
  // What hardly stands out may be a bump in the noise. A regular sound, heard clearly, must match more closely.
  const doubt = Math.max(4 * ramp(clarity, 2, 1.5), 3.5 * regularity(standing));
  return logistic(match - chance - doubt - regularity(standing) * Math.max(0, surprise - 1));
}
