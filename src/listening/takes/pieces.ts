import { RATE } from "../../engine/spectrum.ts";
import { LIMITS } from "../../limits.ts";
import { AudioStream, MARGIN } from "../audio-stream.ts";
import { totalOf } from "../background.ts";
import { CHANCES, HOPS, MARGINS } from "../policy.ts";
import type { Hop } from "../scores.ts";
import { type Report, type Track, Tracker } from "../tracker.ts";

/** Speech that goes on for this many hops is talk, and no take. */
const LONGEST_PHRASE = 100;
/** The activity of a sound that stands out of talk or music. */
const CLEAR = 0.95;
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
  /** Its peak power in dB, on any scale. */
  level: number;
  speech: boolean;
  /** Whether it was cut for a room in which talk or music is on. Every sound is cut both ways, until that is known. */
  busy: boolean;
}

/** Hops in which something stands out clearly, with their summed log odds of speech. */
interface Run {
  first: number;
  last: number;
  hops: number;
  speech: number;
  peak: number;
}

/** Cuts the sounds out of a stream. */
export class PieceCutter {
  /** Whether talk or music has turned out to be on. From then on, only the `busy` pieces count. */
  programme = false;
  /** The last second at which there was a sound, even one that is not cut yet. */
  lastActive = 0;
  readonly #stream = new AudioStream(LIMITS.clipSeconds + 8);
  readonly #tracker = new Tracker(() => undefined);
  readonly #open = new Map<Track, number>();
  readonly #prompted: number;
  /** Where the last piece ended, in a quiet room and in a busy one. */
  readonly #lastEnds = [Number.NEGATIVE_INFINITY, Number.NEGATIVE_INFINITY];
  #run?: Run;
  #talkHops = 0;
  /** The runs that have come and gone while one track of talk or music went on. */
  #runsOverProgramme = 0;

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
        pieces.push(...this.#cutTracks(this.#tracker.step(hop)), ...this.#cutRun(hop));
        this.#detectProgramme(hop);
      }
    }
    return pieces;
  }

  /** Over talk, what the end of the recording cuts short is too brief to be told from it. */
  finish(): Piece[] {
    const over = this.#run && this.#run.last < this.#tracker.now - 1;
    return [...this.#cutTracks(this.#tracker.finish()), ...(over ? this.#endRun() : [])];
  }

  dispose(): void {
    this.#stream.dispose();
  }

  /** A phrase or a tune may be a take, so it has to go on for long, or go on behind other sounds. */
  #detectProgramme(hop: Hop): void {
    this.#talkHops += Number(hop.programme > CHANCES.lingeringProgramme && hop.speech > 0);
    const early = this.#stream.readAt(this.#tracker.now) < this.#prompted;
    this.programme ||= early && hop.activity > CHANCES.sure && hop.speech > MARGINS.speech;
    const track = [...this.#open.keys()].find(({ programme }) => programme);
    if (!track) this.#runsOverProgramme = 0;
    else if (!track.sudden) this.programme = true;
    else if (track.last - track.first > LONGEST_PHRASE)
      this.programme ||=
        track.speech || this.#talkHops > LONGEST_PHRASE / 2 || track.first < HOPS.long || this.#runsOverProgramme > 2;
  }

  /** In a quiet room, each of the tracker's sounds is a piece. */
  #cutTracks(reports: Report[]): Piece[] {
    return reports.flatMap(({ state, track }) => {
      const start = this.#open.get(track) ?? this.#stream.startOf(track);
      if (state === "begun") {
        this.#open.set(track, start);
        return [];
      }
      this.#open.delete(track);
      return this.#piece(start, this.#stream.endOf(track), { level: track.level, speech: track.speech, busy: false });
    });
  }

  /** Over talk or music, the tracker's sounds include parts of those. A piece is then only what stands out. */
  #cutRun({ activity, speech, spectrum }: Hop): Piece[] {
    const { now } = this.#tracker;
    if (activity > (this.programme ? CLEAR : CHANCES.sure)) this.lastActive = this.#stream.readAt(now);
    if (activity <= CLEAR) return this.#run && now - this.#run.last >= HOPS.pause ? this.#endRun() : [];
    this.#run ??= { first: now, last: now, hops: 0, speech: 0, peak: 0 };
    const run = this.#run;
    [run.last, run.hops, run.speech] = [now, run.hops + 1, run.speech + speech];
    run.peak = Math.max(run.peak, totalOf(spectrum));
    return [];
  }

  #endRun(): Piece[] {
    const { first, last, hops, speech, peak } = this.#run as Run;
    this.#run = undefined;
    if (speech > 0 || hops < HOPS.sure || first < HOPS.young) return [];
    this.#runsOverProgramme++;
    const [start, end] = [this.#stream.readAt(first - 2), this.#stream.readAt(last)];
    return this.#piece(start, end, { level: 10 * Math.log10(peak), speech: false, busy: true });
  }

  #piece(start: number, end: number, kind: Pick<Piece, "level" | "speech" | "busy">): Piece[] {
    // What goes on for longer than a clip may is a change of background.
    if (end - start > LIMITS.clipSeconds - 2 * MARGIN || (this.programme && !kind.busy)) return [];
    const lastEnd = this.#lastEnds[Number(kind.busy)];
    const from = Math.max(0, (start - lastEnd <= LONGEST_SILENCE ? Math.min(start, lastEnd) : start) - MARGIN);
    this.#lastEnds[Number(kind.busy)] = end;
    return [{ ...kind, start, end, samples: this.#stream.recall(from, end + MARGIN), offset: Math.round(from * RATE) }];
  }
}
