import { EventEmitter } from "node:events";
import { PassThrough } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { MicrophoneStatus } from "../audio/microphone.ts";
import { HealthWatch } from "../board/health.ts";
import { quantile } from "../engine/arrays.ts";
import { native, release } from "../engine/load.ts";
import { PinnaError } from "../errors.ts";
import { Encoders } from "../learning/encoders.ts";
import type { Pinna } from "../pinna.ts";
import { type Notice, type Recording, teachFromFeed } from "../runtime/guided.ts";
import type { TeachReport } from "../runtime/lessons.ts";
import { type Hearing, Listener } from "../runtime/listener.ts";
import { hearLive } from "../runtime/live.ts";
import { Memory } from "./memory.ts";
import type { HeardSound, ServiceEvent, Status } from "./messages.ts";
import { spectrumEvent } from "./spectrum.ts";
import { upkeep } from "./upkeep.ts";

const TIMED = 50;
/** Of a sound that lasts longer than this many seconds, only what was heard before its report is kept. */
const LONGEST_KEPT = 5;
/** Of a large group, only the newest are learned from. */
const MOST_LEARNED = 12;

/** The listening half of the service. It emits "event" for all that clients are told, and "spectrum" if anyone wants it. */
export class Station extends EventEmitter<{ event: [ServiceEvent]; spectrum: [ServiceEvent] }> {
  readonly ear: Pinna;
  readonly name: string;
  readonly memory = new Memory();
  /** Unknown sounds are grouped with it whatever the model is, and before anything is taught. */
  readonly encoder = Encoders.open().excerpt;
  readonly #listener: Listener;
  readonly #upkeep = upkeep();
  readonly #health = new HealthWatch();
  readonly #latencies: number[] = [];
  /** The ongoing sounds that were reported, by their start and label. */
  readonly #ongoing = new Map<string, { sound: HeardSound; direction: Hearing["direction"] }>();
  #microphone: MicrophoneStatus = { type: "microphone", state: "deaf", message: "starting" };
  #muted = { from: 0, until: Number.NEGATIVE_INFINITY };
  #feed?: PassThrough;

  constructor(ear: Pinna, name: string) {
    super();
    this.ear = ear;
    this.name = name;
    this.#listener = new Listener(ear, true, (power) => this.#show(power));
    this.setMaxListeners(0);
  }

  get microphone(): MicrophoneStatus {
    return this.#microphone;
  }

  /** Listens until the signal aborts, whatever the microphone does. */
  async run(device: string | undefined, signal: AbortSignal): Promise<void> {
    const following = this.ear.knowledge.follow(() => void this.#reconsider());
    const capturing = { device, signal, patient: true, onClipped: () => this.#feed?.write("clipped") };
    const onBlock = (block: Float32Array): void => {
      this.#feed?.write(block.slice());
      this.#upkeep(this.#listener.now);
    };
    try {
      for await (const heard of hearLive(this.#listener, capturing, onBlock)) {
        if (heard.event.type === "microphone") this.#noteMicrophone(heard.event);
        else this.#hear(heard as Hearing);
      }
    } finally {
      following.stop();
      this.#health.stop();
      this.#endFeed();
      this.#listener.dispose();
    }
  }

  /** Drops every sound that reaches into the next `seconds`; 0 ends the mute. */
  mute(seconds: number): void {
    const now = performance.now() / 1000;
    // A report comes up to 2 s after its sound began, so a mute that has just ended still counts.
    this.#muted = { from: now - 2 < this.#muted.until ? this.#muted.from : now, until: now + seconds };
  }

  status(): Status {
    const { state, message } = this.#microphone;
    return {
      name: this.name,
      board: this.ear.board.name,
      simd: native().simd(),
      ...this.#health.read(),
      microphone: { state, message },
      ongoing: [...this.#ongoing.values()].map(({ sound, direction }) => ({ ...sound, direction: direction() })),
      sensitivity: this.ear.sensitivity,
      mutedSeconds: Math.max(0, this.#muted.until - performance.now() / 1000),
      latencyMs: this.#latencies.length > 0 ? quantile(this.#latencies, 0.5) : undefined,
      rssMb: process.memoryUsage.rss() / 2 ** 20,
      uptimeSeconds: process.uptime(),
    };
  }

  /** Learns heard sounds under a label, or with null to ignore them. */
  async learn(ids: number[], label: string | null): Promise<TeachReport> {
    const held = ids.filter((id) => this.memory.has(id));
    const examples = (held.length > 0 ? held : ids).slice(-MOST_LEARNED).map((id) => this.memory.wavOf(id));
    const report = await (label === null ? this.ear.ignore(examples) : this.ear.teach(label, examples));
    for (const id of ids) this.memory.settle(id, report.taught[0].label);
    this.emit("event", { type: "changed" });
    return report;
  }

  /** Teaches from the microphone while listening goes on. */
  async *record(recording: Recording, signal: AbortSignal): AsyncGenerator<Notice> {
    if (this.#feed) throw new PinnaError("busy", "another recording is under way");
    if (this.#microphone.state === "deaf") throw new PinnaError("microphone", this.#microphone.message);
    const feed = new PassThrough({ objectMode: true, signal }).on("error", () => {});
    const { label } = recording;
    this.#feed = feed;
    try {
      yield* teachFromFeed(feed, recording, (examples) => {
        this.#endFeed();
        return label === null ? this.ear.ignore(examples) : this.ear.teach(label, examples);
      });
    } finally {
      if (this.#feed === feed) this.#endFeed();
    }
  }

  #endFeed(): void {
    this.#feed?.end();
    this.#feed = undefined;
  }

  #show(power: Float32Array): void {
    if (this.listenerCount("spectrum") > 0 && power.length > 0)
      this.emit("spectrum", spectrumEvent(power, this.#listener.now));
  }

  #noteMicrophone(status: MicrophoneStatus): void {
    if (status.state !== "gap") this.#microphone = status;
    if (status.state === "deaf") this.#endFeed();
    this.emit("event", status);
  }

  #isMuted({ start, end }: Hearing["event"]): boolean {
    const began = performance.now() / 1000 - this.#listener.now;
    return began + end >= this.#muted.from && began + start <= this.#muted.until;
  }

  #hear(hearing: Hearing): void {
    const { event } = hearing;
    const key = JSON.stringify([event.start, event.label]);
    if (event.type === "sound-end") {
      const id = this.#ongoing.get(key)?.sound.id;
      if (id === undefined) return;
      this.#ongoing.delete(key);
      // It was reported before all of it had been heard.
      if (event.end - event.start < LONGEST_KEPT) this.memory.complete(id, event.end, this.#wavOf(hearing));
      if (hearing.programme) this.memory.dismiss(id);
      this.emit("event", event);
    } else if (!this.#isMuted(event)) {
      if (event.best !== null) this.#latencies.splice(0, this.#latencies.push(this.#listener.blockMs) - TIMED);
      const unknown = event.label === null && !event.ignored && !hearing.programme;
      const sound = this.memory.add(event, this.#wavOf(hearing), unknown ? this.#embed(hearing) : undefined);
      if (event.ongoing) this.#ongoing.set(key, { sound, direction: hearing.direction });
      this.emit("event", sound);
    }
  }

  #wavOf({ clip }: Hearing): Buffer {
    const samples = clip();
    const wav = native().encodeWav(samples);
    release(samples);
    return wav;
  }

  #embed(hearing: Hearing): Float32Array {
    const excerpt = hearing.excerpt();
    const { embedding } = this.encoder.encode(excerpt);
    release(excerpt.power, excerpt.samples);
    return embedding;
  }

  /** After teaching, some of the unknown sounds are known. */
  async #reconsider(): Promise<void> {
    this.emit("event", { type: "changed" });
    let settled = false;
    for (const { sound } of this.memory.unknown()) {
      await setImmediate();
      if (!this.memory.has(sound.id)) continue;
      const answer = await this.ear.classify(this.memory.wavOf(sound.id)).catch(() => undefined);
      if (!answer || (answer.label === null && !answer.ignored)) continue;
      this.memory.settle(sound.id, answer.label);
      settled = true;
    }
    if (settled) this.emit("event", { type: "changed" });
  }
}
