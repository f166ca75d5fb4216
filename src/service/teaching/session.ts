import { randomUUID } from "node:crypto";
import { isSilent } from "../../audio/clip.ts";
import type { AudioInput } from "../../audio/input.ts";
import { encodeWav } from "../../engine/codecs.ts";
import { release } from "../../engine/load.ts";
import { RATE } from "../../engine/spectrum.ts";
import { PinnaError } from "../../errors.ts";
import type { Pinna } from "../../pinna.ts";
import { type Feed, recordNoise, takeEvents } from "../../runtime/guided.ts";
import type { Store } from "../../store/store.ts";
import { exampleIdOf, exampleLabels } from "../examples.ts";
import type { Draft, DraftTake } from "../messages.ts";
import { thumbnailOf } from "../spectrum.ts";
import type { Recorder } from "./recorder.ts";
import { noiseInFile, requireFewTakes, takesInFile } from "./upload.ts";

type Take = DraftTake & { wav: Buffer };

export interface RecordOptions {
  /** Recording stops when the draft has this many. */
  takes: number;
  /** Of noise to ignore. */
  seconds: number;
  /** The id of a take that the first new one replaces. */
  replace?: number;
  /** Keeps the take that was just refused as clipped. A draft that holds a clipped take accepts more of them. */
  keepClipped?: boolean;
}

/** The teaching of one sound. Its takes are gathered in memory, and the store is touched only by `learn`. */
export class TeachingSession {
  readonly id: string = randomUUID();
  readonly #label: string | null;
  readonly #ear: Pinna;
  readonly #store: Store;
  readonly #onChange: () => void;
  #progress: Pick<Draft, "state" | "recording" | "fault" | "report"> = { state: "idle" };
  #takes: Take[] = [];
  #nextId = 1;
  /** The last take, if it was refused as clipped. */
  #refused?: Float32Array;
  /** The recording or learning that is under way. */
  #work?: { stop: AbortController; ended: Promise<unknown> };
  /** The examples that `learn` gave this label. One that was `moved` had another before. */
  #learned: { id: string; moved: boolean }[] = [];

  constructor(label: string | null, ear: Pinna, store: Store, onChange: () => void) {
    this.#label = label;
    this.#ear = ear;
    this.#store = store;
    this.#onChange = onChange;
  }

  get draft(): Draft {
    return { id: this.id, label: this.#label, ...this.#progress, takes: this.#takes.map(({ wav, ...take }) => take) };
  }

  wavOf(id: number): Buffer {
    return this.#take(id).wav;
  }

  drop(id: number): void {
    this.#requireOpen();
    this.#takes.splice(this.#takes.indexOf(this.#take(id)), 1);
    const { recording } = this.#progress;
    if (recording && this.#label !== null)
      this.#progress.recording = {
        ...recording,
        done: this.#takes.length,
        replace: recording.replace === id ? undefined : recording.replace,
      };
    this.#onChange();
  }

  /** Adds all of a file's takes, or none. */
  async addFile(file: AudioInput, signal: AbortSignal, keepWhole: boolean): Promise<void> {
    this.#requireOpen();
    const added: Take[] = [];
    for await (const samples of this.#label === null
      ? noiseInFile(file, signal)
      : takesInFile(file, signal, keepWhole)) {
      const take = this.#takeOf(samples);
      release(samples);
      if (!this.#takes.some(({ wav }) => wav.equals(take.wav))) added.push(take);
      withinLimits([...this.#takes, ...added]);
    }
    this.#requireOpen();
    this.#takes.push(...added);
    this.#show({ ...this.#progress, fault: undefined });
  }

  /** Records until there are enough takes or the signal aborts. It takes over from a recording that is under way. */
  record(recorder: Recorder, options: RecordOptions, signal: AbortSignal): Promise<void> {
    if (options.replace !== undefined) this.#take(options.replace);
    return this.#run(signal, async (stopped) => {
      const kept = options.keepClipped ? this.#refused : undefined;
      if (kept) {
        this.#keep(kept, options.replace, true);
        this.#show({ state: "idle" });
      }
      const rest = { ...options, replace: kept ? undefined : options.replace };
      if (this.#label !== null && rest.replace === undefined && this.#takes.length >= rest.takes) return;
      const feed = recorder.open(stopped);
      try {
        const fault = await (this.#label === null ? this.#recordNoise(feed, rest) : this.#recordTakes(feed, rest));
        this.#show({ state: "idle", fault });
      } catch (error) {
        if (!stopped.aborted) throw error;
      }
    });
  }

  /** Teaches the takes, unless the signal aborts first. */
  learn(signal: AbortSignal): Promise<void> {
    if (this.#takes.length === 0) throw new PinnaError("invalid-argument", "the draft has no take to learn from");
    return this.#run(signal, async (stopped) => {
      this.#show({ state: "learning" });
      const [ear, label, wavs] = [this.#ear, this.#label, this.#takes.map(({ wav }) => wav)];
      const before = exampleLabels(ear);
      const ids: string[] = [];
      if (label !== null) for (const wav of wavs) ids.push(await exampleIdOf(wav));
      const options = { signal: stopped };
      const report = await (label === null ? ear.ignore(wavs, options) : ear.teach(label, wavs, options));
      this.#learned = [...new Set(label === null ? ear.ignored() : ids)]
        .filter((id) => before.get(id) !== label)
        .map((id) => ({ id, moved: before.has(id) }));
      this.#takes = this.#takes.map((take, index) => ({ ...take, example: ids[index] }));
      this.#show({ state: "taught", report });
    });
  }

  /** Stops what is under way. If learning had ended, it is undone, or if other changes have followed, its new takes are forgotten. */
  async cancel(): Promise<void> {
    await this.#stop();
    const labels = exampleLabels(this.#ear);
    const held = this.#learned.filter(({ id }) => labels.has(id));
    const last = new Set(
      this.#store
        .read()
        .history.at(-1)
        ?.clips.map(({ id }) => id),
    );
    const isLast = last.size === held.length && held.every(({ id }) => last.has(id) && labels.get(id) === this.#label);
    const added = held.filter(({ moved }) => !moved).map(({ id }) => id);
    // Only an undo gives back the takes that were moved over from another sound.
    if (isLast && held.length > 0) await this.#ear.undo();
    else if (added.length > 0) await this.#ear.forgetExamples(added);
  }

  /** Ends a recording, whoever began it. The takes stay. */
  async stopRecording(): Promise<void> {
    if (this.#progress.recording) await this.#stop();
  }

  async #stop(): Promise<void> {
    while (this.#work) {
      this.#work.stop.abort();
      await this.#work.ended;
    }
  }

  /** One piece of work at a time. However it ends, the draft is then idle or taught. */
  async #run(signal: AbortSignal, work: (stopped: AbortSignal) => Promise<void>): Promise<void> {
    this.#requireOpen();
    while (this.#work) await this.#stop();
    this.#requireOpen();
    const stop = new AbortController();
    const result = work(AbortSignal.any([signal, stop.signal])).finally(() => {
      this.#work = undefined;
      if (!["idle", "taught"].includes(this.#progress.state)) this.#show({ state: "idle" });
    });
    this.#work = { stop, ended: result.catch(() => {}) };
    return result;
  }

  /** Returns why it ended too soon, if it did. */
  async #recordTakes(feed: Feed, { takes: total, replace, keepClipped }: RecordOptions): Promise<Draft["fault"]> {
    this.#show({ state: "settling", recording: { done: this.#takes.length, total, replace } });
    for await (const event of takeEvents(feed)) {
      const { type } = event;
      if (type === "timeout") return type;
      const replacing = this.#progress.recording?.replace;
      const counts =
        type === "take" || (type === "clipped" && (keepClipped || this.#takes.some((take) => take.clipped)));
      if (counts) this.#keep(event.samples, replacing, type === "clipped" || undefined);
      else if (type === "clipped") this.#refused = event.samples;
      if (counts && this.#takes.length >= total) return undefined;
      this.#show({
        state: type === "onset" ? "hearing" : "waiting",
        recording: { done: this.#takes.length, total, replace: counts ? undefined : replacing },
        fault: !counts && (type === "silent" || type === "faint" || type === "clipped") ? type : undefined,
      });
    }
    return "microphone";
  }

  async #recordNoise(feed: Feed, { seconds: total, replace }: RecordOptions): Promise<Draft["fault"]> {
    for await (const done of recordNoise(feed, total)) {
      if (typeof done === "number") this.#show({ state: "hearing", recording: { done, total, replace } });
      else if (isSilent(done)) return "silent";
      else return void this.#keep(done, replace);
    }
    return "microphone";
  }

  #keep(samples: Float32Array, replace?: number, clipped?: true): void {
    this.#refused = undefined;
    const at = this.#takes.findIndex(({ id }) => id === replace);
    const take = { ...this.#takeOf(samples), clipped };
    this.#takes = withinLimits(at < 0 ? [...this.#takes, take] : this.#takes.with(at, take));
  }

  #takeOf(samples: Float32Array): Take {
    const wav = encodeWav(samples);
    return { id: this.#nextId++, seconds: samples.length / RATE, spectrogram: thumbnailOf(samples), wav };
  }

  #take(id: number): Take {
    const take = this.#takes.find((each) => each.id === id);
    if (!take) throw new PinnaError("no-such-sound", `the draft has no take ${id}`);
    return take;
  }

  #requireOpen(): void {
    const { state } = this.#progress;
    if (state === "learning") throw new PinnaError("busy", "the draft is being learned");
    if (state === "taught") throw new PinnaError("invalid-argument", "the draft is already taught");
  }

  #show(progress: Pick<Draft, "state" | "recording" | "fault" | "report">): void {
    this.#progress = progress;
    this.#onChange();
  }
}

function withinLimits(takes: Take[]): Take[] {
  requireFewTakes(takes.map(({ seconds }) => seconds));
  return takes;
}
