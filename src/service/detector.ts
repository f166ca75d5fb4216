import type { MicrophoneStatus } from "../audio/microphone.ts";
import { quantile } from "../engine/arrays.ts";
import { encodeWav } from "../engine/codecs.ts";
import { release } from "../engine/load.ts";
import type { Encoders } from "../learning/encoders.ts";
import type { Detection, SoundEndEvent, SoundEvent } from "../runtime/detections.ts";
import { Listener } from "../runtime/listener.ts";
import { hearLive } from "../runtime/live.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { EventBus } from "./events.ts";
import { heapTrimmer } from "./heap-trimmer.ts";
import type { History } from "./heard/history.ts";
import { isUnknown, type RecentSounds } from "./heard/recent.ts";
import type { HeardSound } from "./messages.ts";
import { type Mute, monotonicSeconds } from "./mute.ts";
import { spectrumEvent } from "./spectrum.ts";
import type { Recorder } from "./teaching/recorder.ts";

/** The latency is the median of this many recognitions. */
const TIMED = 50;
/** Of a sound that lasts longer than this many seconds, only what was heard before its report is kept. */
const LONGEST_KEPT = 5;
/** A taught sound that began during a mute is reported once it has gone on for this many seconds after it. */
const OUTLASTING = 2;

interface Parts {
  runtime: Runtime;
  encoder: Encoders["excerpt"];
  events: EventBus;
  history: History;
  mute: Mute;
  recent: RecentSounds;
  recorder: Recorder;
}

interface OngoingSound {
  sound: HeardSound;
  direction: Detection["direction"];
  /** Whether it is a take of the sound that is being taught. */
  take: boolean;
}

function wavOf({ clip }: Detection): Buffer {
  const samples = clip();
  const wav = encodeWav(samples);
  release(samples);
  return wav;
}

/** The same for a sound's event and for its end. */
export function keyOf({ start, label }: Pick<HeardSound, "start" | "label">): string {
  return JSON.stringify([start, label]);
}

/** Runs the microphone through the listener, notes each sound among the recent ones, and publishes its events. */
export class Detector {
  readonly #parts: Parts;
  readonly #listener: Listener;
  readonly #trimHeap = heapTrimmer();
  readonly #latencies: number[] = [];
  /** The ongoing sounds that were reported, by their start and label. */
  readonly #ongoing = new Map<string, OngoingSound>();
  /** The ongoing taught sounds that began during a mute, in the same way. */
  readonly #muted = new Map<string, Detection>();
  #microphone: MicrophoneStatus = { type: "microphone", state: "deaf", message: "starting" };

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#listener = new Listener(parts.runtime, true, (power) => this.#publishSpectrum(power));
  }

  get microphone(): MicrophoneStatus {
    return this.#microphone;
  }

  /** The sounds that are on now, as they were reported, each with the direction of its last half second. */
  get ongoing(): HeardSound[] {
    return [...this.#ongoing.values()].map(({ sound, direction }) => ({ ...sound, direction: direction() }));
  }

  /** The ongoing sounds that the history will count when they end, with their present labels. */
  get counted(): HeardSound[] {
    return [...this.#ongoing.values()].flatMap(({ sound, take }) => (take ? [] : this.#present(sound)));
  }

  get latencyMs(): number | undefined {
    return this.#latencies.length > 0 ? quantile(this.#latencies, 0.5) : undefined;
  }

  /** Listens until the signal aborts, whatever the microphone does. */
  async run(device: string | undefined, signal: AbortSignal): Promise<void> {
    const { recorder, events } = this.#parts;
    const capturing = { device, signal, patient: true, onClipped: () => recorder.push("clipped") };
    const onBlock = (block: Float32Array): void => {
      recorder.push(block);
      this.#reportOutlasting();
      this.#trimHeap(this.#listener.now);
    };
    try {
      for await (const heard of hearLive(this.#listener, capturing, onBlock)) {
        const { event } = heard;
        if (event.type === "sound") this.#begin(heard as Detection, event);
        else if (event.type === "sound-end") this.#end(heard as Detection, event);
        else {
          if (event.state !== "gap") this.#microphone = event;
          events.emit("event", event);
        }
      }
    } finally {
      this.#listener.dispose();
    }
  }

  #publishSpectrum(power: Float32Array): void {
    const { events } = this.#parts;
    if (events.listenerCount("spectrum") > 0 && power.length > 0)
      events.emit("spectrum", spectrumEvent(power, this.#listener.now));
  }

  /** A second of the input in `monotonicSeconds`. */
  #onClock(second: number): number {
    return monotonicSeconds() - this.#listener.now + second;
  }

  /** An alarm must not be lost because it began while the robot spoke. Only its part after the mute is reported. */
  #reportOutlasting(): void {
    for (const [key, detection] of this.#muted) {
      const { end, clip } = detection.newest(OUTLASTING);
      const start = Math.round(1000 * (end - OUTLASTING)) / 1000;
      if (start < detection.event.end || this.#parts.mute.overlaps(this.#onClock(start), monotonicSeconds())) continue;
      this.#muted.delete(key);
      const time = new Date(Date.now() - 1000 * (this.#listener.now - start)).toISOString();
      this.#begin({ ...detection, clip }, { ...detection.event, type: "sound", start, end, reported: end, time }, key);
    }
  }

  #begin(detection: Detection, event: SoundEvent, key = keyOf(event)): void {
    const { mute, recent, recorder, history, events } = this.#parts;
    const [start, end] = [this.#onClock(event.start), this.#onClock(event.end)];
    if (mute.overlaps(start, end)) {
      if (event.ongoing && event.label !== null) this.#muted.set(key, detection);
      return;
    }
    if (event.best !== null) this.#latencies.splice(0, this.#latencies.push(this.#listener.blockMs) - TIMED);
    // A take is kept out of the lists and groups, from which it could be taught a second time.
    const take = event.label === null && recorder.active.overlaps(start, end);
    const groupable = isUnknown(event) && !detection.programme && !take;
    const sound = recent.add(event, wavOf(detection), groupable ? this.#embed(detection) : undefined, !take);
    if (event.ongoing) this.#ongoing.set(key, { sound, direction: detection.direction, take });
    else if (!take) history.add(sound);
    events.emit("event", sound);
  }

  #end(detection: Detection, event: SoundEndEvent): void {
    const { recent, history, events } = this.#parts;
    const ongoing = this.#ongoing.get(keyOf(event));
    this.#muted.delete(keyOf(event));
    if (!ongoing) return;
    const { sound, take } = ongoing;
    this.#ongoing.delete(keyOf(event));
    // It was reported before all of it had been heard.
    const keptWhole = sound.start === event.start && event.end - event.start < LONGEST_KEPT;
    recent.complete(sound.id, event.end, keptWhole ? wavOf(detection) : undefined);
    if (detection.programme) recent.ungroup(sound.id);
    if (!take) history.add({ ...this.#present(sound), end: event.end });
    events.emit("event", { ...event, start: sound.start, time: sound.time });
  }

  #present(sound: HeardSound): HeardSound {
    return this.#parts.recent.get(sound.id) ?? sound;
  }

  #embed(detection: Detection): Float32Array {
    const excerpt = detection.excerpt();
    const { embedding } = this.#parts.encoder.encode(excerpt);
    release(excerpt.power, excerpt.samples);
    return embedding;
  }
}
