// Turns the tracker's reports into events, with their labels, times and directions.
import { type Excerpt, excerptOf } from "../audio/clip.ts";
import type { MicrophoneStatus } from "../audio/microphone.ts";
import { logistic } from "../engine/arrays.ts";
import type { MicrophoneArray } from "../engine/microphone-array.ts";
import { type AudioStream, MARGIN } from "../listening/audio-stream.ts";
import type { Report, Track } from "../listening/tracker.ts";
import type { Sound } from "../store/manifest.ts";
import type { Bearing, Locator } from "./locator.ts";
import type { Answer } from "./model-manager.ts";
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

/** An event, and as much of its audio as the stream still holds. The functions work until the next event. */
export interface Detection {
  event: SoundEvent | SoundEndEvent;
  /** Whether it is talk or music that is not taught. */
  programme: boolean;
  /** The direction of its last half second, in degrees. For an ongoing sound, this works until its end. */
  direction(): number | undefined;
  /** Its last `seconds` so far, and the second of the input at which they end. This too works until its end. */
  newest(seconds: number): { end: number; clip(): Float32Array };
  excerpt(): Excerpt;
  /** Its samples with a margin of background on both sides, to teach from. */
  clip(): Float32Array;
}

/** The stream that the tracker's reports refer to. */
export interface Source {
  stream: AudioStream;
  /** The second of the input at which it began. */
  offset: number;
  array?: MicrophoneArray;
  live: boolean;
}

/** The seconds after its end for which the stream's hops still hold a sound. */
const RECENT_SECONDS = 2;

function milliseconds(seconds: number): number {
  return Math.round(1000 * seconds) / 1000;
}

export class Detections {
  /** The taught sounds in the recogniser's order, and their thresholds. */
  sounds: (Sound | undefined)[] = [];
  thresholds = new Thresholds(0.5, []);
  readonly #locator: Locator;
  readonly #ongoing = new Map<Track, SoundEvent>();
  readonly #bearings = new WeakMap<Track, { direction?: number; latest: Bearing }>();

  constructor(locator: Locator) {
    this.#locator = locator;
  }

  /**
   * Finds a sound's direction as soon as the tracker reports it, since a pattern's check may outlast the array's
   * buffer.
   */
  locate({ state, track }: Report, { stream, array }: Source): void {
    if (!array || state === "ended") return;
    const taught = track.named ? this.sounds[track.candidate?.sound ?? -1] : undefined;
    const { first, latest } = this.#locator.follow(array, stream.startOf(track), track.sudden, taught);
    this.#bearings.set(track, { direction: first(stream.endOf(track)), latest });
  }

  /**
   * The events for these reports. `readTo` is the second of the stream at which they were decided. A paused sound is
   * still recognised, but gives no event, except the end of one that had begun.
   */
  of(reports: Report[], source: Source, readTo: number): Detection[] {
    const isPaused = ({ named, candidate }: Track): boolean => named && !!this.sounds[candidate?.sound ?? -1]?.paused;
    return reports.flatMap((report) => {
      const silent = report.state === "ended" ? !this.#ongoing.has(report.track) : isPaused(report.track);
      return silent ? [] : this.#detect(report, source, readTo);
    });
  }

  #answerOf({ candidate, named }: Track): Answer {
    const best = this.sounds[candidate?.sound ?? -1]?.label ?? null;
    if (candidate?.ignored) return { label: null, best, confidence: 0, ignored: true };
    const confidence = candidate ? logistic(candidate.odds - this.thresholds.shiftOf(candidate.sound)) : 0;
    return { label: named ? best : null, best, confidence };
  }

  #detect({ state, track }: Report, source: Source, readTo: number): Detection {
    const { stream, offset, live } = source;
    const span = { ...track };
    const [start, end] = [stream.startOf(span), stream.endOf(span)];
    const times = { end: milliseconds(offset + end), reported: milliseconds(offset + readTo) };
    const level = Math.round(10 * track.level) / 10;
    const { direction, latest } = this.#bearings.get(track.lead ?? track) ?? {};
    const sound: SoundEvent = this.#ongoing.get(track) ?? {
      type: "sound",
      ...this.#answerOf(track),
      start: milliseconds(offset + start),
      ...times,
      level,
      ...(direction !== undefined && { direction }),
      ...(live && { time: new Date(Date.now() - 1000 * (stream.now - start)).toISOString() }),
    };
    if (state === "begun") this.#ongoing.set(track, sound);
    else this.#ongoing.delete(track);
    const events = {
      whole: sound,
      begun: { ...sound, ongoing: true },
      ended: { ...sound, type: "sound-end", ...times, level },
    } as const;
    const clip = (): Float32Array => stream.recall(Math.min(start, end) - MARGIN, end + MARGIN);
    return {
      event: events[state],
      programme: track.programme,
      direction: () => (source.array && state !== "ended" ? latest?.(stream.readAt(track.last)) : undefined),
      newest(seconds) {
        const last = stream.readAt(track.last);
        return { end: milliseconds(offset + last), clip: () => stream.recall(last - seconds, last) };
      },
      excerpt: () => (readTo - end < RECENT_SECONDS ? stream.excerpt(span) : excerptOf(clip())),
      clip,
    };
  }
}
