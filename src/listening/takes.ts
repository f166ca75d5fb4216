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
  speech: boolean;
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
    for (const { hops } of this.#stream.push(samples)) {
      for (const hop of hops) {
        const reports = this.#tracker.step({ ...hop, settle: () => {} });
        // The room model must not get used to the takes, or the later ones would pass for part of the TV.
        const taken = reports.find(({ track }) => !track.programme && !track.speech)?.track;
        hop.settle(taken ? this.#tracker.now - taken.first + 1 : 0);
        this.#talkHops = hop.programme > CHANCES.lingeringProgramme ? this.#talkHops + Number(hop.speech > 0) : 0;
        const early = this.#stream.readAt(this.#tracker.now) < this.#prompted;
        this.programme ||= early && hop.activity > CHANCES.sure && hop.speech > MARGINS.speech;
        takes.push(...this.#cut(reports));
      }
    }
    return takes;
  }

  finish(): Take[] {
    return this.#cut(this.#tracker.finish());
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
      const [end, speech] = [this.#stream.endOf(track), track.speech || track.programme];
      // What goes on for longer than a clip may is a change of background.
      if ((speech && this.programme) || end - start > LIMITS.clipSeconds - 2 * MARGIN) return [];
      return { samples: this.#stream.recall(start - MARGIN, end + MARGIN), speech };
    });
  }
}

export function countTakes(samples: Float32Array): number {
  const cutter = new TakeCutter();
  const count = cutter.push(samples).length + cutter.finish().length;
  cutter.dispose();
  return count;
}

/** Spoken takes wait for the end of the recording, which may yet show that they were part of a talk. */
export async function* cutTakes(blocks: Blocks): AsyncGenerator<Float32Array> {
  const cutter = new TakeCutter();
  const spoken: Float32Array[] = [];
  function* sorted(takes: Take[]): Generator<Float32Array> {
    for (const { samples, speech } of takes) {
      if (speech) spoken.push(samples);
      else yield samples;
    }
    if (cutter.programme) spoken.length = 0;
    if (spoken.length > MOST_WAITING) yield* spoken.splice(0, 1);
  }
  try {
    for await (const block of blocks) yield* sorted(cutter.push(block));
    yield* sorted(cutter.finish());
    yield* spoken;
  } finally {
    cutter.dispose();
  }
}
