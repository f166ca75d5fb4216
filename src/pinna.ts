import * as v from "valibot";
import { excerptOf, readClip, readLoudest } from "./audio/clip.ts";
import type { DecodeOptions } from "./audio/file.ts";
import { labelledFiles } from "./audio/folders.ts";
import type { AudioInput } from "./audio/input.ts";
import type { Board } from "./board/board.ts";
import { isStream } from "./board/microphones.ts";
import { release } from "./engine/load.ts";
import type { Progress, ProgressOptions } from "./engine/training.ts";
import { PinnaError } from "./errors.ts";
import { Encoders } from "./learning/encoders.ts";
import type { ListenEvent, SoundEvent } from "./runtime/detections.ts";
import { eventsOf, type ListenOptions } from "./runtime/events.ts";
import type { Answer, ModelManager } from "./runtime/model-manager.ts";
import { type PinnaOptions, Runtime } from "./runtime/runtime.ts";
import { reportOn, type TeachReport, takesOf } from "./runtime/teaching.ts";
import { checked, numberWithin, onlyKeys } from "./schema.ts";
import type { KeptTake } from "./store/adding.ts";
import { adjusted, renamed, withoutClips } from "./store/changes.ts";
import { type Difference, differenceOf } from "./store/history.ts";
import { cleanLabel } from "./store/label.ts";
import { listIgnored, listSound, listSounds, type TaughtSound, type TaughtTake } from "./store/listing.ts";
import { clipNamed, clipsOf, IGNORED, idAmong, ownersOf, soundNamed, soundsOf } from "./store/manifest.ts";
import type { Edit, Store } from "./store/store.ts";
import type { TrashedSound } from "./store/trash.ts";

/** What `adjust` changes. What is left out stays as it is. */
export interface AdjustOptions {
  /** From 0 to 1, or null to follow the general sensitivity again. */
  sensitivity?: number | null;
  paused?: boolean;
}

const AdjustSchema: v.GenericSchema<AdjustOptions> = v.strictObject({
  sensitivity: v.nullish(numberWithin(0, 1)),
  paused: v.optional(v.boolean()),
});

export interface TeachOptions extends ProgressOptions {
  /** Cut each recording into one example per sound. */
  split?: boolean;
}

export interface ClassifyOptions extends ProgressOptions {
  /** Give every taught sound's score too. */
  scores?: boolean;
}

export interface Classification extends Answer {
  /** The closest sound first. Higher is closer, on a scale of the model's own. */
  scores?: { label: string; score: number }[];
}

/** Learns sounds into a store and recognises them. */
export class Pinna {
  readonly board: Board;
  /** The store's absolute path. */
  readonly folder: string;
  readonly #runtime: Runtime;
  readonly #store: Store;
  readonly #modelManager: ModelManager;
  #encoders?: Encoders;
  #closing = new AbortController();

  /** Programs call `Pinna.open`. */
  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.board = runtime.board;
    this.folder = runtime.store.folder;
    this.#store = runtime.store;
    this.#modelManager = runtime.modelManager;
  }

  /** Writes nothing until something is taught. The board's memory budget applies to the whole process. */
  static async open(options: PinnaOptions = {}): Promise<Pinna> {
    return new Pinna(await Runtime.open(options));
  }

  get sensitivity(): number {
    return this.#runtime.sensitivity;
  }

  set sensitivity(value: number) {
    this.#runtime.sensitivity = value;
  }

  /** How far the model has come, while one is being learned. */
  get learning(): Progress | undefined {
    return this.#modelManager.progress;
  }

  /** Loads or learns the model now, which the first `classify` or `listen` would otherwise wait for. */
  load(options: ProgressOptions = {}): Promise<void> {
    return this.#modelManager.refresh(options);
  }

  /** Calls `onChange` after each change to the store, by any process, once the model has caught up with it. */
  watch(onChange: () => void): { stop(): void } {
    return this.#modelManager.follow(onChange);
  }

  /** Adds examples to a new or existing sound. If it fails, nothing has changed. */
  async teach(label: string, examples: AudioInput | AudioInput[], options: TeachOptions = {}): Promise<TeachReport> {
    return this.#teach(new Map([[cleanLabel(label), [examples].flat()]]), options);
  }

  /** Teaches each sub-folder's files under the sub-folder's name. */
  async teachFolder(folder: string, options: TeachOptions = {}): Promise<TeachReport> {
    const inputsByLabel = new Map<string, AudioInput[]>();
    for (const [name, files] of labelledFiles(folder, this.#decodeOptions(options))) {
      inputsByLabel.set(cleanLabel(name), [...(inputsByLabel.get(cleanLabel(name)) ?? []), ...files]);
    }
    return this.#teach(inputsByLabel, options);
  }

  /** Adds examples that must never be given a name, such as a false alarm or the robot's own noise. */
  ignore(examples: AudioInput | AudioInput[], options: TeachOptions = {}): Promise<TeachReport> {
    return this.#teach(new Map([[null, [examples].flat()]]), options);
  }

  /** Names the one sound in a clip. */
  async classify(input: AudioInput, options: ClassifyOptions = {}): Promise<Classification> {
    await this.#modelManager.refresh(options);
    if (!this.#modelManager.learned.recogniser) {
      throw new PinnaError("nothing-taught", `no sound has been taught to ${this.#store.folder} yet`);
    }
    const excerpt = excerptOf(await readLoudest(input, this.#decodeOptions(options)));
    await this.#modelManager.refresh(options); // the input may have taken its time
    const { recogniser, labels } = this.#modelManager.learned;
    const verdict = recogniser?.recognise(excerpt) ?? { sound: -1, confidence: 0 };
    release(excerpt.samples, excerpt.power);
    const answer = this.#modelManager.answerOf(verdict, this.sensitivity);
    if (!options.scores) return answer;
    const scores = Array.from(verdict.scores ?? [], (score, sound) => ({ label: labels[sound], score }));
    return { ...answer, scores: scores.sort((a, b) => b.score - a.score) };
  }

  /** The encoder's embedding of the one sound in a clip, of length 1. Nothing needs to be taught. */
  async embed(input: AudioInput, options: ProgressOptions = {}): Promise<Float32Array> {
    const excerpt = excerptOf(await readLoudest(input, this.#decodeOptions(options)));
    this.#encoders ??= Encoders.open(this.#modelManager.encoderPath);
    const { embedding } = this.#encoders.excerpt.encode(excerpt);
    release(excerpt.samples, excerpt.power);
    return embedding;
  }

  /** One event per sound, until the input ends. Sounds taught meanwhile, by any process, are recognised too. */
  async *listen(options: ListenOptions = {}): AsyncGenerator<SoundEvent> {
    for await (const event of this.events(options)) if (event.type === "sound") yield event;
  }

  /** What `listen` gives, with the ends of ongoing sounds and the microphone's status as well. */
  async *events(options: ListenOptions = {}): AsyncGenerator<ListenEvent> {
    const { signal: given } = onlyKeys(options, ["input", "device", "signal"], "listen");
    const closed = this.#closing.signal;
    const signal = given ? AbortSignal.any([given, closed]) : closed;
    const { input } = options;
    const source = typeof input === "string" && isStream(input) ? { device: input } : options;
    for await (const event of eventsOf(this.#runtime, { ...source, signal })) {
      if (closed.aborted) return;
      yield event;
    }
  }

  sounds(): TaughtSound[] {
    return listSounds(this.#store.recordings, this.#store.read());
  }

  /** The ids of the ignored examples, oldest first. */
  ignored(): string[] {
    return clipsOf(this.#store.read(), IGNORED);
  }

  /** The ignored examples with their dates and lengths, oldest first. */
  ignoredTakes(): TaughtTake[] {
    return listIgnored(this.#store.recordings, this.#store.read());
  }

  /** The WAV file of a taught or ignored example, given by its id or the start of it. */
  async recording(id: string): Promise<Buffer> {
    const clip = clipNamed(this.#store.read(), id);
    return this.#store.clipBytes(clip.sound, clip.id);
  }

  /** Sets a sound's own sensitivity, or pauses or resumes it. Nothing is learned again. Returns the sound. */
  async adjust(label: string, options: AdjustOptions): Promise<TaughtSound> {
    const change = checked(AdjustSchema, options, "adjust");
    const after = await this.#store.amend((manifest) => {
      const sound = soundNamed(manifest, cleanLabel(label));
      const { sensitivity = sound.sensitivity, paused = sound.paused } = change;
      return adjusted(manifest, sound.label, { sensitivity: sensitivity ?? undefined, paused: paused || undefined });
    });
    if (this.#modelManager.learned.recogniser) await this.load();
    return listSound(this.#store.recordings, after, cleanLabel(label));
  }

  /** With `merge`, `to` may be another sound's label, and the two become one. */
  async rename(from: string, to: string, { merge = false } = {}): Promise<void> {
    await this.#modelManager.change(async (manifest) => renamed(manifest, cleanLabel(from), cleanLabel(to), merge));
  }

  /** Moves a sound and its recordings to the trash. */
  async forget(label: string): Promise<void> {
    await this.#modelManager.change(async (manifest) =>
      withoutClips(manifest, soundNamed(manifest, cleanLabel(label)).clips),
    );
  }

  /** Moves single examples to the trash, each given by its id or the start of it. */
  async forgetExamples(ids: string[]): Promise<void> {
    await this.#modelManager.change(async (manifest) => {
      const held = [...ownersOf(manifest).keys()];
      return withoutClips(
        manifest,
        ids.map((id) => idAmong(held, id)),
      );
    });
  }

  /** Takes back the last change, whoever made it. Called again, it takes back the one before. */
  async undo(options: ProgressOptions = {}): Promise<Difference> {
    return this.#compare((await import("./store/undo.ts")).undoing(this.#store, this.#runtime.warn), options);
  }

  /** What was forgotten and can still come back, newest first. */
  trash(): TrashedSound[] {
    return this.#store.trash();
  }

  /** Brings back what was last forgotten under this label, or with null, of the ignored examples. */
  async restore(label: string | null, options: ProgressOptions = {}): Promise<Difference> {
    const { restoring } = await import("./store/undo.ts");
    return this.#compare(
      restoring(this.#store, label === null ? null : cleanLabel(label), this.#runtime.warn),
      options,
    );
  }

  /** Deletes examples in the trash for good, each given by its id or the start of it. */
  erase(ids: string[]): Promise<void> {
    return this.#store.erase(ids);
  }

  /** Writes the whole store, or only some sounds, to one file. Returns the number of examples. */
  async export(path: string, labels?: string[]): Promise<number> {
    return (await import("./store/bundle.ts")).writeBundle(this.#store, path, labels?.map(cleanLabel));
  }

  /** Adds the examples of an exported file that this store lacks or has damaged, and returns their number. */
  async import(path: string, options: ProgressOptions = {}): Promise<number> {
    const { importing } = await import("./store/bundle.ts");
    let added = 0;
    const count = (clips: number): void => {
      added = clips;
    };
    const check = (wav: Uint8Array): Promise<void> => readClip(wav).then(release);
    await this.#modelManager.change(importing(this.#store, path, check, count, this.#runtime.warn), options);
    return added;
  }

  /** Ends every `listen`, and frees the model's memory once any teaching has ended. A later call loads it again. */
  close(): Promise<void> {
    this.#closing.abort();
    this.#closing = new AbortController();
    this.#encoders?.close();
    this.#encoders = undefined;
    return this.#modelManager.close();
  }

  async #compare(edit: Edit, options: ProgressOptions): Promise<Difference> {
    let difference: Difference | undefined;
    await this.#modelManager.change(async (before, keep) => {
      const after = await edit(before, keep);
      difference = differenceOf(before, after);
      return after;
    }, options);
    return difference as Difference;
  }

  async #teach(inputsByLabel: Map<string | null, AudioInput[]>, options: TeachOptions): Promise<TeachReport> {
    onlyKeys(options, ["split", "signal", "onProgress"], "teach");
    const { addingTakes } = await import("./store/adding.ts");
    const kept: KeptTake[] = [];
    const takes = takesOf(inputsByLabel, options.split ?? false, this.#decodeOptions(options));
    const learned = await this.#modelManager.change(
      addingTakes(takes, (take) => kept.push(take), this.#runtime.warn),
      options,
    );
    const sizes = new Map(soundsOf(this.#store.read()).map(({ label, clips }) => [label, clips.length]));
    return reportOn(kept, learned, (label) => (label === null ? this.ignored().length : (sizes.get(label) ?? 0)));
  }

  #decodeOptions({ signal }: ProgressOptions): DecodeOptions {
    return { signal, onWarning: this.#runtime.warn };
  }
}
