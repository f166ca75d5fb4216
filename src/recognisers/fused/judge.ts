// Classifies a whole sound, by the weighted sum of both stages' cosines to each prototype.
import { argMax, rowsOf } from "../../engine/arrays.ts";
import type { Encoders } from "../../learning/encoders.ts";
import type { Encoded } from "../../learning/excerpt-encoder.ts";
import type { Pooled } from "../../learning/stream-encoder.ts";
import { firstTerms, type Odds, secondTerms } from "./confidence.ts";
import { ELSEWHERE } from "./examples.ts";
import type { Model } from "./model.ts";
import { cosinesIn, prototypeCosinesIn } from "./space.ts";

/** The lead in cosine under which a match is contested, and the cosine from which two prototypes count as twins. */
export const CLOSE = 0.09;
const TWIN = 0.85;

/** A sound's embeddings in the two stages. Over talk or music there is no second. */
export interface Embedded {
  first: Pooled;
  second?: Encoded;
}

export interface Judgement {
  sound: number;
  odds: number;
  /** The stages' cosines to the sound, weighted. */
  similarity: number;
  contested: boolean;
  /** The same cosine to every sound. */
  scores: Float32Array;
}

export interface ScoringContext {
  model: Model;
  encoders: Encoders;
  odds: Odds;
}

/** The indices of the largest values, from the largest down. */
function leading(values: Float32Array, count: number): number[] {
  const left = values.slice();
  return Array.from({ length: Math.min(count, values.length) }, () => {
    const index = argMax(left);
    left[index] = Number.NEGATIVE_INFINITY;
    return index;
  });
}

/** By how much one sound's value exceeds every other's. */
function leadOf(sound: number, values: Float32Array): number {
  return values[sound] - values.reduce((most, value, other) => (other === sound ? most : Math.max(most, value)), -1);
}

/** Whether another sound is so like this one that the first part of either could pass for the other. */
export function hasTwin(model: Model, sound: number): boolean {
  return prototypeCosinesIn(model.first, sound).some((cosine, other) => other !== sound && cosine > TWIN);
}

/** There must be at least one sound. */
export function judge({ first, second }: Embedded, from: "clip" | "stream", context: ScoringContext): Judgement {
  const { model, encoders, odds } = context;
  const { sounds } = model;
  const early = cosinesIn(model.first, first.direction);
  const bankCosine = encoders.stream.foregroundBank.bankCosine(first.direction);
  const termsOf = (sound: number) => firstTerms({ ...first, cosine: early[sound], bankCosine }, sounds[sound].first);
  const isContested = (sound: number, similarities: Float32Array): boolean =>
    from === "stream" && (hasTwin(model, sound) || leadOf(sound, similarities) < CLOSE);
  if (!second || leading(early, 2).some((sound) => sounds[sound].busy && early[sound] > Math.max(...early) - 0.2)) {
    const sound = argMax(early);
    return {
      sound,
      odds: odds(from, termsOf(sound), sound),
      similarity: early[sound],
      scores: early,
      contested: isContested(sound, early),
    };
  }

  const { share } = encoders.calibration;
  const settings = rowsOf(cosinesIn(model.second, second.embedding), 1 + ELSEWHERE.length);
  const late = settings.map((cosines) => Math.max(...cosines));
  const similarities = early.map((cosine, sound) => (1 - share) * cosine + share * late[sound]);
  const sound = argMax(similarities);
  const [near, , narrow] = settings[sound];
  const evidence = {
    cosine: late[sound],
    narrowness: Math.max(0, narrow - near),
    bankCosine: encoders.cohort.bankCosine(second.embedding),
    clarity: second.clarity,
  };
  return {
    sound,
    odds: odds(`${from}Examined`, { ...termsOf(sound), ...secondTerms(evidence, sounds[sound].second) }, sound),
    similarity: similarities[sound],
    scores: similarities,
    contested: isContested(sound, similarities),
  };
}
