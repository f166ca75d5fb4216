// With the setting "keep-history", the timeline and the unknown groups outlast a restart in the store's heard/ folder.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { messageOf } from "../../errors.ts";
import { checkedJson } from "../../schema.ts";
import { clipId } from "../../store/clip-id.ts";
import { makeFolder, removeFiles, replaceFile } from "../../store/files.ts";
import { ID } from "../../store/manifest.ts";
import { HeardSound } from "../messages.ts";
import type { Labelled } from "./corrections.ts";
import { type History, SavedHistory } from "./history.ts";
import type { RecentSounds } from "./recent.ts";

const INDEX = "index.json";
/** Of the grouped sounds' audio. The newest are kept. */
const MOST_BYTES = 4 << 20;
/** This many ids of each sound's takes are saved, to identify it if it is renamed while the service is stopped. */
const IDENTIFYING_TAKES = 5;

const Index = v.object({
  sounds: v.array(v.object({ label: v.string(), clips: v.array(v.string()) })),
  history: SavedHistory,
  unknown: v.array(v.object({ clip: v.pipe(v.string(), v.regex(ID)), sound: v.omit(HeardSound, ["id"]) })),
});

function isArchiveFile(name: string): boolean {
  return name === INDEX || (name.endsWith(".wav") && ID.test(name.slice(0, -4)));
}

interface Parts {
  history: History;
  recent: RecentSounds;
  embed(wav: Buffer): Promise<Float32Array>;
  warn(message: string): void;
}

/** Each recording is written once, under the hash of its bytes, and the index only if it has changed. */
export class Archive {
  readonly #folder: string;
  readonly #parts: Parts;
  #written = "";
  #saving: Promise<void> = Promise.resolve();

  constructor(store: string, parts: Parts) {
    this.#folder = join(store, "heard");
    this.#parts = parts;
  }

  /** Returns the taught sounds as they were when it was saved. What is damaged is left out. */
  async load(): Promise<Labelled[]> {
    const [{ history, recent, embed, warn }, path] = [this.#parts, join(this.#folder, INDEX)];
    if (!existsSync(path)) return [];
    try {
      const bytes = await readFile(path);
      const index = checkedJson(Index, bytes, path);
      history.load(index.history);
      for (const { clip, sound } of index.unknown) {
        const wav = await readFile(join(this.#folder, `${clip}.wav`)).catch(() => undefined);
        if (wav && clipId(wav) === clip) recent.add(sound, wav, await embed(wav), false);
      }
      this.#written = String(bytes);
      return index.sounds;
    } catch (error) {
      warn(`the history starts afresh: ${messageOf(error)}`);
      return [];
    }
  }

  /** A failure is a warning, since listening matters more. */
  save(sounds: Labelled[]): Promise<void> {
    this.#saving = this.#saving
      .then(() => this.#write(sounds))
      .catch((error) => this.#parts.warn(`the history was not saved: ${messageOf(error)}`));
    return this.#saving;
  }

  /** Deletes all that was kept, and says so. */
  clear(): void {
    const { warn } = this.#parts;
    try {
      if (removeFiles(this.#folder, isArchiveFile))
        warn('"keep-history" is off, so the history that was kept is deleted');
    } catch (error) {
      warn(`the old history was not deleted: ${messageOf(error)}`);
    }
  }

  async #write(sounds: Labelled[]): Promise<void> {
    const { history, recent } = this.#parts;
    const grouped = recent.groups().flatMap((group) => group.sounds);
    const unknown: v.InferOutput<typeof Index>["unknown"] = [];
    let bytes = 0;
    await makeFolder(this.#folder, 0o700);
    for (const { id, ...sound } of grouped.sort((a, b) => b.id - a.id)) {
      if (sound.ongoing || !recent.get(id)) continue;
      const wav = recent.wavOf(id);
      bytes += wav.length;
      if (bytes > MOST_BYTES) break;
      const clip = clipId(wav);
      const path = join(this.#folder, `${clip}.wav`);
      if (!existsSync(path)) await replaceFile(path, wav);
      unknown.unshift({ clip, sound });
    }
    const identified = sounds.map(({ label, clips }) => ({ label, clips: clips.slice(0, IDENTIFYING_TAKES) }));
    const index = JSON.stringify(v.parse(Index, { sounds: identified, history: history.save(), unknown }));
    if (index === this.#written) return;
    await replaceFile(join(this.#folder, INDEX), index);
    this.#written = index;
    const wanted = new Set([INDEX, ...unknown.map(({ clip }) => `${clip}.wav`)]);
    removeFiles(this.#folder, (name) => isArchiveFile(name) && !wanted.has(name));
  }
}
