// Trains the excerpt encoder: CD-1 layer by layer, then Adam on a contrastive loss.
import { existsSync } from "node:fs";
import type { NetworkSpec } from "../../engine/addon.ts";
import { Network } from "../../engine/network.ts";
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

async function pretrain(encoder: Network, batches: Batches): Promise<void> {
  const examples = [0, 1, 2, 3].flatMap((step) => batches.batch(step).inputs);
  for (const [layer, { taps }] of encoder.shapes().entries()) {
    if (taps > 0) await encoder.pretrain(examples, { ...PRETRAINING, layer });
  }
}

/** Returns the trained encoder's packed weights. */
export async function trainEncoder(recipe: Recipe, training: Training): Promise<Buffer> {
  const { steps, pairs, seed } = recipe;
  const batches = new Batches(seed, pairs, recipe.network.frames);
  const encoder = new Network(recipe.network, seed);
  try {
    if (!existsSync(training.checkpoint)) await pretrain(encoder, batches);
    encoder.contrastiveStart({ ...LOSS, pairs, threads: training.threads });
    await train(
      {
        stage: "excerpt encoder",
        recipe,
        batch: (step) => batches.batch(step),
        learn: ({ inputs, families }, step) =>
          encoder.contrastiveStep(inputs, families, TOP_RATE * schedule(step, steps)),
        save: () => encoder.contrastiveSave(),
        resume: (state, step) => encoder.contrastiveResume(state, step),
      },
      training,
    );
    return encoder.pack();
  } finally {
    encoder.dispose();
  }
}
