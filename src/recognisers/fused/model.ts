// Builds the default recogniser's model from studied examples. This part is quick, so it is redone on every change.
import { concat, dot, meanRow, normalise, rowsOf, transposed } from "../../engine/arrays.ts";
import { native } from "../../engine/load.ts";
import { mapConcurrently } from "../../engine/training.ts";
import { EMBEDDING_SIZE } from "../../learning/encoder.ts";
import { MetricLearner } from "../../learning/metric.ts";
import type { Example, Lesson, Review } from "../recogniser.ts";
import { expectedCosine, type Standing } from "./confidence.ts";
import { type Outline, reviewOf } from "./review.ts";
import { type StudiedExample, type StudiedSound, type Studying, studyExample, studyIgnored, studySound } from "./study.ts";

/** An example as it was recorded counts as this many of its copies. */
const ORIGINAL_WEIGHT = 3;
/** Examples that are in memory at once, unless one sound has more. */
const BATCH = 32;

export interface Model {
  /** [256 × 256] */
  whitening: Float32Array;
  /** The sounds' whitened means, then the ignored embeddings, as columns: [256 × count]. */
  columns: Float32Array;
  /** Each column's squared length. */
  lengths: Float32Array;
  sounds: (StudiedSound & Standing)[];
  review: Review;
}

type Gist = StudiedSound & Outline;

function weighted({ embeddings }: StudiedExample): Float32Array[] {
  return [...Array(ORIGINAL_WEIGHT - 1).fill(embeddings[0]), ...embeddings];
}

function* batchesOf(sounds: Example[][]): Generator<Example[][]> {
  let batch: Example[][] = [];
  for (const examples of sounds) {
    batch.push(examples);
    if (batch.flat().length < BATCH) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}

async function studyAll(sounds: Example[][], metric: MetricLearner, studying: Studying): Promise<Gist[]> {
  const { threads, signal, onProgress } = studying;
  const total = sounds.flat().length;
  const gists: Gist[] = [];
  let done = 0;
  for (const batch of batchesOf(sounds)) {
    const flat = await mapConcurrently(batch.flat(), threads, async (example, worker) => {
      signal?.throwIfAborted();
      const studied = await studyExample(example, studying, worker);
      onProgress?.({ stage: "examples", done: ++done, total });
      return studied;
    });
    const grouped = batch.map((examples) => ({ examples, studied: flat.splice(0, examples.length) }));
    const learned = await mapConcurrently(grouped, threads, ({ examples, studied }) => studySound(examples, studied, studying));
    grouped.forEach(({ studied }, index) => {
      metric.add(studied.flatMap(weighted));
      gists.push({ ...learned[index], originals: studied.map(({ embeddings }) => embeddings[0].slice()), centres: studied.map((each) => meanRow(weighted(each))) });
    });
  }
  return gists;
}

/** The mean cosine between a take in any conditions and another example's centre, from unwhitened centres. */
function likenessOf(centres: Float32Array[]): number {
  const count = centres.length;
  const mean = meanRow(centres);
  const own = centres.reduce((sum, centre) => sum + dot(centre, centre), 0);
  return count > 1 ? (count * count * dot(mean, mean) - own) / (count * (count - 1)) : 0;
}

export async function buildModel(lesson: Lesson, shrinkage: number, studying: Studying): Promise<Model> {
  const metric = new MetricLearner(EMBEDDING_SIZE);
  const gists = await studyAll(lesson.sounds, metric, studying);
  const ignored = await mapConcurrently(lesson.ignored, studying.threads, (example, worker) => studyIgnored(example, studying, worker));
  const whitening = metric.whitening(shrinkage);
  const plain = gists.map(({ centres }) => meanRow(centres));
  const rows = rowsOf(native().multiply(concat([...plain, ...ignored.flat()]), whitening, EMBEDDING_SIZE), EMBEDDING_SIZE);
  const crowding = studying.encoder.crowding(plain.map((mean) => normalise(mean.slice())));
  const model = {
    whitening,
    columns: transposed(concat(rows), EMBEDDING_SIZE),
    lengths: Float32Array.from(rows, (row) => dot(row, row)),
    sounds: gists.map(({ dynamics, novelty, centres }, sound) => ({ dynamics, novelty, crowding: crowding[sound], expected: expectedCosine(likenessOf(centres), centres.length) })),
  };
  return { ...model, review: reviewOf(lesson, gists, model.sounds) };
}
