// The units of work that protocols hand to worker threads: each teaches one model and asks it about some clips.
import { excerptOf } from "../audio/clip.ts";
import type { Epoch } from "../engine/addon.ts";
import { learnerOf, type ModelName } from "../recognisers/models.ts";
import { type Cache, readEach, type Verdict } from "../recognisers/recogniser.ts";
import { exampleOf, type Noise } from "./data/clips.ts";
import type { Clip } from "./data/dataset.ts";

export { runSession } from "./scenarios/sessions.ts";
export { runSpaceTrial } from "./space-trial.ts";

export interface Trial {
  model: ModelName;
  settings?: object;
  training: Clip[][];
  test: Clip[];
  seed: number;
  trainingNoise?: Noise;
  testNoise?: Noise;
}

export interface TrialResult {
  verdicts: Verdict[];
  curves?: Epoch[];
}

const MOST_REMEMBERED = 1000;
const remembered = new Map<string, unknown>();

/** Episodes draw the same clips again and again, and the worker's memory is the only cache that eval has. */
const cache: Cache = {
  async remember<Value>(name: string, key: string, make: () => Promise<Value>): Promise<Value> {
    const both = `${name} ${key}`;
    if (!remembered.has(both)) remembered.set(both, await make());
    const value = remembered.get(both) as Value;
    if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value as string);
    return value;
  },
};

export async function runTrial({
  model,
  settings,
  training,
  test,
  seed,
  trainingNoise,
  testNoise,
}: Trial): Promise<TrialResult> {
  const sounds = training.map((clips) => clips.map((clip) => exampleOf(clip, seed, trainingNoise)));
  const recogniser = await (await learnerOf(model))({ sounds, ignored: [] }, { cache, threads: 1, settings });
  try {
    const verdicts = await readEach(
      test.map((clip) => exampleOf(clip, seed, testNoise)),
      (clip) => recogniser.recognise(excerptOf(clip)),
    );
    return { verdicts, curves: recogniser.curves };
  } finally {
    recogniser.dispose();
  }
}
