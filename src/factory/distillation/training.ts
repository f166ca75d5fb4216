// Trains the streaming encoder on scenes that are mixed afresh for every step.
import { native, release } from "../../engine/load.ts";
import { Random } from "../../engine/random.ts";
import { schedule, type Training, train } from "../checkpoints.ts";
import { answersFor } from "./answers.ts";
import { Layouts, SCENE_HOPS } from "./layout.ts";
import { HEADS, streamNetwork } from "./student.ts";
import type { Material } from "./targets.ts";

export interface Recipe {
  seed: number;
  steps: number;
  /** In a step. */
  scenes: number;
  rate: number;
}

const WEIGHT_DECAY = 0.12;
/** The last steps run with 8-bit weights and activations. */
const ROUNDED_SHARE = 0.05;

/** Returns the packed weights. */
export async function distil(recipe: Recipe, material: Material, training: Training): Promise<Buffer> {
  const { seed, steps, scenes, rate } = recipe;
  const layouts = new Layouts(material);
  const example = (random: Random): Float32Array[] => {
    const layout = layouts.draw(random);
    const scene = native().mixScene(layout);
    const answers = answersFor(layout, scene);
    release(...layout.tracks.map(({ power }) => power));
    return [scene.power, ...answers];
  };
  const settings = { heads: Object.values(HEADS), weightDecay: WEIGHT_DECAY, threads: training.threads };
  const trainer = native().newDistillation(streamNetwork(SCENE_HOPS), seed, settings);
  try {
    await train(
      {
        stage: "streaming encoder",
        recipe,
        batch: (step) => Array.from({ length: scenes }, (_, i) => example(new Random(seed, step, i))).flat(),
        learn: async (batch, step) => {
          const rounded = step >= (1 - ROUNDED_SHARE) * steps;
          const losses = native().distillationStep(trainer, batch, rate * schedule(step, steps), rounded);
          release(...batch);
          return (await losses).reduce((sum, loss) => sum + loss);
        },
        save: () => native().distillationSave(trainer),
        resume: (state, step) => native().distillationResume(trainer, state, step),
      },
      training,
    );
    return native().distillationPack(trainer);
  } finally {
    native().dispose(trainer);
  }
}
