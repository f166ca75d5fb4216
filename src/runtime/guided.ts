// Teaching from the microphone: prompts for takes, cuts each out, and says what was wrong with one.
import { excerptOf } from "../audio/clip.ts";
import type { Samples } from "../audio/input.ts";
import { concat } from "../engine/arrays.ts";
import { BANDS, RATE } from "../engine/spectrum.ts";
import { PinnaError } from "../errors.ts";
import { TakeCutter } from "../listening/takes.ts";
import type { TeachReport } from "./lessons.ts";

/** `takes` of a sound, or with a null label `seconds` of noise to ignore. */
export interface Recording {
  label: string | null;
  takes: number;
  seconds: number;
}

export type Notice =
  | { type: "prompt" | "take" | "fault"; message: string; done: number; total: number }
  | ({ type: "taught" } & TeachReport);

/** Blocks from the microphone, and word that the next one was clipped. */
export type Feed = AsyncIterable<Float32Array | "clipped">;

const SETTLING_SECONDS = 0.5;
/** Clipping is noted before the block that holds it, which is no longer than this. */
const BLOCK_SECONDS = 0.15;
const PATIENCE_SECONDS = 60;
/** The least mean ratio of a frame's bands to the background's. */
const LEAST_CONTRAST = 10;

function isFaint(take: Float32Array): boolean {
  const { power, background } = excerptOf(take);
  for (let at = 0; at < power.length; at += BANDS) {
    if (background.reduce((sum, noise, band) => sum + power[at + band] / (noise + 1e-15), 0) > LEAST_CONTRAST * BANDS)
      return false;
  }
  return true;
}

async function* gatherTakes(feed: Feed, label: string, total: number): AsyncGenerator<Notice, Float32Array[]> {
  const cutter = new TakeCutter(SETTLING_SECONDS);
  const takes: Float32Array[] = [];
  const notice = (type: "prompt" | "take" | "fault", message: string): Notice => ({
    type,
    message,
    done: takes.length,
    total,
  });
  const prompt = (): Notice => notice("prompt", `Make the sound "${label}" now (take ${takes.length + 1} of ${total})`);
  let [now, promptedAt, clippedAt] = [0, Number.NaN, Number.NEGATIVE_INFINITY];
  try {
    for await (const block of feed) {
      if (block === "clipped") {
        clippedAt = now;
        continue;
      }
      now += block.length / RATE;
      for (const { samples: take, start } of cutter.push(block)) {
        if (isFaint(take)) {
          yield notice("fault", "That was too faint to learn from. Come closer or make it louder.");
          continue;
        }
        takes.push(take);
        const clipped = clippedAt > start - BLOCK_SECONDS;
        yield clipped
          ? notice("fault", `Take ${takes.length} was clipped. Move away or lower the microphone's gain.`)
          : notice("take", `Got take ${takes.length}`);
        if (takes.length === total) return takes;
        promptedAt = now;
        yield prompt();
      }
      if (Number.isNaN(promptedAt) && now >= SETTLING_SECONDS) {
        promptedAt = now;
        yield prompt();
      }
      if (now - promptedAt > PATIENCE_SECONDS)
        throw new PinnaError(
          "microphone",
          "no sound stood out for a minute, so nothing was taught; `pinna doctor` checks the microphone",
        );
    }
  } finally {
    cutter.dispose();
  }
  throw new PinnaError("microphone", "the microphone stopped, so nothing was taught");
}

async function* gatherNoise(feed: Feed, total: number): AsyncGenerator<Notice, Float32Array[]> {
  const blocks: Float32Array[] = [];
  let [length, told] = [0, -1];
  for await (const block of feed) {
    if (block === "clipped") continue;
    const done = Math.floor(length / RATE);
    if (done > told && (done === 0 || (total - done) % 5 === 0))
      yield {
        type: "prompt",
        message: `Recording noise to ignore for ${total - done} s: let the robot drive`,
        done,
        total,
      };
    told = done;
    blocks.push(block);
    length += block.length;
    if (length >= total * RATE) return [concat(blocks).subarray(0, total * RATE)];
  }
  throw new PinnaError("microphone", "the microphone stopped, so nothing was taught");
}

export async function* teachFromFeed(
  feed: Feed,
  { label, takes, seconds }: Recording,
  teach: (examples: Samples[]) => Promise<TeachReport>,
): AsyncGenerator<Notice> {
  const clips = yield* label === null ? gatherNoise(feed, seconds) : gatherTakes(feed, label, takes);
  yield { type: "taught", ...(await teach(clips.map((samples) => ({ samples, rate: RATE })))) };
}
