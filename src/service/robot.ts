import { excerptOf, readClip } from "../audio/clip.ts";
import { HealthWatch } from "../board/health.ts";
import { release } from "../engine/load.ts";
import { simd } from "../engine/system.ts";
import { messageOf } from "../errors.ts";
import { Encoders } from "../learning/encoders.ts";
import { Pinna } from "../pinna.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Detector } from "./detector.ts";
import { EventBus } from "./events.ts";
import { Archive } from "./heard/archive.ts";
import { Corrections, type Labelled } from "./heard/corrections.ts";
import { History } from "./heard/history.ts";
import { SoundMap } from "./heard/map.ts";
import { RecentSounds } from "./heard/recent.ts";
import type { Status, Timeline } from "./messages.ts";
import { Mute } from "./mute.ts";
import { saveSensitivity } from "./sensitivity.ts";
import { Recorder } from "./teaching/recorder.ts";
import { TeachingSessions } from "./teaching/sessions.ts";

/** How often a history that is kept is written, besides when the service stops. */
const SAVE_MS = 30 * 60_000;

/** The parts of a running service, which HTTP, MQTT and hooks share. */
export class Robot {
  readonly runtime: Runtime;
  readonly ear: Pinna;
  readonly name: string;
  readonly events = new EventBus();
  readonly mute = new Mute(() => this.events.changed("status"));
  readonly recent = new RecentSounds();
  readonly history = new History();
  readonly recorder = new Recorder(this.events, this.mute.playback);
  /** Unknown sounds are grouped with it whatever the model is, and before anything is taught. */
  readonly encoder = Encoders.open().excerpt;
  readonly corrections: Corrections;
  readonly detector: Detector;
  readonly map: SoundMap;
  readonly teaching: TeachingSessions;
  /** Whether the MQTT broker is connected. Absent without one. */
  brokerConnected?: () => boolean;
  /** The SHA-256 of the HTTPS certificate. Absent without one. */
  fingerprint?: string;
  readonly #health = new HealthWatch();
  readonly #keepHistory: boolean;

  constructor(runtime: Runtime, name: string, keepHistory: boolean) {
    this.runtime = runtime;
    this.ear = new Pinna(runtime);
    this.name = name;
    this.#keepHistory = keepHistory;
    this.corrections = new Corrections(this);
    this.detector = new Detector(this);
    this.map = new SoundMap(this);
    this.teaching = new TeachingSessions(this.ear, runtime.store, this.events);
  }

  /** A recording's embedding by `encoder`. */
  readonly embed = async (wav: Buffer): Promise<Float32Array> => {
    const excerpt = excerptOf(await readClip(wav));
    const { embedding } = this.encoder.encode(excerpt);
    release(excerpt.samples, excerpt.power);
    return embedding;
  };

  /** Listens, and follows the store, until the signal aborts. */
  async run(device: string | undefined, signal: AbortSignal): Promise<void> {
    const { ear, corrections, history, recent, embed, runtime } = this;
    const archive = new Archive(ear.folder, { history, recent, embed, warn: runtime.warn });
    const save = (): unknown => this.#keepHistory && archive.save(corrections.sounds);
    if (!this.#keepHistory) archive.clear();
    const follow = (before?: Labelled[]): unknown =>
      corrections.follow(before).catch((error) => runtime.warn(messageOf(error)));
    follow(this.#keepHistory ? await archive.load() : []);
    const [watcher, saving] = [ear.watch(() => follow()), setInterval(save, SAVE_MS)];
    try {
      await this.detector.run(device, signal);
    } finally {
      watcher.stop();
      corrections.stop();
      clearInterval(saving);
      this.#health.stop();
      this.recorder.stop();
      await save();
    }
  }

  /** Sets the sensitivity of the sounds that have none of their own. It outlasts a restart. */
  async setSensitivity(value: number): Promise<void> {
    this.ear.sensitivity = value;
    this.events.changed("status");
    await saveSensitivity(this.ear);
  }

  timeline(): Timeline {
    return { ...this.history.timeline(this.detector.counted), kept: this.#keepHistory };
  }

  status(): Status {
    const { microphone, ongoing, latencyMs } = this.detector;
    return {
      name: this.name,
      board: this.ear.board.name,
      simd: simd(),
      ...this.#health.read(),
      microphone: { state: microphone.state, message: microphone.message },
      ongoing,
      sensitivity: this.ear.sensitivity,
      mutedSeconds: this.mute.seconds,
      muteHeld: this.mute.held,
      latencyMs,
      rssMb: process.memoryUsage.rss() / 2 ** 20,
      uptimeSeconds: process.uptime(),
      learning: this.ear.learning,
      mqtt: this.brokerConnected && (this.brokerConnected() ? "connected" : "disconnected"),
      fingerprint: this.fingerprint,
    };
  }
}
