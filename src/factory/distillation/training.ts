// Trains the streaming encoder on scenes that are mixed afresh for every step.

import { mixScene } from "../../engine/features.ts";
import { release } from "../../engine/load.ts";
import { Distillation } from "../../engine/network.ts";
import { Random } from "../../engine/random.ts";
import { schedule, type Training, train } from "../checkpoints.ts";
import { answersFor } from "./answers.ts";
import { Layouts } from "./layout.ts";
import { HEADS, streamNetwork } from "./student.ts";
import { STYLES, type StyleName } from "./styles.ts";
import type { Material } from "./targets.ts";

/** One phase of training, on scenes of one style. */
export interface Course {
  style: StyleName;
  steps: number;
  /** The batch size. */
  scenes: number;
  rate: number;
}

const WEIGHT_DECAY = 0.12;
/** The last steps run with 8-bit weights and activations. */
const ROUNDED_SHARE = 0.05;

export interface Distilled {
  /** Packed. */
  weights: Uint8Array;
  /** The exact weights and the optimiser's moments, from which another course can go on. */
  state: Float32Array;
}

export async function distil(
  recipe: Course & { seed: number },
  material: Material,
  training: Training,
  earlier?: Distilled,
): Promise<Distilled> {
  const { seed, style, steps, scenes, rate } = recipe;
  const layouts = new Layouts(material, style);
  const example = (random: Random): Float32Array[] => {
    const layout = layouts.draw(random);
    const scene = mixScene(layout);
    const answers = answersFor(layout, scene);
    release(...layout.tracks.map(({ power }) => power));
    return [scene.power, ...answers];
  };
  const settings = { heads: Object.values(HEADS), weightDecay: WEIGHT_DECAY, threads: training.threads };
  const trainer = new Distillation(streamNetwork(STYLES[style].hops), seed, settings);
  try {
    if (earlier) trainer.resume(earlier.state, 0);
    await train(
      {
        stage: `streaming encoder, ${style} scenes`,
        recipe,
        batch: (step) => Array.from({ length: scenes }, (_, i) => example(new Random(seed, step, i))).flat(),
        learn: async (batch, step) => {
          const rounded = step >= (1 - ROUNDED_SHARE) * steps;
          const losses = trainer.step(batch, rate * schedule(step, steps), rounded);
          release(...batch);
          return (await losses).reduce((sum, loss) => sum + loss);
        },
        save: () => trainer.save(),
        resume: (state, step) => trainer.resume(state, step),
      },
      training,
    );
    return { weights: trainer.pack(), state: trainer.save() };
  } finally {
    trainer.dispose();
  }
}
