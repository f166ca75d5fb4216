import { PinnaError } from "../errors.ts";
import type { Learn } from "./recogniser.ts";

/** Each is loaded only when it is used. */
const MODELS = {
  fused: async () => (await import("./patterned/patterned.ts")).learnPatterned,
  mtrnn: async () => (await import("./mtrnn/mtrnn.ts")).learnMtrnn,
  cdbn: async () => (await import("./cdbn/cdbn.ts")).learnCdbn,
  cnn: async () => (await import("./cdbn/cdbn.ts")).learnCnn,
  gmm: async () => (await import("./gmm.ts")).learnGmm,
} satisfies Record<string, () => Promise<Learn>>;

export type ModelName = keyof typeof MODELS;
export const MODEL_NAMES = Object.keys(MODELS) as ModelName[];

export function learnerOf(model: ModelName): Promise<Learn> {
  if (!MODEL_NAMES.includes(model))
    throw new PinnaError("invalid-argument", `the model must be one of: ${MODEL_NAMES.join(", ")}`);
  return MODELS[model]();
}
