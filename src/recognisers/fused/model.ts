// Builds the default recogniser's model from the examples' embeddings. This part is quick, so it is redone on every
// change.
import { setImmediate } from "node:timers/promises";
import { dot, meanRow, normalise } from "../../engine/arrays.ts";
import { mapConcurrently } from "../../engine/training.ts";
import type { Bank } from "../../learning/bank.ts";
import { EMBEDDING_SIZE } from "../../learning/excerpt-encoder.ts";
import { BACKGROUND, FOREGROUND } from "../../learning/hops.ts";
import { MetricLearner } from "../../learning/metric.ts";
import type { Example, Review, TrainingSet } from "../recogniser.ts";
import type { Odds, SoundStatistics } from "./confidence.ts";
import { ELSEWHERE, type EmbeddedExample, type EmbedOptions, embedExample } from "./examples.ts";
import { Reviewer } from "./review.ts";
import { type Space, spaceOf } from "./space.ts";

/** In each embedding, an example as it was recorded counts as this many of its copies. */
const ORIGINAL_WEIGHT = { first: 3, second: 6, running: 1 };
/** The background's metric gives the learned covariance this many times the weight that the other two give it. */
const BACKGROUND_METRIC_WEIGHT = 2.7;
/** Examples that are in memory at once, and the most of one sound's that are learned from. */
const BATCH = 64;

/** A sound's mean in one embedding, and its examples' statistics there. */
export interface Profile extends SoundStatistics {
  mean: Float32Array;
}

export interface TaughtSound {
  first: Profile;
  second: Profile;
  /** Only for a sound that can run on in the background. */
  running?: Profile;
  /** The second stage's mean in each of the settings `ELSEWHERE`. */
  elsewhere: Float32Array[];
  /** Whether most takes lie over talk or music, which the second stage would take for part of the sound. */
  busy: boolean;
}

export interface Model {
  sounds: TaughtSound[];
  /**
   * `first` has a prototype for each sound, `second` one for each of its settings, and `running` one if it can run on.
   */
  first: Space;
  second: Space;
  running: Space;
  review: Review;
}

function* batchesOf(sounds: Example[][]): Generator<Example[][]> {
  let batch: Example[][] = [];
  for (const examples of sounds) {
    // Ids are hashes, so the first are a fair sample.
    batch.push(examples.slice(0, BATCH));
    if (batch.flat().length < BATCH) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}

async function* embedAll(
  sounds: Example[][],
  embedOptions: EmbedOptions,
): AsyncGenerator<{ examples: Example[]; embedded: EmbeddedExample[] }> {
  const { threads, signal, onProgress } = embedOptions;
  const total = sounds.reduce((sum, { length }) => sum + Math.min(BATCH, length), 0);
  let done = 0;
  for (const batch of batchesOf(sounds)) {
    const flat = await mapConcurrently(batch.flat(), threads, async (example) => {
      signal?.throwIfAborted();
      const embedded = await embedExample(example, embedOptions);
      onProgress?.({ stage: "examples", done: ++done, total });
      return embedded;
    });
    yield* batch.map((examples) => ({ examples, embedded: flat.splice(0, examples.length) }));
  }
}

/** Gathers one embedding's metric, and gives each sound's profile in it. */
class Profiler {
  readonly metric: MetricLearner;
  readonly #bank: Bank;
  readonly #usualLikeness: number;
  readonly #originalWeight: number;

  constructor(size: number, bank: Bank, usualLikeness: number, originalWeight: number) {
    this.metric = new MetricLearner(size);
    this.#bank = bank;
    this.#usualLikeness = usualLikeness;
    this.#originalWeight = originalWeight;
  }

  /**
   * `examples` holds each example's original, then its copies. `centres` are their means. `others` only count in the
   * metric.
   */
  add(examples: Float32Array[][], others: Float32Array[] = []): { profile: Profile; centres: Float32Array[] } {
    const weighted = examples.map((versions) => [...Array(this.#originalWeight - 1).fill(versions[0]), ...versions]);
    this.metric.add([...weighted.flat(), ...others]);
    const centres = weighted.map(meanRow);
    const [mean, recorded, count] = [
      meanRow(centres),
      meanRow(examples.map(([original]) => original)),
      examples.length,
    ];
    const likeness = count > 1 ? (count * dot(recorded, recorded) - 1) / (count - 1) : this.#usualLikeness;
    const bankCosine = this.#bank.bankCosine(normalise(mean.slice()));
    return { profile: { mean, examples: count, likeness, bankCosine }, centres };
  }
}

export async function buildModel(
  trainingSet: TrainingSet,
  shrinkage: number,
  odds: Odds,
  embedOptions: EmbedOptions,
): Promise<Model> {
  const { stream, cohort, calibration } = embedOptions.encoders;
  const first = new Profiler(FOREGROUND, stream.foregroundBank, calibration.likeness[0], ORIGINAL_WEIGHT.first);
  const second = new Profiler(EMBEDDING_SIZE, cohort, calibration.likeness[1], ORIGINAL_WEIGHT.second);
  const running = new Profiler(BACKGROUND, stream.backgroundBank, calibration.likeness[0], ORIGINAL_WEIGHT.running);
  const reviewer = new Reviewer(embedOptions.encoders, odds);
  const sounds: TaughtSound[] = [];
  for await (const { examples, embedded } of embedAll(trainingSet.sounds, embedOptions)) {
    const inFirst = first.add(embedded.map(({ foreground }) => foreground));
    const inSecond = second.add(
      embedded.map(({ embeddings }) => embeddings),
      embedded.flatMap(({ elsewhere }) => elsewhere.flat()),
    );
    const lasting = embedded.map(({ background }) => background).filter(({ length }) => length > 0);
    sounds.push({
      first: inFirst.profile,
      second: inSecond.profile,
      running: 2 * lasting.length >= embedded.length ? running.add(lasting).profile : undefined,
      elsewhere: ELSEWHERE.map((_, setting) => meanRow(embedded.flatMap(({ elsewhere }) => elsewhere[setting]))),
      busy: 2 * embedded.filter(({ busy }) => busy).length >= embedded.length,
    });
    reviewer.add(examples, embedded, inFirst, inSecond);
    await setImmediate(); // listening goes on, also when all is cached
  }
  const means = (stage: "first" | "running"): Float32Array[] => sounds.flatMap((sound) => sound[stage]?.mean ?? []);
  const runningShrinkage = Math.max(0.05, 1 - BACKGROUND_METRIC_WEIGHT * (1 - shrinkage));
  return {
    sounds,
    first: spaceOf(first.metric.whitening(shrinkage), means("first")),
    second: spaceOf(
      second.metric.whitening(shrinkage),
      sounds.flatMap((sound) => [sound.second.mean, ...sound.elsewhere]),
    ),
    running: spaceOf(running.metric.whitening(runningShrinkage), means("running")),
    review: await reviewer.finish(),
  };
}
