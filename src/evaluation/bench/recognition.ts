// Recognising and listening, through the library.
import { excerptOf, readLoudest } from "../../audio/clip.ts";
import { mean, rowsOf } from "../../engine/arrays.ts";
import { isolate } from "../../engine/features.ts";
import { native } from "../../engine/load.ts";
import { RATE, spectrogram } from "../../engine/spectrum.ts";
import { Pinna } from "../../pinna.ts";
import { Listener } from "../../runtime/listener.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { fastest, type Percentiles, repeated } from "./timing.ts";

export interface Latency extends Percentiles {
  /** The median of each stage by itself, in milliseconds. */
  stages: Record<"conditioning" | "spectrum" | "isolation" | "model", number>;
}

export interface Listening {
  /** From a sound's onset to its report, with the 40 ms chunks that the microphone delivers. */
  reportDelaySeconds: number;
  timesRealTime: number;
  /** Of one core, on live chunks of 48 kHz stereo. */
  cpuShare: number;
}

const CHUNK_SECONDS = 0.04;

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
    model: await median(excerpts, (excerpt) => runtime.knowledge.answer(excerpt, ear.sensitivity)),
  };
  return { ...whole, stages };
}

/** `starts` are those of the scene's sounds, which last a second each. */
export async function benchListening(
  runtime: Runtime,
  { samples, starts }: { samples: Float32Array; starts: number[] },
): Promise<Listening> {
  const seconds = samples.length / RATE;
  const fromFile = await fastest(5, async () => {
    for await (const _ of new Pinna(runtime).listen({ input: { samples, rate: RATE } }));
  });

  const [listener, converter] = [new Listener(runtime, false), native().newConverter(3 * RATE, 2)];
  const delays: number[] = [];
  let busy = 0;
  for (const chunk of rowsOf(samples, CHUNK_SECONDS * RATE)) {
    const stereo = new Float32Array(6 * chunk.length).map((_, i) => chunk[Math.floor(i / 6)]);
    const started = performance.now();
    const events = [...listener.push(native().convert(converter, stereo))].map(({ event }) => event);
    const ms = performance.now() - started;
    busy += ms;
    for (const event of events) {
      const start = starts.find((each) => Math.abs(each - event.start) < 0.5);
      if (start !== undefined && event.type === "sound") delays.push(listener.now + ms / 1000 - start);
    }
  }
  listener.dispose();
  native().dispose(converter);
  return {
    reportDelaySeconds: mean(delays),
    timesRealTime: (1000 * seconds) / fromFile,
    cpuShare: busy / 1000 / seconds,
  };
}
