// A scenario plays sounds to a taught subject in some surroundings, and scores what it says.
import type { Random } from "../../engine/random.ts";
import type { Dataset } from "../data/dataset.ts";
import type { Materials } from "../data/materials.ts";
import type { Player } from "./player.ts";
import type { ClipAnswer } from "./subject.ts";
import type { Surroundings } from "./surroundings.ts";

/** What scenarios measure. A value is shown times its `scale`, so shares from 0 to 1 become percent. */
export const MEASURES = {
  accuracy: { title: "Accuracy", scale: 100 },
  named: { title: "Named rightly", scale: 100 },
  auroc: { title: "AUROC", scale: 100 },
  balanced: { title: "Balanced accuracy", scale: 100 },
  f: { title: "Event F", scale: 100 },
  misnamed: { title: "Other sounds named", scale: 100 },
  covered: { title: "Known to be on", scale: 100 },
  within15: { title: "Direction within 15°", scale: 100 },
  errorDegrees: { title: "Median error in degrees", scale: 1 },
  delayMs: { title: "Median ms from onset to report", scale: 1 },
  falsePerHour: { title: "False names an hour", scale: 1 },
};
export type Measure = keyof typeof MEASURES;

export interface Outcome {
  figures: Partial<Record<Measure, number>>;
  /** The answer for each clip, if clips were classified. */
  answers?: (ClipAnswer & { truth: string })[];
}

/** One episode of one scenario, or of the teaching before it. */
export interface Stage {
  dataset: Dataset;
  shots: number;
  player: Player;
  surroundings: Surroundings;
  random: Random;
}

export interface Scenario<Taught = unknown> {
  /** What `--only` calls it. */
  id: string;
  title: string;
  /** The recordings that it cannot do without. */
  needs?: (keyof Materials)[];
  leastClasses?: number;
  measure(stage: Stage, taught: Taught): Promise<Outcome>;
}

/** Scenarios that share one teaching, which is the slow part. */
export interface Session<Taught = unknown> {
  teach(stage: Stage): Promise<Taught>;
  scenarios: Scenario<Taught>[];
}
