import { RATE } from "../../engine/spectrum.ts";
import { LIMITS } from "../../limits.ts";
import { AudioStream, MARGIN } from "../audio-stream.ts";
import { CHANCES, HOPS, MARGINS } from "../policy.ts";
import { type Report, type Track, Tracker } from "../tracker.ts";

/** Speech that goes on for this many hops is talk, and no take. */
const LONGEST_PHRASE = 100;
/** The longest silence within one take, in seconds, with some slack. */
export const LONGEST_SILENCE = 2.3;

/** One sound without a pause. Times are seconds of the stream. */
export interface Piece {
  start: number;
  end: number;
  /** With some background around it, and reaching back to the piece before if that may be of the same take. */
  samples: Float32Array;
  /** The place of its first sample in the stream. */
  offset: number;
  /** dB above its background. */
  level: number;
  speech: boolean;
  /** Whether it would be part of the TV, if that is on: it is speech or music, or was there from the start. */
  suspect: boolean;
}

/** Cuts the sounds out of a stream. */
export class PieceCutter {
  /** Whether talk or music has turned out to be on. From then on, neither they nor any speech are a take. */
  programme = false;
  readonly #stream = new AudioStream(LIMITS.clipSeconds + 8);
  readonly #tracker = new Tracker(() => undefined);
  readonly #open = new Map<Track, number>();
  readonly #prompted: number;
  #talkHops = 0;
  #lastEnd = Number.NEGATIVE_INFINITY;
  /** The last second at which there was a sound, even one that is not cut yet. */
  lastActive = 0;

  /** `prompted` is the second at which the person is asked for the first take. Speech before that is someone else's. */
  constructor(prompted = 0) {
    this.#prompted = prompted;
  }

  get now(): number {
    return this.#stream.now;
  }

  push(samples: Float32Array): Piece[] {
    const pieces: Piece[] = [];
    for (const block of this.#stream.blocksOf(samples)) {
      for (const hop of this.#stream.push(block)) {
        const reports = this.#tracker.step({ ...hop, settle: () => {} });
        // The room model must not get used to the takes, or the later ones would pass for part of the TV.
        const taken = reports.find(({ track }) => !track.programme && !track.speech)?.track;
        hop.settle(taken ? this.#tracker.now - taken.first + 1 : 0);
        this.#talkHops += Number(hop.programme > CHANCES.lingeringProgramme && hop.speech > 0);
        const early = this.#stream.readAt(this.#tracker.now) < this.#prompted;
        this.programme ||= early && hop.activity > CHANCES.sure && hop.speech > MARGINS.speech;
        if (hop.activity > CHANCES.sure) this.lastActive = this.#stream.readAt(this.#tracker.now);
        pieces.push(...this.#cut(reports));
      }
    }
    return pieces;
  }

  finish(): Piece[] {
    // Over talk, what the end of the recording cuts short is too brief to be told from it.
    const reports = this.#tracker.finish().filter(({ track }) => !this.programme || track.last < this.#tracker.now - 1);
    return this.#cut(reports);
  }

  dispose(): void {
    this.#stream.dispose();
  }

  #cut(reports: Report[]): Piece[] {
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
      const from = Math.max(
        0,
        (start - this.#lastEnd <= LONGEST_SILENCE ? Math.min(start, this.#lastEnd) : start) - MARGIN,
      );
      this.#lastEnd = end;
      const [samples, offset] = [this.#stream.recall(from, end + MARGIN), Math.round(from * RATE)];
      return { start, end, samples, offset, level: track.level, speech: track.speech, suspect };
    });
  }
}
