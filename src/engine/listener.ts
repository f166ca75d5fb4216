import type { Embedding, HeadSpec } from "./addon.ts";
import { rowsOf } from "./arrays.ts";
import { BANDS, BLOCK_HOPS, HOP_FRAMES, SCORE_COSINES } from "./constants.ts";
import type { StreamNetwork } from "./encoders.ts";
import { native } from "./load.ts";
import { NativeObject } from "./native-object.ts";

export const BLOCK_FRAMES: number = BLOCK_HOPS * HOP_FRAMES;

/** What the addon works out for one hop. They are views that the next push overwrites. */
export interface HopRow {
  outputs: Float32Array;
  /** Mean mel power [BANDS]. */
  spectrum: Float32Array;
  /** The cosine between the foreground embedding and its reconstruction by the room model, [1]. */
  familiarity: Float32Array;
  /** One row of scores for each head. constants.ts names the columns. */
  scores: Float32Array[];
}

/** All the arithmetic on a block of a stream, in one call that allocates nothing. See native/encoder/listener.h. */
export class NativeListener extends NativeObject<"listener"> {
  /** For each hop of the last push, how many hops up to it held a taught sound. The room model never learns those. */
  readonly taught: Int32Array = new Int32Array(BLOCK_HOPS);
  /** BLOCK_HOPS rows, of which each push fills the first, one for each hop that it completes. */
  hops: HopRow[] = [];
  readonly #power = new Float32Array(BLOCK_FRAMES * BANDS);
  #rows = new Float32Array(0);

  constructor(network: StreamNetwork, foreground: Embedding) {
    super(native().newListener(network.handle, foreground));
    this.setHeads([]);
  }

  setHeads(heads: HeadSpec[]): void {
    const width = native().listenerScore(this.handle, heads);
    const widths = heads.map(({ embedding, prototypes }) => SCORE_COSINES + prototypes.length / embedding.size);
    const outputs = widths.reduce((left, each) => left - each, width - BANDS - 1);
    this.#rows = new Float32Array(BLOCK_HOPS * width);
    this.hops = rowsOf(this.#rows, width).map((row) => {
      let at = 0;
      const next = (length: number): Float32Array => {
        at += length;
        return row.subarray(at - length, at);
      };
      return { outputs: next(outputs), spectrum: next(BANDS), familiarity: next(1), scores: widths.map(next) };
    });
  }

  /** Takes mel power [frames × BANDS], up to the end of the present block at most. */
  pushPower(power: Float32Array): void {
    native().listenerPush(this.handle, power, this.taught, this.#rows);
  }

  /** The same for samples. Returns their mel power, which lasts until the next push. */
  pushSamples(samples: Float32Array): Float32Array {
    const frames = native().listenerPush(this.handle, samples, this.taught, this.#rows, this.#power);
    return this.#power.subarray(0, frames * BANDS);
  }
}
