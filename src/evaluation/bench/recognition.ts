// Recognising a clip, through the library.
import { excerptOf, readLoudest } from "../../audio/clip.ts";
import { isolate } from "../../engine/features.ts";
import { RATE, spectrogram } from "../../engine/spectrum.ts";
import { Pinna } from "../../pinna.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { type Percentiles, repeated } from "./timing.ts";

export interface Latency extends Percentiles {
  /** The median of each stage by itself, in milliseconds. */
  stages: Record<"conditioning" | "spectrum" | "isolation" | "model", number>;
}

export async function benchLatency(runtime: Runtime, clips: Float32Array[], seconds: number): Promise<Latency> {
  const ear = new Pinna(runtime);
  const inputs = clips.map((samples) => ({ samples, rate: RATE }));
  const [powers, excerpts] = [clips.map((clip) => spectrogram(clip)), clips.map(excerptOf)];
  const median = async <Item>(items: Item[], work: (item: Item) => unknown): Promise<number> =>
    (await repeated(seconds / 8, (run) => work(items[run % items.length]))).p50;
  await ear.classify(inputs[0]);
  const whole = await repeated(seconds, (run) => ear.classify(inputs[run % inputs.length]));
  const stages = {
    conditioning: await median(inputs, readLoudest),
    spectrum: await median(clips, (clip) => spectrogram(clip)),
    isolation: await median(powers, isolate),
    model: await median(excerpts, (excerpt) => runtime.modelManager.answer(excerpt, ear.sensitivity)),
  };
  return { ...whole, stages };
}
