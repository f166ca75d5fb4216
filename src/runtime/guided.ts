// Teaching from the microphone: cuts takes out of its audio, judges each, and prompts for the next.
import { excerptOf } from "../audio/clip.ts";
import type { Samples } from "../audio/input.ts";
import { concat, dot } from "../engine/arrays.ts";
import { BANDS, RATE } from "../engine/spectrum.ts";
import { PinnaError } from "../errors.ts";
import { TakeCutter } from "../listening/takes/live.ts";
import type { TeachReport } from "./teaching.ts";

/** `takes` of a sound, or with a null label `seconds` of noise to ignore. */
export interface Recording {
  label: string | null;
  takes: number;
  seconds: number;
}

export type Notice =
  | { type: "prompt" | "take" | "fault"; message: string; done: number; total: number }
  | ({ type: "taught" } & TeachReport);

/** Blocks from the microphone. A string says that the next block was clipped, or that audio was left out before it. */
export type Feed = AsyncIterable<Float32Array | "clipped" | "spliced">;

/**
 * "ready" comes once the background is known, and "onset" as soon as something is loud. A "faint" take is of no use,
 * and a "clipped" one is distorted. "silent" comes after some seconds without a take, and "timeout" after a minute.
 */
export type TakeEvent =
  { type: "take" | "clipped"; samples: Float32Array } | { type: "ready" | "onset" | "faint" | "silent" | "timeout" };

const SETTLING_SECONDS = 0.5;
/** Clipping and splices are noted before their block, which is no longer than this. */
const BLOCK_SECONDS = 0.15;
/** Seconds of quiet before a hint. A take is cut up to 2 s after its last stroke, so this must be longer. */
const QUIET_SECONDS = 4;
/** Seconds before a hint in a room that is never quiet. */
const NOISY_SECONDS = 15;
/** What is loud after this many quiet seconds is a new onset. */
const GAP_SECONDS = 0.5;
const PATIENCE_SECONDS = 60;
/** The least mean ratio of a frame's bands to the background's. */
const LEAST_CONTRAST = 10;
/** A block is loud at this many times the noise floor's power. */
const ONSET_RATIO = 10;
/** The noise floor follows a fall at once, and a rise by this factor of power a second. */
const FLOOR_RISE = 1.5;
/** The power of a step or two of 16-bit audio. */
const LEAST_FLOOR = 1e-9;
const QUIETER = "Move away or lower the microphone's gain.";

function isFaint(take: Float32Array): boolean {
  const { power, background } = excerptOf(take);
  for (let at = 0; at < power.length; at += BANDS) {
    if (background.reduce((sum, noise, band) => sum + power[at + band] / (noise + 1e-15), 0) > LEAST_CONTRAST * BANDS)
      return false;
  }
  return true;
}

/** Returns a function that is given every block, and says whether it stands out from the noise floor. */
function onsetDetector(): (block: Float32Array) => boolean {
  let floor = Number.POSITIVE_INFINITY;
  return (block) => {
    if (block.length < RATE / 100) return false;
    const power = dot(block, block) / block.length;
    floor = Math.max(LEAST_FLOOR, Math.min(power, floor * FLOOR_RISE ** (block.length / RATE)));
    return power > ONSET_RATIO * floor;
  };
}

/** Goes on until the feed ends, or the reader leaves. Times are seconds of the feed. */
export async function* takeEvents(feed: Feed): AsyncGenerator<TakeEvent> {
  const [cutter, isLoud] = [new TakeCutter(SETTLING_SECONDS), onsetDetector()];
  const marks = { clipped: [] as number[], spliced: [] as number[] };
  let [now, promptedAt, onsetAt, loudAt] = [0, SETTLING_SECONDS, 0, Number.NEGATIVE_INFINITY];
  let told: TakeEvent["type"] | undefined;
  const judge = (samples: Float32Array, start: number): TakeEvent => {
    const during = (at: number): boolean => at > start - BLOCK_SECONDS && at < start + samples.length / RATE;
    if (marks.clipped.some(during)) return { type: "clipped", samples };
    return isFaint(samples) ? { type: "faint" } : { type: "take", samples };
  };
  try {
    for await (const block of feed) {
      if (typeof block === "string") {
        marks[block].push(now);
        continue;
      }
      now += block.length / RATE;
      if (isLoud(block)) [onsetAt, loudAt] = [now - loudAt > GAP_SECONDS ? now : onsetAt, now];
      const events = cutter
        .push(block)
        // What begins at a splice is its click, or the end of what was left out.
        .filter(({ start }) => !marks.spliced.some((at) => Math.abs(at - start) < BLOCK_SECONDS))
        .map(({ samples, start }) => judge(samples, start));
      if (events.length > 0) promptedAt = now;
      const waited = now - promptedAt;
      const since = (at: number): number => now - Math.max(promptedAt, at);
      if (waited > PATIENCE_SECONDS) return yield { type: "timeout" };
      if (!told) {
        if (waited >= 0) events.unshift({ type: "ready" });
      } else if (since(loudAt) > QUIET_SECONDS || since(onsetAt) > NOISY_SECONDS) {
        // After a fault, its own advice is the better hint.
        if (["ready", "onset", "take"].includes(told)) events.push({ type: "silent" });
      } else if (onsetAt === now && (events.at(-1)?.type ?? told) !== "onset") events.push({ type: "onset" });
      told = events.at(-1)?.type ?? told;
      yield* events;
    }
  } finally {
    cutter.dispose();
  }
}

/** Yields the whole seconds recorded so far, each once, and last of all the audio, unless the feed ends too soon. */
export async function* recordNoise(feed: Feed, seconds: number): AsyncGenerator<number | Float32Array> {
  const blocks: Float32Array[] = [];
  let [length, told] = [0, -1];
  for await (const block of feed) {
    if (typeof block === "string") continue;
    const done = Math.floor(length / RATE);
    if (done > told) yield done;
    told = done;
    blocks.push(block);
    length += block.length;
    if (length >= seconds * RATE) return yield concat(blocks).subarray(0, seconds * RATE);
  }
}

function stopped(): PinnaError {
  return new PinnaError("microphone", "the microphone stopped, so nothing was taught");
}

/**
 * One clipped take is set aside as an accident. If the next clips too, the sound is that loud, and such takes count.
 */
async function* promptForTakes(feed: Feed, label: string, total: number): AsyncGenerator<Notice, Float32Array[]> {
  const takes: Float32Array[] = [];
  let setAside: Float32Array | undefined;
  let keepsClipped = false;
  const notice = (type: "prompt" | "take" | "fault", message: string): Notice => ({
    type,
    message,
    done: takes.length,
    total,
  });
  for await (const event of takeEvents(feed)) {
    const { type } = event;
    if (type === "timeout")
      throw new PinnaError(
        "microphone",
        "no sound stood out for a minute, so nothing was taught; `pinna doctor` checks the microphone",
      );
    const before = takes.length;
    if (type === "take") {
      setAside = undefined;
      yield notice("take", `Got take ${takes.push(event.samples)}`);
    } else if (type === "clipped" && (setAside || keepsClipped)) {
      for (const samples of [...(setAside ? [setAside] : []), event.samples].slice(0, total - before))
        yield notice("fault", `Take ${takes.push(samples)} was clipped, and is kept. ${QUIETER}`);
      [setAside, keepsClipped] = [undefined, true];
    } else if (type === "clipped") {
      setAside = event.samples;
      yield notice(
        "fault",
        `Take ${before + 1} was clipped, so make it again. ${QUIETER} If it clips again, it is kept.`,
      );
    }
    if (takes.length === total) return takes;
    if (type === "silent") yield notice("fault", "No take yet. Make the sound closer to the microphone, or louder.");
    if (type === "faint") yield notice("fault", "That was too faint to learn from. Come closer or make it louder.");
    if (type === "ready" || type === "take" || type === "clipped")
      yield notice("prompt", `Make the sound "${label}" now (take ${takes.length + 1} of ${total})`);
  }
  throw stopped();
}

async function* promptForNoise(feed: Feed, total: number): AsyncGenerator<Notice, Float32Array[]> {
  for await (const done of recordNoise(feed, total)) {
    if (typeof done !== "number") return [done];
    const message = `Recording noise to ignore for ${total - done} s: let the robot drive`;
    if (done === 0 || (total - done) % 5 === 0) yield { type: "prompt", message, done, total };
  }
  throw stopped();
}

/** Records all that is asked for, and then teaches it. */
export async function* teachFromFeed(
  feed: Feed,
  { label, takes, seconds }: Recording,
  teach: (examples: Samples[]) => Promise<TeachReport>,
): AsyncGenerator<Notice> {
  const clips = yield* label === null ? promptForNoise(feed, seconds) : promptForTakes(feed, label, takes);
  yield { type: "taught", ...(await teach(clips.map((samples) => ({ samples, rate: RATE })))) };
}
