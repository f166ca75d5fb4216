import type { Detection, Handle } from "../engine/addon.ts";
import { rowsOf } from "../engine/arrays.ts";
import { native, release } from "../engine/load.ts";
import { BANDS, FRAME, HOP, RATE, Spectrum } from "../engine/spectrum.ts";
import type { Excerpt } from "./clip.ts";

/** Times are seconds from the start of the stream. Without `excerpt`, the end of the ongoing sound that began at `start`. */
export interface Segment {
  start: number;
  end: number;
  ongoing: boolean;
  excerpt?: Excerpt;
}

const MOST_PUSHED = 128 * HOP;
/** Frames that the detector keeps before a sound: kLeadFrames in native/audio/background.h. */
const LEAD_FRAMES = 3;

/** Cuts a stream of 16 kHz mono into sounds. */
export class Segmenter {
  readonly #spectrum = new Spectrum();
  readonly #detector: Handle<"detector"> = native().newDetector();
  readonly #ring: Float32Array;
  #received = 0;
  /** Told of every block of mel power, for a display. It must not keep the block. */
  onPower?: (power: Float32Array) => void;

  /** `memory` is the seconds of audio that `recall` can reach. */
  constructor(memory = 6) {
    this.#ring = new Float32Array(memory * RATE);
  }

  /** Seconds of audio taken so far. */
  get now(): number {
    return this.#received / RATE;
  }

  *push(samples: Float32Array): Generator<Segment> {
    for (const block of rowsOf(samples, MOST_PUSHED)) {
      const at = this.#received % this.#ring.length;
      const fits = this.#ring.length - at;
      this.#ring.set(block.subarray(0, fits), at);
      this.#ring.set(block.subarray(fits));
      this.#received += block.length;
      const power = this.#spectrum.process(block);
      this.onPower?.(power);
      native().detectorPush(this.#detector, power);
      release(power);
      yield* this.#found();
    }
  }

  *finish(): Generator<Segment> {
    native().detectorPush(this.#detector);
    yield* this.#found();
  }

  /** Says that the ongoing sound just yielded is nothing known, so that it may be taken for a motor starting. */
  dismiss(): void {
    native().detectorDismiss(this.#detector);
  }

  /** A copy of the audio between two times, as far as it is still remembered. */
  recall(start: number, end: number): Float32Array {
    const first = Math.max(0, this.#received - this.#ring.length, Math.round(start * RATE));
    const samples = new Float32Array(Math.max(0, Math.min(this.#received, Math.round(end * RATE)) - first));
    const at = first % this.#ring.length;
    const head = this.#ring.subarray(at, at + samples.length);
    samples.set(head);
    samples.set(this.#ring.subarray(0, samples.length - head.length), head.length);
    return samples;
  }

  dispose(): void {
    this.#spectrum.dispose();
    native().dispose(this.#detector);
  }

  *#found(): Generator<Segment> {
    for (let found = native().detectorNext(this.#detector); found; found = native().detectorNext(this.#detector)) {
      yield this.#segmentOf(found);
    }
  }

  #segmentOf({ first, end, ongoing, heard }: Detection): Segment {
    const centreOf = (frame: number): number => (frame * HOP + FRAME / 2) / RATE;
    const segment = { start: centreOf(first), end: centreOf(end), ongoing };
    if (!heard) return segment;
    const from = Math.max(0, first - LEAD_FRAMES) * HOP;
    const samples = this.recall(from / RATE, (from + (heard.power.length / BANDS - 1) * HOP + FRAME) / RATE);
    return { ...segment, excerpt: { ...heard, samples } };
  }
}
