import { HealthWatch } from "../board/health.ts";
import { native } from "../engine/load.ts";
import { Encoders } from "../learning/encoders.ts";
import { Pinna } from "../pinna.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { Detector } from "./detector.ts";
import { EventBus } from "./events.ts";
import { reclassify } from "./heard/corrections.ts";
import { SoundMap } from "./heard/map.ts";
import { RecentSounds } from "./heard/recent.ts";
import type { Status } from "./messages.ts";
import { Mute } from "./mute.ts";
import { saveSensitivity } from "./sensitivity.ts";
import { Recorder } from "./teaching/recorder.ts";

/** The parts of a running service, which HTTP, MQTT and hooks share. */
export class Robot {
  readonly runtime: Runtime;
  readonly ear: Pinna;
  readonly name: string;
  readonly events = new EventBus();
  /** The mute that the owner or a program has set. */
  readonly mute = new Mute(() => this.events.changed());
  readonly recent = new RecentSounds();
  readonly recorder = new Recorder(this.events);
  /** Unknown sounds are grouped with it whatever the model is, and before anything is taught. */
  readonly encoder = Encoders.open().excerpt;
  readonly map = new SoundMap(this);
  readonly detector: Detector;
  /** Whether the MQTT broker is connected. Absent without one. */
  brokerConnected?: () => boolean;
  readonly #health = new HealthWatch();

  constructor(runtime: Runtime, name: string) {
    this.runtime = runtime;
    this.ear = new Pinna(runtime);
    this.name = name;
    this.detector = new Detector(this);
  }

  /** Listens, and follows the store, until the signal aborts. */
  async run(device: string | undefined, signal: AbortSignal): Promise<void> {
    const following = this.ear.watch(() => void reclassify(this));
    try {
      await this.detector.run(device, signal);
    } finally {
      following.stop();
      this.#health.stop();
      this.recorder.stop();
    }
  }

  /** Sets the sensitivity of the sounds that have none of their own. It outlasts a restart. */
  async setSensitivity(value: number): Promise<void> {
    this.ear.sensitivity = value;
    this.events.changed();
    await saveSensitivity(this.ear);
  }

  status(): Status {
    const { microphone, ongoing, latencyMs } = this.detector;
    return {
      name: this.name,
      board: this.ear.board.name,
      simd: native().simd(),
      ...this.#health.read(),
      microphone: { state: microphone.state, message: microphone.message },
      ongoing,
      sensitivity: this.ear.sensitivity,
      mutedSeconds: this.mute.seconds,
      latencyMs,
      rssMb: process.memoryUsage.rss() / 2 ** 20,
      uptimeSeconds: process.uptime(),
      learning: this.ear.learning,
      mqtt: this.brokerConnected && (this.brokerConnected() ? "connected" : "disconnected"),
    };
  }
}
