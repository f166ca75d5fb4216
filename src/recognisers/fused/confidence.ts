// The terms whose weighted sum is the log odds that a sound is a taught one. The weights lie in the model file.
import type { Calibration, Weights } from "../../learning/model-file.ts";

/** The statistics of one sound's examples, in one embedding. */
export interface SoundStatistics {
  examples: number;
  /** The mean cosine between two of its examples as they were recorded. */
  likeness: number;
  /** The mean cosine between its mean and the bank's nearest entries. */
  bankCosine: number;
}

/** An embedding's cosine to one taught sound's prototype, and its mean cosine to the bank's nearest entries. */
interface Match {
  cosine: number;
  bankCosine: number;
}

export interface FirstEvidence extends Match {
  /** The mean log odds, over the pooled hops, that a sound was in the foreground. */
  activity: number;
  /** Its cosine to its reconstruction by the room model. Absent for a clip, which has no room model. */
  familiarity?: number;
}

export interface SecondEvidence extends Match {
  /** How much of the cosine is owed to the prototype for narrow microphones, through which sounds are more alike. */
  narrowness?: number;
  /** How far it stands above its background, in nepers. Noise alone gives about 1. */
  clarity: number;
}

/** Each term is signed so that more of it speaks for the sound. */
export type Terms = Record<string, number>;
export type Case = keyof Calibration["odds"];

/** Gives the log odds. `sound` is only for the training command, which notes what is asked. */
export type Odds = (which: Case, terms: Terms, sound: number) => number;

export function firstTerms(
  { cosine, bankCosine, activity, familiarity = 0 }: FirstEvidence,
  statistics: SoundStatistics,
): Terms {
  return {
    bias: 1,
    cosine,
    activity,
    novelty: -familiarity,
    rarity: -bankCosine,
    ownRarity: -statistics.bankCosine,
    variety: -statistics.likeness,
    fewness: 1 / statistics.examples,
  };
}

export function secondTerms(
  { cosine, narrowness = 0, bankCosine, clarity }: SecondEvidence,
  statistics: SoundStatistics,
): Terms {
  return {
    excerptCosine: cosine,
    excerptWidth: -narrowness,
    excerptClarity: Math.min(clarity, 2),
    excerptRarity: -bankCosine,
    excerptOwnRarity: -statistics.bankCosine,
    excerptVariety: -statistics.likeness,
    excerptFewness: 1 / statistics.examples,
  };
}

export function weighted(terms: Terms, weights: Weights): number {
  let sum = 0;
  for (const name in terms) sum += terms[name] * (weights[name] ?? 0);
  return sum;
}
