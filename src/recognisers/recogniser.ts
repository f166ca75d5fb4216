// What every recogniser is given and gives back. Recognisers know no files, devices or labels.
import type { Excerpt } from "../audio/clip.ts";
import type { Epoch } from "../engine/addon.ts";
import { logit } from "../engine/arrays.ts";
import { release } from "../engine/load.ts";
import type { ProgressOptions } from "../engine/training.ts";
import type { Scorer } from "../listening/hop-stream.ts";
import type { Candidate } from "../listening/scores.ts";
import type { Checks } from "../patterns/follower.ts";

export interface Example {
  /** The same audio always has the same id. */
  id: string;
  /** The clip as 16 kHz mono, in a buffer that is the caller's to release. */
  read(): Promise<Float32Array>;
}

/** Each sound's examples, and the examples that must never be given a name. Only `fused` can do without a sound. */
export interface TrainingSet {
  sounds: Example[][];
  ignored: Example[];
}

export interface Cache {
  /** The value stored as `name` if it was made for this `key`; otherwise what `make` gives. */
  remember<Value>(name: string, key: string, make: () => Promise<Value>): Promise<Value>;
}

export interface LearnOptions extends ProgressOptions {
  cache: Cache;
  threads: number;
  /** The model's own, which it checks. */
  settings?: object;
}

export interface Verdict {
  /** The closest sound's index in the training set, or -1 if there is none. */
  sound: number;
  /** How likely it is that this really is that sound. 0.5 is the recogniser's own threshold. */
  confidence: number;
  /** Whether it is more like an ignored example than like any sound. */
  ignored?: boolean;
  /** Whether another sound comes so close that more of this one could change the answer. */
  contested?: boolean;
  /** Its similarity to each sound, if the recogniser has such a measure. Higher is closer. */
  scores?: Float32Array;
  /** The sound's embedding in the recogniser's own space, if it has one. */
  embedding?: Float32Array;
}

export function candidateOf({ sound, confidence, contested, ignored }: Verdict): Candidate {
  return { sound, odds: Math.max(-40, Math.min(40, logit(confidence))), contested, ignored };
}

/** How well the taught sounds separate, judged by leaving each example out in turn. */
export interface Review {
  /**
   * For each example, the sound that it is then closest to and the confidence in its own. Absent for a sound's only
   * example.
   */
  examples: { id: string; sound: number; closest: number; confidence: number }[];
  /** Pairs of sounds that lie so close that they will be confused. */
  confusable: [number, number][];
  /** Ignored examples of which a part was left out, because it surely is this taught sound. */
  overruled: { id: string; sound: number }[];
  /** For each sound that has a pattern or is a word, one line that says what is fixed in it. */
  understood?: (string | undefined)[];
}

export interface Recogniser {
  recognise(excerpt: Excerpt): Verdict;
  /** A recogniser without one is only asked about whole sounds. */
  scorer?(): Scorer;
  /** The cosine between one sound's prototype and each sound's. */
  similarities?(sound: number): Float32Array;
  /** For a stream: the patterns and words that a named sound has to pass as well. */
  checks?: Checks;
  review?: Review;
  /** The learning curves, for recognisers that train in epochs with a validation set. */
  curves?: Epoch[];
  dispose(): void;
}

export type Learn = (trainingSet: TrainingSet, learnOptions: LearnOptions) => Promise<Recogniser>;

/** Raise it whenever the same clips would give any recogniser another model, so that no stale cache is used. */
export const MODEL_VERSION = 4;

/** A cache key that changes with the clips and with whatever else is given. */
export function keyOf({ sounds, ignored }: TrainingSet, ...more: unknown[]): string {
  return JSON.stringify([MODEL_VERSION, more, [...sounds, ignored].map((examples) => examples.map(({ id }) => id))]);
}

/** Reads the examples one at a time, keeping only what `extract` makes of each. */
export async function readEach<Result>(
  examples: Example[],
  extract: (clip: Float32Array) => Result,
  signal?: AbortSignal,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const example of examples) {
    signal?.throwIfAborted();
    const clip = await example.read();
    results.push(extract(clip));
    release(clip);
  }
  return results;
}
