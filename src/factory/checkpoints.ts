// A training loop that can be stopped and resumed without changing its result.
import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { deserialize, serialize } from "node:v8";
import type { ProgressOptions } from "../engine/training.ts";
import { PinnaError } from "../errors.ts";

export interface Training extends ProgressOptions {
  /** A file to resume from, and to save to every few minutes. */
  checkpoint: string;
  threads: number;
}

export interface Trainer<Batch> {
  stage: string;
  /** All that decides the weights. The number of threads does not. */
  recipe: { steps: number };
  /** Depends only on the recipe and the step's number. */
  batch(step: number): Batch;
  /** Works off the JavaScript thread, and gives the loss. */
  learn(batch: Batch, step: number): Promise<number>;
  save(): Float32Array;
  resume(state: Float32Array, step: number): void;
}

interface Checkpoint {
  recipe: object;
  step: number;
  state: Float32Array;
}

const CHECKPOINT_STEPS = 500;

/** From 0 to 1: up over the first steps, level, then down to zero over the last 60%. */
export function schedule(step: number, steps: number): number {
  return Math.min((step + 1) / Math.min(300, steps / 10), 1, (1 - step / steps) / 0.6);
}

/** Returns the step to go on from. */
async function resume<Batch>(trainer: Trainer<Batch>, path: string): Promise<number> {
  const saved: Checkpoint = deserialize(await readFile(path));
  if (JSON.stringify(saved.recipe) !== JSON.stringify(trainer.recipe)) {
    throw new PinnaError(
      "invalid-argument",
      `${path} is from a run with other settings; remove it or name another checkpoint`,
    );
  }
  trainer.resume(saved.state, saved.step);
  return saved.step;
}

export async function train<Batch>(
  trainer: Trainer<Batch>,
  { checkpoint, signal, onProgress }: Training,
): Promise<void> {
  const { stage, recipe } = trainer;
  let step = existsSync(checkpoint) ? await resume(trainer, checkpoint) : 0;
  for (let batch = trainer.batch(step); step < recipe.steps; ) {
    // The next batch is made while the addon learns from this one.
    const loss = trainer.learn(batch, step);
    batch = trainer.batch(++step);
    const error = await loss;
    onProgress?.({ stage, done: step, total: recipe.steps, error });
    if (step % CHECKPOINT_STEPS === 0 || step === recipe.steps || signal?.aborted) {
      await writeFile(`${checkpoint}.tmp`, serialize({ recipe, step, state: trainer.save() } satisfies Checkpoint));
      await rename(`${checkpoint}.tmp`, checkpoint);
    }
    signal?.throwIfAborted();
  }
}
