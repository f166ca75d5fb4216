// Makes a model file from recordings and a teacher. Each stage keeps its result in a folder, so a run resumes.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { ProgressOptions } from "../engine/training.ts";
import { PinnaError } from "../errors.ts";
import { excerptNetwork } from "../learning/excerpt-encoder.ts";
import { modelFile } from "../learning/model-file.ts";
import { askAll, fitted } from "./calibration/calibration.ts";
import { heldOutSources } from "./calibration/sources.ts";
import { fitProjection } from "./contrastive/projection.ts";
import { trainEncoder } from "./contrastive/training.ts";
import { type Corpus, makeCorpus } from "./corpus/corpus.ts";
import { listRecordings } from "./corpus/recordings.ts";
import { labelled } from "./distillation/targets.ts";
import { type Course, type Distilled, distil } from "./distillation/training.ts";
import { cohortOf, programmesIn, withBanks } from "./readout/banks.ts";
import { describePairs } from "./readout/pairs.ts";
import { withReadout } from "./readout/readout.ts";

/** All that decides the model file, but for the recordings and the teacher. The number of threads does not. */
export interface Recipe {
  seed: number;
  /** Of the excerpt encoder: its share of the full width, Adam's steps and pairs, and the sources of its projection. */
  excerpt: { width: number; steps: number; pairs: number; sources: number };
  corpus: { shards: number; sources: number };
  /** The streaming encoder's courses. Each goes on from the one before. */
  stream: Course[];
  readout: { pairs: number };
  calibration: { sources: number; episodes: number };
}

export const SHIPPED_RECIPE: Recipe = {
  seed: 1,
  excerpt: { width: 1, steps: 9000, pairs: 128, sources: 12000 },
  corpus: { shards: 64, sources: 1200 },
  stream: [
    { style: "crowded", steps: 20000, scenes: 32, rate: 0.0018 },
    { style: "lifelike", steps: 5000, scenes: 24, rate: 0.0008 },
  ],
  readout: { pairs: 24000 },
  calibration: { sources: 160, episodes: 100 },
};

export interface Factory extends ProgressOptions, Pick<Corpus, "teacher"> {
  /** Paths: the training recordings, and where stages keep their results. */
  recordings: string;
  work: string;
  threads: number;
}

/** What `make` gives, unless an earlier run with the same settings left it in this file. */
async function stage<Result>(path: string, settings: object, make: () => Promise<Result>): Promise<Result> {
  const key = JSON.stringify(settings);
  if (existsSync(path)) {
    const kept = deserialize(readFileSync(path));
    if (kept.key === key) return kept.result;
    throw new PinnaError(
      "invalid-argument",
      `${path} is from a run with other settings; remove it or name another folder`,
    );
  }
  const result = await make();
  writeFileSync(`${path}.tmp`, serialize({ key, result }));
  renameSync(`${path}.tmp`, path);
  return result;
}

export async function makeModel(recipe: Recipe, factory: Factory): Promise<Buffer> {
  const { seed } = recipe;
  const { work, threads, teacher } = factory;
  const [recordings, heldOut] = (["training", "heldOut"] as const).map((side) =>
    listRecordings(factory.recordings, side),
  );
  if (recordings.sounds.length === 0)
    throw new PinnaError("invalid-argument", `${factory.recordings} has no recordings in sounds/`);
  mkdirSync(work, { recursive: true });
  const training = (name: string) => ({ ...factory, checkpoint: join(work, `${name}.checkpoint`) });

  const excerpt = await stage(join(work, "excerpt"), [seed, recipe.excerpt], async () => {
    const { width, steps, pairs, sources } = recipe.excerpt;
    const weights = await trainEncoder({ network: excerptNetwork(width), seed, steps, pairs }, training("excerpt"));
    return fitProjection(width, weights, sources, factory);
  });
  await stage(join(work, "corpus"), [seed, recipe.corpus, Object.values(recordings).flat().length], async () => true);
  const sampled = await stage(join(work, "stream"), [recipe.stream, recipe.readout], async () => {
    const plan = { seed, of: recipe.corpus.shards, sources: recipe.corpus.sources, recordings };
    const corpus = await makeCorpus(plan, { folder: work, excerpt, teacher, threads }, factory);
    const material = labelled(corpus);
    let distilled: Distilled | undefined;
    for (const [index, course] of recipe.stream.entries())
      distilled = await distil({ seed: seed + index, ...course }, material, training(`stream-${index}`), distilled);
    const { weights } = distilled as Distilled;
    const networks = withReadout(weights, describePairs(weights, material, recipe.readout.pairs, seed));
    return {
      stream: withBanks(networks, material, seed),
      cohort: cohortOf(corpus, seed),
      programmes: programmesIn(material, seed),
    };
  });
  const sources = await heldOutSources(heldOut, recipe.calibration.sources, seed);
  const plan = { seed, episodes: recipe.calibration.episodes, scratch: join(work, "uncalibrated.bin"), threads };
  const encoders = { ...sampled, excerpt };
  return modelFile({ ...encoders, calibration: fitted(await askAll(encoders, sources, plan, factory)) });
}
