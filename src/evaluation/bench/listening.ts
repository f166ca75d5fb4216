// Listening, through the library: to a file, and to the chunks that a microphone delivers.
import { PERIOD_SECONDS } from "../../audio/arecord.ts";
import { mean, rowsOf } from "../../engine/arrays.ts";
import { Converter } from "../../engine/codecs.ts";
import { release } from "../../engine/load.ts";
import { RATE } from "../../engine/spectrum.ts";
import { Pinna } from "../../pinna.ts";
import { Listener } from "../../runtime/listener.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Scene } from "./material.ts";
import { fastest, type Percentiles, percentilesOf } from "./timing.ts";

export interface ListeningCost {
  timesRealTime: number;
  /** Of one core, on chunks of 48 kHz stereo. They follow one another at once, so waking up is not counted. */
  cpuShare: number;
  /** The work on one such chunk. */
  chunkMs: Percentiles;
}

/** Its own cost is for a quiet room. */
export interface Listening extends ListeningCost {
  /** The mean time from a sound's onset to its event, with the wait for the microphone's chunk. */
  onsetToEventSeconds: number;
  /** The same from the sound's end. It is negative if sounds are reported while they last. */
  reportDelaySeconds: number;
  busy: ListeningCost;
}

/** Each chunk's milliseconds, and when each event's sound began and when it was out, in seconds. */
function listenLive(runtime: Runtime, samples: Float32Array): { times: number[]; events: [number, number][] } {
  const [listener, converter] = [new Listener(runtime, false), new Converter(3 * RATE, 2)];
  const times: number[] = [];
  const events: [number, number][] = [];
  const stereo = new Float32Array(6 * PERIOD_SECONDS * RATE);
  try {
    for (const [index, chunk] of rowsOf(samples, stereo.length / 6).entries()) {
      for (let i = 0; i < chunk.length; i++) stereo.fill(chunk[i], 6 * i, 6 * i + 6);
      const started = performance.now();
      const block = converter.push(stereo);
      const heard = [...listener.push(block)];
      release(block);
      const ms = performance.now() - started;
      times.push(ms);
      for (const { event } of heard)
        if (event.type === "sound") events.push([event.start, (index + 1) * PERIOD_SECONDS + ms / 1000]);
    }
  } finally {
    listener.dispose();
    converter.dispose();
  }
  return { times, events };
}

async function costOf(runtime: Runtime, samples: Float32Array): Promise<ListeningCost> {
  const seconds = samples.length / RATE;
  const fromFile = await fastest(7, async () => {
    for await (const _ of new Pinna(runtime).listen({ input: { samples, rate: RATE } }));
  });
  // Each chunk counts with the least of three runs: the one that other work disturbed least.
  const runs = [0, 1, 2].map(() => listenLive(runtime, samples).times);
  const times = runs[0].map((_, chunk) => Math.min(...runs.map((run) => run[chunk])));
  return {
    timesRealTime: (1000 * seconds) / fromFile,
    cpuShare: mean(times) / 1000 / PERIOD_SECONDS,
    chunkMs: percentilesOf(times),
  };
}

export async function benchListening(runtime: Runtime, quiet: Scene, busy: Float32Array): Promise<Listening> {
  const costs = { ...(await costOf(runtime, quiet.samples)), busy: await costOf(runtime, busy) };
  const { events } = listenLive(runtime, quiet.samples);
  const onsetToEventSeconds = mean(
    quiet.starts.flatMap((onset) => {
      const event = events.find(([start]) => Math.abs(start - onset) < 0.5);
      return event ? event[1] - onset : [];
    }),
  );
  return { onsetToEventSeconds, reportDelaySeconds: onsetToEventSeconds - quiet.soundSeconds, ...costs };
}
