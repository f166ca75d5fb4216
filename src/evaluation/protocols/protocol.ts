import type { ModelName } from "../../recognisers/models.ts";
import type { Noise } from "../data/clips.ts";
import type { Clip, Dataset } from "../data/dataset.ts";
import type { Materials } from "../data/materials.ts";
import type { Running } from "../pool.ts";
import type { Findings } from "../report/findings.ts";

/** What is left out, each protocol fills with its own default. */
export interface Plan {
  /** The dataset's folder, for the report. */
  name: string;
  seed: number;
  models?: ModelName[];
  /** Overrides of the models' settings. */
  settings?: Record<string, number | string>;
  sensitivity?: number;
  board?: string;
  /** An outside program to measure in place of the models, with its first arguments. */
  program?: string[];
  /** The ids of the scenarios to run. */
  only?: string[];
  episodes?: number;
  shots?: number;
  snr?: number;
  materials: Materials;
  /** A separate test set. */
  test?: Dataset;
}

export type Protocol = (dataset: Dataset, plan: Plan, running: Running) => Promise<Findings>;

export function pathsOf(clips: Clip[][]): string[] {
  return clips.flat().map(({ path }) => path);
}

export function testNoiseOf({ snr, materials }: Plan): Noise | undefined {
  return snr === undefined ? undefined : { snr, files: materials.noise };
}

export function noiseInWords({ snr, files }: Noise): string {
  return `${files ? "the given noise" : "procedural motor noise"} at ${snr} dB SNR`;
}
