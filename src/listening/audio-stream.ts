import type { Excerpt } from "../audio/clip.ts";
import { FRAME, HOP, HOP_FRAMES, PRIMING_FRAMES, RATE } from "../engine/constants.ts";
import { Encoders } from "../learning/encoders.ts";
import { HopStream, type Scorer } from "./hop-stream.ts";
import { Ring } from "./ring.ts";
import type { Hop, Span } from "./scores.ts";

/** Seconds of background kept on each side of a take, from which teaching learns what to mask. */
export const MARGIN = 0.45;

/** The sample at which a frame begins. */
function sampleOf(frame: number): number {
  return Math.max(0, frame - PRIMING_FRAMES) * HOP;
}

function centreOf(frame: number): number {
  return (sampleOf(frame) + FRAME / 2) / RATE;
}

/** Turns a stream of 16 kHz mono into hops, and remembers its last seconds. Times are seconds from its start. */
export class AudioStream {
  readonly #encoders: Encoders;
  readonly #hops: HopStream;
  readonly #samples: Ring;
  /** Told of every block of mel power, for a display. It must not keep the block. */
  onPower?: (power: Float32Array) => void;

  /** `memory` is the seconds of audio that `recall` can reach. */
  constructor(memory: number, encoderPath?: string) {
    this.#encoders = Encoders.open(encoderPath);
    this.#hops = new HopStream(this.#encoders.stream);
    this.#samples = new Ring(memory * RATE);
  }

  get now(): number {
    return this.#samples.received / RATE;
  }

  setScorer(scorer: Scorer | undefined): void {
    this.#hops.setScorer(scorer);
  }

  /** Cuts samples into the pieces that `push` takes. Each must be pushed before the next is asked for. */
  *blocksOf(samples: Float32Array): Generator<Float32Array> {
    for (let at = 0; at < samples.length; ) {
      const end = sampleOf(this.#hops.blockEnd - 1) + FRAME + HOP - 1; // one short of another frame
      const block = samples.subarray(at, at + end - this.#samples.received);
      at += block.length;
      yield block;
    }
  }

  /** The hops that a piece from `blocksOf` completes. They must be settled before the next push. */
  push(block: Float32Array): Hop[] {
    this.#samples.push(block);
    const { power, hops } = this.#hops.pushSamples(block);
    this.onPower?.(power);
    return hops;
  }

  /** How far the input had been read when this hop was complete. */
  readAt(hop: number): number {
    return (sampleOf(HOP_FRAMES * (hop + 1) - 1) + FRAME) / RATE;
  }

  /** Only while the span is remembered is this exact to a frame. */
  startOf(span: Span): number {
    return centreOf(this.#hops.onsetOf(span));
  }

  endOf(span: Span): number {
    return centreOf(this.#hops.offsetOf(span));
  }

  /** A span as far as it is remembered. The caller releases its arrays. */
  excerpt(span: Span): Excerpt & { source: { outputs: Float32Array } } {
    const { from, ...excerpt } = this.#hops.excerpt(span);
    // A recogniser that works on samples has no mask, and would take the noise in the last hops for part of the sound.
    const end = sampleOf(Math.max(from, this.#hops.offsetOf(span))) + FRAME;
    return { ...excerpt, samples: this.#samples.read(sampleOf(from), end) };
  }

  /** A copy of the audio between two times, as far as it is remembered. */
  recall(start: number, end: number): Float32Array {
    return this.#samples.read(Math.round(start * RATE), Math.round(end * RATE));
  }

  dispose(): void {
    this.#hops.dispose();
    this.#encoders.close();
  }
}
