import { type Excerpt, readClip } from "../audio/clip.ts";
import type { Progress, ProgressOptions } from "../engine/training.ts";
import { messageOf } from "../errors.ts";
import { learnerOf, type ModelName } from "../recognisers/models.ts";
import { type Example, keyOf, type Recogniser, type Verdict } from "../recognisers/recogniser.ts";
import { IGNORED, liveClips, type Manifest, type Sound, soundsOf } from "../store/manifest.ts";
import type { Edit, Store } from "../store/store.ts";

export interface Answer {
  /** Null for an unknown sound. */
  label: string | null;
  /** The closest taught label either way; null only while nothing is taught. */
  best: string | null;
  /** From 0 to 1: how likely it is that this really is `best`. */
  confidence: number;
  /** Present if it matches an example taught with `ignore`. */
  ignored?: true;
  /** Present if it would have been named `best`, but that sound is paused. */
  paused?: true;
}

/** Which recogniser to learn, and how. */
export interface ModelOptions {
  model: ModelName;
  settings?: object;
  threads: number;
  warn(message: string): void;
}

/** A recogniser for one state of a store, and the label of each of its sounds. */
export interface TrainedModel {
  recogniser?: Recogniser;
  labels: string[];
  /** The `keyOf` the clips that the recogniser was learned from. */
  key?: string;
}

const REFRESH_MS = 500;

class UnreadableClip extends Error {
  readonly id: string;

  constructor(id: string, cause: unknown) {
    super(messageOf(cause));
    this.id = id;
  }
}

/** Keeps a recogniser in step with a store. The old one answers until the new one is ready. */
export class ModelManager {
  readonly #store: Store;
  readonly #options: ModelOptions;
  #learned: TrainedModel = { labels: [] };
  #manifest?: Manifest;
  #sounds: Sound[] = [];
  #progress?: Progress;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(store: Store, options: ModelOptions) {
    this.#store = store;
    this.#options = options;
  }

  get learned(): TrainedModel {
    return this.#learned;
  }

  /** The sounds that the present recogniser was learned from, each with its own sensitivity and pause. */
  get sounds(): Sound[] {
    return this.#sounds;
  }

  /** How far the model that is being learned has come, if one is. */
  get progress(): Progress | undefined {
    return this.#progress;
  }

  /** Catches up with the store, which another process may have changed. */
  async refresh(options: ProgressOptions = {}): Promise<void> {
    if (this.#store.read() === this.#manifest) return;
    await this.#serially(async () => {
      const manifest = this.#store.read();
      if (manifest !== this.#manifest) this.#adopt(await this.#learn(manifest, options), manifest);
    }, options.signal);
  }

  /** Changes the store only if a model can be learned from the result, and then answers with that model. */
  change(edit: Edit, options: ProgressOptions = {}): Promise<TrainedModel> {
    return this.#serially(async () => {
      let learned: TrainedModel = { labels: [] };
      const prepare = async (proposed: Manifest): Promise<void> => {
        learned = await this.#learn(proposed, options);
      };
      try {
        const manifest = await this.#store.change(edit, prepare, options.signal);
        this.#adopt(learned, manifest);
        return learned;
      } catch (error) {
        if (learned.recogniser !== this.#learned.recogniser) learned.recogniser?.dispose();
        throw error;
      }
    }, options.signal);
  }

  /** Keeps the model in step with what other processes teach. */
  follow(onChange?: () => void): { stop(): void } {
    const stopped = new AbortController();
    let [busy, complaint, known] = [false, "", this.#sounds];
    const timer = setInterval(async () => {
      if (busy) return;
      busy = true;
      await this.refresh({ signal: stopped.signal }).catch((error) => {
        if (!stopped.signal.aborted && messageOf(error) !== complaint)
          this.#options.warn(`${messageOf(error)}; going on with the sounds known so far`);
        complaint = messageOf(error);
      });
      if (known !== this.#sounds) onChange?.();
      [busy, known] = [false, this.#sounds];
    }, REFRESH_MS).unref();
    stopped.signal.addEventListener("abort", () => clearInterval(timer));
    return { stop: () => stopped.abort() };
  }

  /** Frees the model's memory, once any teaching has ended. */
  close(): Promise<void> {
    this.#manifest = undefined; // so that a refresh waits its turn
    return this.#serially(async () => this.#adopt({ labels: [] }));
  }

  /** A sound is named when its confidence reaches 1 - its own sensitivity, or else 1 - the general `sensitivity`. */
  answer(excerpt: Excerpt, sensitivity: number): Answer {
    const verdict = this.#learned.recogniser?.recognise(excerpt);
    return verdict ? this.answerOf(verdict, sensitivity) : { label: null, best: null, confidence: 0 };
  }

  /** The same, for a verdict that the present recogniser has already given. */
  answerOf({ sound, confidence, ignored }: Verdict, sensitivity: number): Answer {
    const best = this.#learned.labels[sound] ?? null;
    if (ignored) return { label: null, best, confidence: 0, ignored };
    const own = this.#sounds.find(({ label }) => label === best);
    const named = confidence >= 1 - (own?.sensitivity ?? sensitivity);
    if (named && own?.paused) return { label: null, best, confidence, paused: true };
    return { label: named ? best : null, best, confidence };
  }

  /** The file of the encoders that the recogniser works with, if it is not the shipped one. */
  get encoderPath(): string | undefined {
    return (this.#options.settings as { encoder?: string } | undefined)?.encoder;
  }

  /**
   * Runs `work` once all earlier work has ended, so that two models are never built at once. Aborting ends the wait.
   */
  #serially<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", leave);
      this.#turn = this.#turn.then(async () => {
        signal?.removeEventListener("abort", leave);
        if (!signal?.aborted) await work().then(resolve, reject);
      });
    });
  }

  /** A clip that cannot be read is left out, so that it never costs the other sounds. */
  async #learn(manifest: Manifest, options: ProgressOptions, unreadable = new Set<string>()): Promise<TrainedModel> {
    const { model, settings, threads, warn } = this.#options;
    const clips = new Map(liveClips(manifest).map((clip) => [clip.id, clip.sound as string]));
    const examplesOf = (ids: string[]): Example[] =>
      ids.filter((id) => !unreadable.has(id)).map((id) => this.#example(clips.get(id) as string, id));
    // Ordered by their clips, so that neither labels nor the order of teaching touch the model.
    const sounds = soundsOf(manifest)
      .map(({ label, clips }) => ({ label, examples: examplesOf(clips.toSorted()) }))
      .filter(({ examples }) => examples.length > 0)
      .sort((a, b) => (a.examples[0].id < b.examples[0].id ? -1 : 1));
    const ignored = examplesOf([...clips.keys()].filter((id) => clips.get(id) === IGNORED).sort());
    if (sounds.length + ignored.length === 0) return { labels: [] };
    const trainingSet = { sounds: sounds.map(({ examples }) => examples), ignored };
    const [key, labels] = [keyOf(trainingSet), sounds.map(({ label }) => label)];
    // A rename or an adjustment leaves the clips as they were, and so the recogniser too.
    if (key === this.#learned.key)
      return labels.every((label, sound) => label === this.#learned.labels[sound])
        ? this.#learned
        : { ...this.#learned, labels };
    // Only the default model can tell ignored sounds from unknown ones without a taught sound to compare.
    const [name, own] = sounds.length > 0 || model === "fused" ? [model, settings] : (["fused", undefined] as const);
    try {
      this.#progress = { stage: "examples", done: 0, total: clips.size };
      const onProgress = (progress: Progress): void => {
        this.#progress = progress;
        options.onProgress?.(progress);
      };
      const recogniser = await (await learnerOf(name))(trainingSet, {
        signal: options.signal,
        onProgress,
        cache: this.#store.cache,
        threads,
        settings: own,
      });
      return { recogniser, labels, key };
    } catch (error) {
      if (!(error instanceof UnreadableClip)) throw error;
      warn(`${error.message}; that example is left out`);
      return this.#learn(manifest, options, unreadable.add(error.id));
    } finally {
      this.#progress = undefined;
    }
  }

  #adopt(learned: TrainedModel, manifest?: Manifest): void {
    if (learned.recogniser !== this.#learned.recogniser) this.#learned.recogniser?.dispose();
    this.#learned = learned;
    this.#manifest = manifest;
    this.#sounds = manifest ? soundsOf(manifest) : [];
  }

  #example(sound: string, id: string): Example {
    const read = (): Promise<Float32Array> =>
      this.#store
        .clipBytes(sound, id)
        .then(readClip)
        .catch((error) => {
          throw new UnreadableClip(id, error);
        });
    return { id, read };
  }
}
