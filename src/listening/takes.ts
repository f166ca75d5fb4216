import type { Blocks } from "../audio/file.ts";
import { LIMITS } from "../limits.ts";
import { AudioStream, MARGIN } from "./audio-stream.ts";
import { CHANCES, HOPS, MARGINS } from "./policy.ts";
import { type Report, type Track, Tracker } from "./tracker.ts";

/** Speech that goes on for this many hops is talk, and no take. */
const LONGEST_PHRASE = 100;
const MOST_WAITING = 20;

interface Take {
  samples: Float32Array;
  /** The second of the stream at which its sound began. */
  start: number;
  /** Whether it would be part of the TV, if that is on: it is speech or music, or was there from the start. */
  suspect: boolean;
}

/** Cuts a stream into takes of one sound each, with some background around them. */
export class TakeCutter {
  /** Whether talk or music has turned out to be on. From then on, neither they nor any speech are a take. */
  programme = false;
  readonly #stream = new AudioStream(LIMITS.clipSeconds + 8);
  readonly #tracker = new Tracker(() => undefined);
  readonly #open = new Map<Track, number>();
  readonly #prompted: number;
  #talkHops = 0;

  /** `prompted` is the second at which the person is asked for the first take. Speech before that is someone else's. */
  constructor(prompted = 0) {
    this.#prompted = prompted;
  }

  push(samples: Float32Array): Take[] {
    const takes: Take[] = [];
    for (const block of this.#stream.blocksOf(samples)) {
      const hops = this.#stream.push(block);
      for (const hop of hops) {
        const reports = this.#tracker.step({ ...hop, settle: () => {} });
        // The room model must not get used to the takes, or the later ones would pass for part of the TV.
        const taken = reports.find(({ track }) => !track.programme && !track.speech)?.track;
        hop.settle(taken ? this.#tracker.now - taken.first + 1 : 0);
        this.#talkHops += Number(hop.programme > CHANCES.lingeringProgramme && hop.speech > 0);
        const early = this.#stream.readAt(this.#tracker.now) < this.#prompted;
        this.programme ||= early && hop.activity > CHANCES.sure && hop.speech > MARGINS.speech;
        takes.push(...this.#cut(reports));
      }
    }
    return takes;
  }

  finish(): Take[] {
    // Over talk, what the end of the recording cuts short is too brief to be told from it.
    const reports = this.#tracker.finish().filter(({ track }) => !this.programme || track.last < this.#tracker.now - 1);
    return this.#cut(reports);
  }

  dispose(): void {
    this.#stream.dispose();
  }

  #cut(reports: Report[]): Take[] {
    for (const { programme, speech, sudden, first, last } of this.#open.keys()) {
      const long = last - first > LONGEST_PHRASE;
      this.programme ||=
        programme && (!sudden || (long && (speech || this.#talkHops > LONGEST_PHRASE / 2 || first < HOPS.young)));
    }
    return reports.flatMap(({ state, track }) => {
      const start = this.#open.get(track) ?? this.#stream.startOf(track);
      if (state === "begun") {
        this.#open.set(track, start);
        return [];
      }
      this.#open.delete(track);
      const [end, suspect] = [this.#stream.endOf(track), track.speech || track.programme || track.first < HOPS.young];
      // What goes on for longer than a clip may is a change of background.
      if ((suspect && this.programme) || end - start > LIMITS.clipSeconds - 2 * MARGIN) return [];
      return { samples: this.#stream.recall(start - MARGIN, end + MARGIN), start, suspect };
    });
  }
}

export function countTakes(samples: Float32Array): number {
  const cutter = new TakeCutter();
  const count = cutter.push(samples).length + cutter.finish().length;
  cutter.dispose();
  return count;
}

/** A suspect take, and those after it, wait a while: the recording may yet show that the TV was on. */
export async function* cutTakes(blocks: Blocks): AsyncGenerator<Float32Array> {
  const cutter = new TakeCutter();
  const waiting: Take[] = [];
  function* cleared(mostWaiting: number): Generator<Float32Array> {
    while (waiting.length > 0 && (cutter.programme || !waiting[0].suspect || waiting.length > mostWaiting)) {
      const [{ samples, suspect }] = waiting.splice(0, 1);
      if (!(suspect && cutter.programme)) yield samples;
    }
  }
  try {
    for await (const block of blocks) {
      waiting.push(...cutter.push(block));
      yield* cleared(MOST_WAITING);
    }
    waiting.push(...cutter.finish());
    yield* cleared(0);
  } finally {
    cutter.dispose();
  }
}
