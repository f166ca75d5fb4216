import type { Excerpt } from "../audio/clip.ts";
import type { MicrophoneStatus } from "../audio/microphone.ts";
import { type Segment, Segmenter } from "../audio/segmenter.ts";
import { MARGIN } from "../audio/takes.ts";
import { release } from "../engine/load.ts";
import type { Answer } from "./knowledge.ts";

interface Timed extends Answer {
  /** Seconds from the start of the input. */
  start: number;
  end: number;
  /** When a live sound began, by the clock, in ISO 8601. */
  time?: string;
}

export interface SoundEvent extends Timed {
  type: "sound";
  /** Present if the sound is still going on; a "sound-end" event with the same `start` follows. */
  ongoing?: true;
}

export interface SoundEndEvent extends Timed {
  type: "sound-end";
}

export type ListenEvent = SoundEvent | SoundEndEvent | MicrophoneStatus;

/**
 * An event and, for a sound, what it was judged by, which lasts until the next event.
 * `clip` gives it with some background, fit to teach from.
 */
export interface Hearing {
  event: SoundEvent | SoundEndEvent;
  excerpt?: Excerpt;
  clip?(): Float32Array;
}

/** `odds` says how the context changes the chances that the sound is a taught one. */
export type Judge = (excerpt: Excerpt, odds: number) => Answer;

/** What follows an unknown sound within this many seconds is likely more of the same, and has these odds. */
const AFTERMATH = { seconds: 1.2, afterOngoing: 3.2, odds: 0.2 };

function milliseconds(seconds: number): number {
  return Math.round(1000 * seconds) / 1000;
}

/** Turns blocks of audio into events. */
export class Listener {
  readonly #judge: Judge;
  readonly #live: boolean;
  readonly #onPower?: (power: Float32Array) => void;
  readonly #ongoing = new Map<number, SoundEvent>();
  #segmenter = new Segmenter();
  #offset = 0;
  #waryUntil = 0;

  constructor(judge: Judge, live: boolean, onPower?: (power: Float32Array) => void) {
    this.#judge = judge;
    this.#live = live;
    this.#onPower = onPower;
  }

  /** Seconds since the start of the input. */
  get now(): number {
    return this.#offset + this.#segmenter.now;
  }

  *push(samples: Float32Array): Generator<Hearing> {
    this.#segmenter.onPower = this.#onPower;
    for (const segment of this.#segmenter.push(samples)) {
      yield* this.#hear(segment);
      if (segment.excerpt) release(segment.excerpt.power, segment.excerpt.samples);
    }
  }

  /** Closes what is open. Audio that comes later starts afresh, as after a microphone was plugged in again. */
  *finish(): Generator<Hearing> {
    for (const segment of this.#segmenter.finish()) yield* this.#hear(segment);
    this.#offset = this.now;
    this.#segmenter.dispose();
    this.#segmenter = new Segmenter();
  }

  /** Counts time in which no audio came. */
  skip(seconds: number): void {
    this.#offset += seconds;
  }

  dispose(): void {
    this.#segmenter.dispose();
  }

  *#hear({ start, end, ongoing, excerpt }: Segment): Generator<Hearing> {
    const times = { start: milliseconds(this.#offset + start), end: milliseconds(this.#offset + end) };
    if (!excerpt) {
      const began = this.#ongoing.get(start);
      this.#ongoing.delete(start);
      if (began) yield { event: { ...began, type: "sound-end", end: times.end } };
      return;
    }
    const event: SoundEvent = {
      type: "sound",
      ...this.#judge(excerpt, times.start < this.#waryUntil ? AFTERMATH.odds : 1),
      ...times,
    };
    if (event.label === null && !event.ignored)
      this.#waryUntil = Math.max(this.#waryUntil, times.end + (ongoing ? AFTERMATH.afterOngoing : AFTERMATH.seconds));
    // A long sound joins the background in time, and a louder stretch of it is not another sound.
    if (event.label !== null && [...this.#ongoing.values()].some(({ label }) => label === event.label)) return;
    if (ongoing && this.#ongoing.has(start)) return;
    if (this.#live) event.time = new Date(Date.now() - 1000 * (this.#segmenter.now - start)).toISOString();
    if (ongoing) {
      this.#ongoing.set(start, { ...event });
      event.ongoing = true;
      if (event.label === null) this.#segmenter.dismiss();
    }
    yield { event, excerpt, clip: () => this.#segmenter.recall(start - MARGIN, end + MARGIN) };
  }
}
