import { availableParallelism } from "node:os";
import { arrayOf } from "./audio/array.ts";
import { excerptOf, readClip, readLoudest } from "./audio/clip.ts";
import type { Reading } from "./audio/file.ts";
import { labelledFiles } from "./audio/folders.ts";
import { type AudioInput, decode } from "./audio/input.ts";
import { type Board, chooseBoard } from "./board/board.ts";
import { isStream, microphoneFor } from "./board/microphones.ts";
import { native, release } from "./engine/load.ts";
import type { Watching } from "./engine/training.ts";
import { PinnaError } from "./errors.ts";
import { learnerOf, type ModelName } from "./recognisers/models.ts";
import { type Answer, Knowledge } from "./runtime/knowledge.ts";
import { reportOn, type TeachReport, takesOf } from "./runtime/lessons.ts";
import { type ListenEvent, Listener, type SoundEvent } from "./runtime/listener.ts";
import { checked, numberWithin, onlyKeys, wholeNumber } from "./schema.ts";
import { renamed, withoutClips } from "./store/changes.ts";
import type { KeptTake } from "./store/edits.ts";
import { type Difference, differenceOf } from "./store/history.ts";
import { cleanLabel } from "./store/label.ts";
import { clipsOf, IGNORED, idAmong, ownersOf, soundNamed, soundsOf, type TaughtSound } from "./store/manifest.ts";
import { defaultStore, type Edit, Store } from "./store/store.ts";
import type { TrashedSound } from "./store/trash.ts";

export interface PinnaOptions {
  /** The folder of taught sounds. By default $PINNA_STORE, else the XDG data folder. */
  store?: string;
  model?: ModelName;
  /** The model's own settings; see docs/papers.md. */
  settings?: Record<string, number | string>;
  /** From 0 to 1, 0.5 by default. Higher names more sounds, and more of them wrongly. */
  sensitivity?: number;
  /** A profile's id or the path of its file. By default $PINNA_BOARD, else the detected one. */
  board?: string;
  /** For teaching. By default, the board's. */
  threads?: number;
  onWarning?(message: string): void;
}

export interface TeachOptions extends Watching {
  /** Cut each recording into one example per sound. */
  split?: boolean;
}

export interface ListenOptions {
  /** By default, the microphone. */
  input?: AudioInput;
  /** The microphone's ALSA name or profile, or a stream's URL. With `input`, the profile that describes its channels. */
  device?: string;
  /** Aborting ends the iteration without an error. */
  signal?: AbortSignal;
}

/** Learns sounds into a store and recognises them. */
export class Pinna {
  readonly board: Board;
  /** @internal */
  readonly store: Store;
  /** @internal */
  readonly knowledge: Knowledge;
  readonly #warn: (message: string) => void;
  #sensitivity = 0.5;
  #closing = new AbortController();

  private constructor(options: PinnaOptions) {
    this.board = chooseBoard(options.board);
    this.sensitivity = options.sensitivity ?? this.#sensitivity;
    this.#warn = options.onWarning ?? ((message) => process.emitWarning(message, "PinnaWarning"));
    this.store = new Store(options.store || defaultStore(), this.#warn);
    const threads = checked(
      wholeNumber(1, 64),
      options.threads ?? Math.min(this.board.threads, availableParallelism()),
      "threads",
    );
    this.knowledge = new Knowledge(this.store, {
      model: options.model ?? "fused",
      settings: options.settings,
      threads,
      warn: this.#warn,
    });
  }

  /** Writes nothing until something is taught. The board's memory budget applies to the whole process. */
  static async open(options: PinnaOptions = {}): Promise<Pinna> {
    onlyKeys(options, ["store", "model", "settings", "sensitivity", "board", "threads", "onWarning"], "Pinna.open");
    const ear = new Pinna(options);
    native().setMemoryBudget(ear.board.nativeMemoryMb * 2 ** 20);
    await learnerOf(options.model ?? "fused");
    ear.store.read();
    return ear;
  }

  get sensitivity(): number {
    return this.#sensitivity;
  }

  set sensitivity(value: number) {
    this.#sensitivity = checked(numberWithin(0, 1), value, "sensitivity");
  }

  /** Adds examples to a new or existing sound. If it fails, nothing has changed. */
  async teach(label: string, examples: AudioInput | AudioInput[], options: TeachOptions = {}): Promise<TeachReport> {
    return this.#teach(new Map([[cleanLabel(label), [examples].flat()]]), options);
  }

  /** Teaches each sub-folder's files under the sub-folder's name. */
  async teachFolder(folder: string, options: TeachOptions = {}): Promise<TeachReport> {
    const lessons = new Map<string, AudioInput[]>();
    for (const [name, files] of labelledFiles(folder, this.#reading(options))) {
      lessons.set(cleanLabel(name), [...(lessons.get(cleanLabel(name)) ?? []), ...files]);
    }
    return this.#teach(lessons, options);
  }

  /** Adds examples that must never be given a name, such as a false alarm or the robot's own noise. */
  ignore(examples: AudioInput | AudioInput[], options: TeachOptions = {}): Promise<TeachReport> {
    return this.#teach(new Map([[null, [examples].flat()]]), options);
  }

  /** Names the one sound in a clip. */
  async classify(input: AudioInput, options: Watching = {}): Promise<Answer> {
    await this.knowledge.refresh(options);
    if (!this.knowledge.learned.recogniser) {
      throw new PinnaError("nothing-taught", `no sound has been taught to ${this.store.folder} yet`);
    }
    const excerpt = excerptOf(await readLoudest(input, this.#reading(options)));
    await this.knowledge.refresh(options); // the input may have taken its time
    const answer = this.knowledge.answer(excerpt, this.#sensitivity);
    release(excerpt.samples, excerpt.power);
    return answer;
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
    for await (const event of this.#events({ ...source, signal })) {
      if (closed.aborted) return;
      yield event;
    }
  }

  async *#events({ input, device, signal }: ListenOptions): AsyncGenerator<ListenEvent> {
    const listener = new Listener(this, input === undefined);
    const array = input !== undefined && device ? arrayOf(microphoneFor(device)) : undefined;
    listener.array = array;
    const following = this.knowledge.follow();
    signal?.addEventListener("abort", following.stop);
    try {
      await this.knowledge.refresh({ signal });
      if (input === undefined)
        return yield* (await import("./runtime/live.ts")).liveEvents(listener, { device, signal });
      for await (const block of decode(input, { ...this.#reading({ signal }), array })) {
        for (const { event } of listener.push(block)) yield event;
        release(block);
      }
      for (const { event } of listener.finish()) yield event;
    } catch (error) {
      if (!signal?.aborted) throw error;
    } finally {
      signal?.removeEventListener("abort", following.stop);
      following.stop();
      listener.dispose();
      if (array) native().dispose(array);
    }
  }

  sounds(): TaughtSound[] {
    return soundsOf(this.store.read());
  }

  /** The ids of the ignored examples. */
  ignored(): string[] {
    return clipsOf(this.store.read(), IGNORED);
  }

  /** With `merge`, `to` may be another sound's label, and the two become one. */
  async rename(from: string, to: string, { merge = false } = {}): Promise<void> {
    await this.knowledge.change(async (manifest) => renamed(manifest, cleanLabel(from), cleanLabel(to), merge));
  }

  /** Moves a sound and its recordings to the trash. */
  async forget(label: string): Promise<void> {
    await this.knowledge.change(async (manifest) =>
      withoutClips(manifest, soundNamed(manifest, cleanLabel(label)).clips),
    );
  }

  /** Moves single examples to the trash, each given by its id or the start of it. */
  async forgetExamples(ids: string[]): Promise<void> {
    await this.knowledge.change(async (manifest) => {
      const held = [...ownersOf(manifest).keys()];
      return withoutClips(
        manifest,
        ids.map((id) => idAmong(held, id)),
      );
    });
  }

  /** Takes back the last change, whoever made it. Called again, it takes back the one before. */
  async undo(options: Watching = {}): Promise<Difference> {
    return this.#compare((await import("./store/undo.ts")).undoing(this.store, this.#warn), options);
  }

  /** What was forgotten and can still come back, newest first. */
  trash(): TrashedSound[] {
    return this.store.trash();
  }

  /** Brings back what was last forgotten under this label, or with null, of the ignored examples. */
  async restore(label: string | null, options: Watching = {}): Promise<Difference> {
    const { restoring } = await import("./store/undo.ts");
    return this.#compare(restoring(this.store, label === null ? null : cleanLabel(label), this.#warn), options);
  }

  /** Deletes examples in the trash for good, each given by its id or the start of it. */
  erase(ids: string[]): Promise<void> {
    return this.store.erase(ids);
  }

  /** Writes the whole store, or only some sounds, to one file. Returns the number of examples. */
  async export(path: string, labels?: string[]): Promise<number> {
    return (await import("./store/bundle.ts")).writeBundle(this.store, path, labels?.map(cleanLabel));
  }

  /** Adds the examples of an exported file that this store lacks or has damaged, and returns their number. */
  async import(path: string, options: Watching = {}): Promise<number> {
    const { importing } = await import("./store/bundle.ts");
    let added = 0;
    const count = (clips: number): void => {
      added = clips;
    };
    await this.knowledge.change(importing(this.store, path, readClip, count, this.#warn), options);
    return added;
  }

  /** Ends every `listen`, and frees the model's memory once any teaching has ended. A later call loads it again. */
  close(): Promise<void> {
    this.#closing.abort();
    this.#closing = new AbortController();
    return this.knowledge.close();
  }

  async #compare(edit: Edit, options: Watching): Promise<Difference> {
    let difference: Difference | undefined;
    await this.knowledge.change(async (before, keep) => {
      const after = await edit(before, keep);
      difference = differenceOf(before, after);
      return after;
    }, options);
    return difference as Difference;
  }

  async #teach(lessons: Map<string | null, AudioInput[]>, options: TeachOptions): Promise<TeachReport> {
    onlyKeys(options, ["split", "signal", "onProgress"], "teach");
    const { addingTakes } = await import("./store/edits.ts");
    const kept: KeptTake[] = [];
    const takes = takesOf(lessons, options.split ?? false, this.#reading(options));
    const learned = await this.knowledge.change(
      addingTakes(takes, (take) => kept.push(take), this.#warn),
      options,
    );
    const sizes = new Map(this.sounds().map(({ label, clips }) => [label, clips.length]));
    return reportOn(kept, learned, (label) => (label === null ? this.ignored().length : (sizes.get(label) ?? 0)));
  }

  #reading({ signal }: Watching): Reading {
    return { signal, onWarning: this.#warn };
  }
}
