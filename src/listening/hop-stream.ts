import type { Handle, Heard } from "../engine/addon.ts";
import { logistic, rowsOf } from "../engine/arrays.ts";
import { native } from "../engine/load.ts";
import { BANDS } from "../engine/spectrum.ts";
import { FOREGROUND, HOP_FRAMES, LOGIT, OUTPUTS } from "../learning/hops.ts";
import { activityOf, programmeOf, type StreamEncoder } from "../learning/stream-encoder.ts";
import { contrastOf } from "./background.ts";
import { Ring } from "./ring.ts";
import { Room } from "./room.ts";
import type { Hop, Span } from "./scores.ts";

/** In frames: the most that one push may hold, the longest excerpt, and what is remembered. */
export const MOST_FRAMES = 128;
const LONGEST = 400;
const REMEMBERED = LONGEST + 2 * MOST_FRAMES;
/** Frames kept before a sound, for its faint edge. */
const LEAD = 3;
const MEAN = new Float32Array(HOP_FRAMES).fill(1 / HOP_FRAMES);

/** Turns a stream of mel power into hops, and remembers its last few seconds. */
export class HopStream {
  readonly room = new Room();
  readonly #encoder: Handle<"encoder">;
  readonly #power = new Ring(REMEMBERED * BANDS);
  readonly #outputs = new Ring((REMEMBERED / HOP_FRAMES) * OUTPUTS);
  #hops = 0;

  constructor(encoder: StreamEncoder) {
    this.#encoder = encoder.fork();
  }

  /** The encoder's outputs [hops × OUTPUTS] for the hops that these frames complete, and those hops without scores. */
  push(power: Float32Array): { outputs: Float32Array; hops: Hop[] } {
    this.#power.push(power);
    const outputs = native().encoderPush(this.#encoder, power);
    this.#outputs.push(outputs);
    const hops = rowsOf(outputs, OUTPUTS).map((row) => ({
      activity: activityOf(row),
      onset: logistic(row[LOGIT.onset]),
      programme: programmeOf(row),
      speech: row[LOGIT.speech],
      familiarity: () => this.room.familiarity(row.subarray(0, FOREGROUND)),
      settle: (taught: number) => this.room.hear(row.subarray(0, FOREGROUND), taught),
      spectrum: native().multiply(MEAN, this.#frames(HOP_FRAMES * this.#hops, HOP_FRAMES * ++this.#hops), BANDS),
    }));
    return { outputs, hops };
  }

  /** The frame at which a span's sound begins. The encoder may notice it up to a hop late. */
  onsetOf({ first, last, background }: Span): number {
    const from = Math.max(0, HOP_FRAMES * (first - 2));
    if (from * BANDS < this.#power.oldest) return HOP_FRAMES * first;
    const frames = rowsOf(this.#frames(from, HOP_FRAMES * Math.min(first + 2, last + 1)), BANDS);
    const contrasts = frames.map((frame) => contrastOf(frame, background));
    const least = Math.max(2.5, Math.max(...contrasts) / 300, 3 * Math.min(...contrasts));
    const rise = contrasts.findIndex((contrast) => contrast > least);
    return rise < 0 ? HOP_FRAMES * first : from + rise;
  }

  /** The frame after its last. The encoder holds a sound for a hop or two after it has gone. */
  offsetOf(span: Span): number {
    const [from, end] = [HOP_FRAMES * Math.max(span.first, span.last - 4), HOP_FRAMES * (span.last + 1)];
    const frames = rowsOf(this.#frames(from, end), BANDS);
    const fall = frames.findLastIndex((frame) => contrastOf(frame, span.background) > 2.5);
    return Math.max(this.onsetOf(span) + 1, fall < 0 ? from : end - frames.length + fall + 1);
  }

  /** A span as far as it is remembered, and the frame at which that begins. */
  excerpt(span: Span): Heard & { from: number; source: { outputs: Float32Array } } {
    const end = HOP_FRAMES * (span.last + 1);
    const from = Math.min(end - 1, Math.max(0, end - LONGEST, this.onsetOf(span) - LEAD));
    const outputs = this.#outputs.read(
      Math.max(span.first, Math.floor(from / HOP_FRAMES)) * OUTPUTS,
      (span.last + 1) * OUTPUTS,
    );
    return { from, power: this.#frames(from, end), background: span.background, source: { outputs } };
  }

  dispose(): void {
    native().dispose(this.#encoder);
    this.room.dispose();
  }

  #frames(first: number, end: number): Float32Array {
    return this.#power.read(first * BANDS, end * BANDS);
  }
}
