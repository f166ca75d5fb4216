import { LIMITS } from "../limits.ts";
import type { Blocks } from "./file.ts";
import { type Segment, Segmenter } from "./segmenter.ts";

/** Seconds of background kept on each side of a take, from which teaching learns what to mask. */
export const MARGIN = 0.45;

/** Cuts a stream into takes of one sound each, with some background around them. */
export class TakeCutter {
  readonly #segmenter = new Segmenter(LIMITS.clipSeconds + 4);

  push(samples: Float32Array): Float32Array[] {
    return this.#cut(this.#segmenter.push(samples));
  }

  finish(): Float32Array[] {
    return this.#cut(this.#segmenter.finish());
  }

  dispose(): void {
    this.#segmenter.dispose();
  }

  #cut(segments: Iterable<Segment>): Float32Array[] {
    const takes: Float32Array[] = [];
    for (const { start, end, ongoing } of segments) {
      // What goes on for longer than a clip may is a change of background.
      if (ongoing || end - start > LIMITS.clipSeconds - 2 * MARGIN) continue;
      takes.push(this.#segmenter.recall(start - MARGIN, end + MARGIN));
    }
    return takes;
  }
}

export function countTakes(samples: Float32Array): number {
  const cutter = new TakeCutter();
  const count = cutter.push(samples).length + cutter.finish().length;
  cutter.dispose();
  return count;
}

export async function* cutTakes(blocks: Blocks): AsyncGenerator<Float32Array> {
  const cutter = new TakeCutter();
  try {
    for await (const block of blocks) yield* cutter.push(block);
    yield* cutter.finish();
  } finally {
    cutter.dispose();
  }
}
