// Trains the excerpt encoder: CD-1 layer by layer, then Adam on a contrastive loss.
import { existsSync } from "node:fs";
import type { Handle, NetworkSpec } from "../../engine/addon.ts";
import { native } from "../../engine/load.ts";
import { schedule, type Training, train } from "../checkpoints.ts";
import { Batches } from "./batches.ts";

export interface Recipe {
  network: NetworkSpec;
  seed: number;
  steps: number;
  pairs: number;
}

const PRETRAINING = { patches: 10000, epochs: 3, batch: 100, rate: 0.001 };
const LOSS = { headWidth: 256, headOutputs: 128, temperature: 0.12, kinship: 0.3, weightDecay: 0.05 };
const TOP_RATE = 0.002;

async function pretrain(encoder: Handle<"network">, batches: Batches): Promise<void> {
  const examples = [0, 1, 2, 3].flatMap((step) => batches.batch(step).pictures);
  for (const [layer, { taps }] of native().networkShapes(encoder).entries()) {
    if (taps > 0) await native().networkPretrain(encoder, examples, { ...PRETRAINING, layer });
  }
}

/** Returns the trained encoder's packed weights. */
export async function trainEncoder(recipe: Recipe, training: Training): Promise<Buffer> {
  const { steps, pairs, seed } = recipe;
  const batches = new Batches(seed, pairs, recipe.network.frames);
  const encoder = native().newNetwork(recipe.network, seed);
  try {
    if (!existsSync(training.checkpoint)) await pretrain(encoder, batches);
    native().contrastiveStart(encoder, { ...LOSS, pairs, threads: training.threads });
    await train(
      {
        stage: "excerpt encoder",
        recipe,
        batch: (step) => batches.batch(step),
        learn: ({ pictures, families }, step) =>
          native().contrastiveStep(encoder, pictures, families, TOP_RATE * schedule(step, steps)),
        save: () => native().contrastiveSave(encoder),
        resume: (state, step) => native().contrastiveResume(encoder, state, step),
      },
      training,
    );
    return native().networkPack(encoder);
  } finally {
    native().dispose(encoder);
  }
}
