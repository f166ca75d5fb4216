import type { Blocks } from "../audio/file.ts";
import { LIMITS } from "../limits.ts";
import { AudioStream, MARGIN } from "./audio-stream.ts";
import { type Report, type Track, Tracker } from "./tracker.ts";

/** Cuts a stream into takes of one sound each, with some background around them. */
export class TakeCutter {
  readonly #stream = new AudioStream(LIMITS.clipSeconds + 8);
  readonly #tracker = new Tracker(() => undefined);
  readonly #starts = new Map<Track, number>();

  push(samples: Float32Array): Float32Array[] {
    const takes: Float32Array[] = [];
    for (const { hops } of this.#stream.push(samples)) {
      for (const hop of hops) {
        // The room model must not get used to the takes, or the later ones would pass for part of the TV.
        const reports = this.#tracker.step({ ...hop, settle: () => {} });
        const taken = reports.find(({ track }) => !track.programme)?.track;
        hop.settle(taken ? this.#tracker.now - taken.first + 1 : 0);
        takes.push(...this.#cut(reports));
      }
    }
    return takes;
  }

  finish(): Float32Array[] {
    return this.#cut(this.#tracker.finish());
  }

  dispose(): void {
    this.#stream.dispose();
  }

  #cut(reports: Report[]): Float32Array[] {
    return reports.flatMap(({ state, track }) => {
      const start = this.#starts.get(track) ?? this.#stream.startOf(track);
      if (state === "begun") {
        this.#starts.set(track, start);
        return [];
      }
      this.#starts.delete(track);
      const end = this.#stream.endOf(track);
      // A TV that was on already, and whatever goes on for longer than a clip may, are background.
      if ((track.programme && !track.sudden) || end - start > LIMITS.clipSeconds - 2 * MARGIN) return [];
      return this.#stream.recall(start - MARGIN, end + MARGIN);
    });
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
