import type { HeadSpec, MelExcerpt } from "../engine/addon.ts";
import { logistic, rowsOf } from "../engine/arrays.ts";
import { BANDS, HOP_FRAMES } from "../engine/constants.ts";
import { BLOCK_FRAMES, type HopRow, NativeListener } from "../engine/listener.ts";
import { EMBEDDINGS, LOGIT, OUTPUTS } from "../learning/hops.ts";
import { activityOf, programmeOf, type StreamEncoder } from "../learning/stream-encoder.ts";
import { contrastOf } from "./background.ts";
import { Ring } from "./ring.ts";
import type { Hop, Scores, Span } from "./scores.ts";

/** In frames: the longest excerpt, and the length of the ring buffers. */
const LONGEST = 400;
const REMEMBERED = LONGEST + 256;
/** Frames kept before a sound, for its faint edge. */
const LEAD = 3;

/** Scores the hops of one stream. */
export interface Scorer {
  /** What the addon compares each hop with. Without any, the hops get no scores. */
  heads: HeadSpec[];
  /** Takes a hop's outputs [OUTPUTS] and a row of scores for each head, which last until the next push. */
  scoresOf(outputs: Float32Array, rows: Float32Array[]): Scores;
}

/** Turns a stream of samples or of mel power into hops, and remembers its last few seconds. */
export class HopStream {
  readonly #native: NativeListener;
  readonly #power = new Ring(REMEMBERED * BANDS);
  readonly #outputs = new Ring((REMEMBERED / HOP_FRAMES) * OUTPUTS);
  /** A hop's spectrum lasts as long as it is remembered. */
  readonly #spectra = rowsOf(new Float32Array((REMEMBERED / HOP_FRAMES) * BANDS), BANDS);
  #scorer?: Scorer;

  constructor(encoder: StreamEncoder) {
    this.#native = new NativeListener(encoder, EMBEDDINGS.foreground);
  }

  setScorer(scorer: Scorer | undefined): void {
    this.#native.setHeads(scorer?.heads ?? []);
    this.#scorer = scorer?.heads.length ? scorer : undefined;
  }

  /** The frame up to which the next push may go: the end of a block. */
  get blockEnd(): number {
    return this.#received + this.#framesLeft;
  }

  /** The mel power and the hops that these samples complete. Both last until the next push. */
  pushSamples(samples: Float32Array): { power: Float32Array; hops: Hop[] } {
    const power = this.#native.pushSamples(samples);
    return { power, hops: this.#hopsOf(power) };
  }

  /** The hops that any amount of mel power completes. Each must be settled before the next is asked for. */
  *push(power: Float32Array): Generator<Hop> {
    for (let at = 0; at < power.length; ) {
      const block = power.subarray(at, at + this.#framesLeft * BANDS);
      at += block.length;
      this.#native.pushPower(block);
      yield* this.#hopsOf(block);
    }
  }

  /** The frame at which a span's sound begins. The encoder may notice it up to a hop late. */
  onsetOf({ first, last, background }: Span): number {
    const from = Math.max(0, HOP_FRAMES * (first - 2));
    if (from * BANDS < this.#power.oldest) return HOP_FRAMES * first;
    const contrasts = this.#contrasts(from, HOP_FRAMES * Math.min(first + 2, last + 1), background);
    const least = Math.max(2.5, Math.max(...contrasts) / 300, 3 * Math.min(...contrasts));
    const rise = contrasts.findIndex((contrast) => contrast > least);
    return rise < 0 ? HOP_FRAMES * first : from + rise;
  }

  /** The frame after its last. The encoder holds a sound for a hop or two after it has gone. */
  offsetOf(span: Span): number {
    const [from, end] = [HOP_FRAMES * Math.max(span.first, span.last - 4), HOP_FRAMES * (span.last + 1)];
    const contrasts = this.#contrasts(from, end, span.background);
    const fall = contrasts.findLastIndex((contrast) => contrast > 2.5);
    return Math.max(this.onsetOf(span) + 1, fall < 0 ? from : end - contrasts.length + fall + 1);
  }

  /** A span as far as it is remembered, and the frame at which that begins. */
  excerpt(span: Span): MelExcerpt & { from: number; source: { outputs: Float32Array } } {
    const end = HOP_FRAMES * (span.last + 1);
    const from = Math.min(end - 1, Math.max(0, end - LONGEST, this.onsetOf(span) - LEAD));
    const outputs = this.#outputs.read(
      Math.max(span.first, Math.floor(from / HOP_FRAMES)) * OUTPUTS,
      (span.last + 1) * OUTPUTS,
    );
    return {
      from,
      power: this.#power.read(from * BANDS, end * BANDS),
      background: span.background,
      source: { outputs },
    };
  }

  dispose(): void {
    this.#native.dispose();
  }

  /** Frames so far, and those that the present block still lacks. */
  get #received(): number {
    return this.#power.received / BANDS;
  }

  get #framesLeft(): number {
    return BLOCK_FRAMES - (this.#received % BLOCK_FRAMES);
  }

  #hopsOf(power: Float32Array): Hop[] {
    this.#power.push(power);
    const count = Math.floor(this.#received / HOP_FRAMES) - this.#outputs.received / OUTPUTS;
    return this.#native.hops.slice(0, count).map((row, index) => this.#hopOf(row, index));
  }

  #hopOf({ outputs, spectrum, familiarity, scores }: HopRow, index: number): Hop {
    const known = familiarity[0];
    const kept = this.#spectra[(this.#outputs.received / OUTPUTS) % this.#spectra.length];
    kept.set(spectrum);
    this.#outputs.push(outputs);
    return {
      activity: activityOf(outputs),
      onset: logistic(outputs[LOGIT.onset]),
      programme: programmeOf(outputs),
      speech: outputs[LOGIT.speech],
      familiarity: () => known,
      settle: (taught) => {
        this.#native.taught[index] = taught;
      },
      spectrum: kept,
      scores: this.#scorer?.scoresOf(outputs, scores),
    };
  }

  /** Each frame's contrast with the background, from `from` up to `end`, as far as those frames are still held. */
  #contrasts(from: number, end: number, background: Float32Array): number[] {
    const contrasts: number[] = [];
    for (let frame = Math.max(from, this.#power.oldest / BANDS); frame < Math.min(end, this.#received); frame++)
      contrasts.push(contrastOf(this.#power.view(frame * BANDS, BANDS), background));
    return contrasts;
  }
}
