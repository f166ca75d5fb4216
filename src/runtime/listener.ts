import type { Excerpt } from "../audio/clip.ts";
import type { MicrophoneStatus } from "../audio/microphone.ts";
import { logistic } from "../engine/arrays.ts";
import { release } from "../engine/load.ts";
import type { MicrophoneArray } from "../engine/microphone-array.ts";
import { AudioStream, MARGIN } from "../listening/audio-stream.ts";
import type { Candidate, Span } from "../listening/scores.ts";
import { type Report, type Track, Tracker } from "../listening/tracker.ts";
import { PatternFollower } from "../patterns/follower.ts";
import { LONGEST_CHECK } from "../patterns/watch.ts";
import { candidateOf } from "../recognisers/recogniser.ts";
import type { Sound } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import type { Answer, Knowledge, Learned } from "./knowledge.ts";
import { Locator } from "./locator.ts";
import { Thresholds } from "./thresholds.ts";

interface Timed extends Answer {
  /** Seconds from the start of the input. */
  start: number;
  end: number;
  /** The point of the input, in seconds, up to which audio had been read when this was decided. */
  reported: number;
  /** How far the sound stood above its background, in dB. */
  level: number;
  /** Degrees anticlockwise from the robot's +x axis. Absent without an array, or if it cannot be told. */
  direction?: number;
  /** When a live sound began, by the clock, in ISO 8601. */
  time?: string;
}

export interface SoundEvent extends Timed {
  type: "sound";
  /** Present if the sound is still going on; a "sound-end" event with the same `start` and `label` follows. */
  ongoing?: true;
}

export interface SoundEndEvent extends Timed {
  type: "sound-end";
}

export type ListenEvent = SoundEvent | SoundEndEvent | MicrophoneStatus;

/** An event, and its sound as far as that is remembered. The functions work until the next event. */
export interface Hearing {
  event: SoundEvent | SoundEndEvent;
  /** Whether it is talk or music that is not taught. */
  programme: boolean;
  /** Where its newest part comes from. For an ongoing sound, this works until its end. */
  direction(): number | undefined;
  excerpt(): Excerpt;
  /** With some background, fit to teach from. */
  clip(): Float32Array;
}

/** What is taught, and how readily it is named. Both may change at any time. */
interface Ear {
  knowledge: Knowledge;
  store: Store;
  sensitivity: number;
}

/** Seconds of audio that a clip can reach back. */
const MEMORY = LONGEST_CHECK + 1.5;

function milliseconds(seconds: number): number {
  return Math.round(1000 * seconds) / 1000;
}

/** Turns blocks of audio into events. */
export class Listener {
  readonly #ear: Ear;
  readonly #live: boolean;
  readonly #onPower?: (power: Float32Array) => void;
  readonly #ongoing = new Map<Track, SoundEvent>();
  readonly #locator: Locator;
  #stream?: AudioStream;
  #tracker = new Tracker((span) => this.#examine(span));
  #follower?: PatternFollower;
  #learned: Learned = { labels: [] };
  /** The sounds in the order of the recogniser's, and what their thresholds were worked out from. */
  #sounds: (Sound | undefined)[] = [];
  #thresholds = new Thresholds(0.5, []);
  #tuned?: { sounds: Sound[]; sensitivity: number };
  #offset = 0;
  /** The milliseconds that the last block of audio took, from samples to events. */
  blockMs = 0;
  /** The microphones that the audio is taken from. Its clock must start with the audio, and again after `finish`. */
  array?: MicrophoneArray;

  constructor(ear: Ear, live: boolean, onPower?: (power: Float32Array) => void) {
    this.#ear = ear;
    this.#live = live;
    this.#locator = new Locator(ear.store);
    this.#onPower = onPower;
  }

  /** Seconds since the start of the input. */
  get now(): number {
    return this.#offset + (this.#stream?.now ?? 0);
  }

  *push(samples: Float32Array): Generator<Hearing> {
    this.#stream ??= new AudioStream(MEMORY, this.#ear.knowledge.encoderPath);
    const stream = this.#stream;
    stream.onPower = this.#onPower;
    let started = performance.now();
    for (const block of stream.blocksOf(samples)) {
      const earlier = this.#catchUp(stream);
      // All are decided before any is handed on, as the model may change while the reader is at work.
      const heard = stream.push(block).flatMap((hop) => {
        hop.scores = this.#thresholds.shiftedScores(hop.scores);
        const reports = this.#followerOf(stream).step(this.#tracker.step(hop), this.#tracker.now, hop.programme);
        return this.#hearAll(stream, reports, stream.readAt(this.#tracker.now));
      });
      this.blockMs = performance.now() - started;
      yield* earlier;
      yield* heard;
      started = performance.now();
    }
  }

  /** Closes what is open. Audio that comes later starts afresh, as after a microphone was plugged in again. */
  *finish(): Generator<Hearing> {
    const stream = this.#stream;
    if (!stream) return;
    yield* this.#catchUp(stream);
    yield* this.#hearAll(stream, this.#followerOf(stream).finish(this.#tracker.finish()), stream.now);
    this.#offset = this.now;
    this.dispose();
    this.#tracker = new Tracker((span) => this.#examine(span));
  }

  /** Counts time in which no audio came. */
  skip(seconds: number): void {
    this.#offset += seconds;
  }

  dispose(): void {
    this.#stream?.dispose();
    this.#stream = this.#follower = this.#tuned = undefined;
    this.#learned = { labels: [] };
  }

  #followerOf(stream: AudioStream): PatternFollower {
    this.#follower ??= new PatternFollower(stream);
    return this.#follower;
  }

  /** Adopts what has been taught or set since the last block. Gives the events that the old model still held back. */
  #catchUp(stream: AudioStream): Hearing[] {
    const { knowledge, sensitivity } = this.#ear;
    const [before, { learned, sounds }, follower] = [this.#learned, knowledge, this.#followerOf(stream)];
    const retaught = learned.recogniser !== before.recogniser;
    const held = retaught ? this.#hearAll(stream, follower.finish(), stream.readAt(this.#tracker.now)) : [];
    this.#learned = learned;
    if (retaught) {
      stream.setScorer(learned.recogniser?.scorer?.());
      follower.checks = learned.recogniser?.checks;
      this.#tracker.renumber((sound) => learned.labels.indexOf(before.labels[sound]));
    }
    if (sounds !== this.#tuned?.sounds || sensitivity !== this.#tuned.sensitivity) {
      const byLabel = new Map(sounds.map((sound) => [sound.label, sound]));
      this.#tuned = { sounds, sensitivity };
      this.#sounds = learned.labels.map((label) => byLabel.get(label));
      this.#thresholds = follower.thresholds = new Thresholds(
        sensitivity,
        this.#sounds.map((sound) => sound?.sensitivity),
      );
      this.#tracker.threshold = this.#thresholds.general;
    }
    return held;
  }

  #examine(span: Span): Candidate | undefined {
    const { recogniser } = this.#learned;
    if (!recogniser || !this.#stream) return undefined;
    const excerpt = this.#stream.excerpt(span);
    const verdict = recogniser.recognise(excerpt);
    release(excerpt.power, excerpt.samples);
    return this.#thresholds.shifted(candidateOf(verdict));
  }

  #answerOf({ candidate, named }: Track): Answer {
    const best = this.#learned.labels[candidate?.sound ?? -1] ?? null;
    if (candidate?.ignored) return { label: null, best, confidence: 0, ignored: true };
    const confidence = candidate ? logistic(candidate.odds - this.#thresholds.shiftOf(candidate.sound)) : 0;
    return { label: named ? best : null, best, confidence };
  }

  /** A paused sound still wins its occurrences, and then gives no event. One that had begun still ends. */
  #hearAll(stream: AudioStream, reports: Report[], readTo: number): Hearing[] {
    const isPaused = ({ named, candidate }: Track): boolean => named && !!this.#sounds[candidate?.sound ?? -1]?.paused;
    return reports.flatMap((report) => {
      const silent = report.state === "ended" ? !this.#ongoing.has(report.track) : isPaused(report.track);
      return silent ? [] : this.#hear(stream, report, readTo);
    });
  }

  #hear(stream: AudioStream, { state, track }: Report, readTo: number): Hearing {
    const [span, offset] = [{ ...track }, this.#offset];
    const [start, end] = [stream.startOf(span), stream.endOf(span)];
    const times = { end: milliseconds(offset + end), reported: milliseconds(offset + readTo) };
    const level = Math.round(10 * track.level) / 10;
    const answer = this.#answerOf(track);
    const taught = this.#ear.knowledge.sounds.find(({ label }) => label === answer.label);
    const array = state === "ended" ? undefined : this.array;
    const bearing = array && this.#locator.follow(array, start, track.sudden, taught);
    const direction = bearing?.first(end);
    const sound: SoundEvent = this.#ongoing.get(track) ?? {
      type: "sound",
      ...answer,
      start: milliseconds(offset + start),
      ...times,
      level,
      ...(direction !== undefined && { direction }),
      ...(this.#live && { time: new Date(Date.now() - 1000 * (stream.now - start)).toISOString() }),
    };
    if (state === "begun") this.#ongoing.set(track, sound);
    else this.#ongoing.delete(track);
    const events = {
      whole: sound,
      begun: { ...sound, ongoing: true },
      ended: { ...sound, type: "sound-end", ...times, level },
    } as const;
    return {
      event: events[state],
      programme: track.programme,
      direction: () => this.array && bearing?.latest(stream.readAt(track.last)),
      excerpt: () => stream.excerpt(span),
      clip: () => stream.recall(Math.min(start, end) - MARGIN, end + MARGIN),
    };
  }
}
