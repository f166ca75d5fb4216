import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { readdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { mapConcurrently } from "../engine/training.ts";
import { codeOf, messageOf, PinnaError } from "../errors.ts";
import { ModelCache } from "./cache.ts";
import { makeFolder, replaceFile, withLock } from "./files.ts";
import { isCleanLabel } from "./label.ts";
import { amended, EMPTY, ID, IGNORED, liveClips, type Manifest, parseManifest, withinLimits } from "./manifest.ts";

export function defaultStore(): string {
  return process.env.PINNA_STORE || join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "pinna");
}

/** Gives a change's new manifest. It may call `keep` first, for each clip that the manifest will name. */
export type Edit = (
  manifest: Manifest,
  keep: (sound: string, id: string, wav: Uint8Array) => Promise<void>,
) => Promise<Manifest>;

const LABEL_FILE = "label.txt";
const MOST_WRITES = 8;

/** A folder of clips and the manifest that names them. Any number of processes may read it while one writes. */
export class Store {
  readonly folder: string;
  readonly cache: ModelCache;
  readonly #manifestPath: string;
  readonly #clips: string;
  readonly #warn: (message: string) => void;
  #held?: { stamp: string; manifest: Manifest; damaged: boolean };

  constructor(folder: string, warn: (message: string) => void) {
    this.folder = resolve(folder);
    this.cache = new ModelCache(join(this.folder, "models"), warn);
    this.#manifestPath = join(this.folder, "manifest.json");
    this.#clips = join(this.folder, "clips");
    this.#warn = warn;
  }

  clipPath(sound: string, id: string): string {
    return join(this.#clips, sound, `${id}.wav`);
  }

  /** What the store holds now. It is the same object until the store changes. */
  read(): Manifest {
    const stats = this.#explained(() => statSync(this.#manifestPath, { throwIfNoEntry: false, bigint: true }));
    const stamp = stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : "none";
    if (this.#held?.stamp !== stamp) this.#held = { stamp, ...this.#load(stats !== undefined) };
    return this.#held.manifest;
  }

  /**
   * Applies an edit whole or not at all. Clips reach the disk first, then the manifest that names them, and only
   * then is anything removed. `prepare` sees the new manifest before it is written, and may still refuse it.
   */
  async change(edit: Edit, prepare: (manifest: Manifest) => Promise<void>, signal?: AbortSignal): Promise<Manifest> {
    const onWait = (): void => this.#warn(`waiting for another process to finish writing to ${this.folder}`);
    try {
      this.read();
      await makeFolder(this.folder, 0o700);
      return await withLock(join(this.folder, "lock"), () => this.#commit(edit, prepare, signal), { signal, onWait });
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async #commit(edit: Edit, prepare: (manifest: Manifest) => Promise<void>, signal?: AbortSignal): Promise<Manifest> {
    this.#held = undefined;
    const before = this.read();
    // A manifest always comes before the first clip, so clips without one can only mean that it was lost.
    if (this.#isDamaged()) await rename(this.#manifestPath, `${this.#manifestPath}.damaged`);
    if (!existsSync(this.#manifestPath)) await this.#write(before);
    // Clips are flushed while the next ones are read.
    const writes: Promise<void>[] = [];
    const keep = async (sound: string, id: string, wav: Uint8Array): Promise<void> => {
      await makeFolder(join(this.#clips, sound));
      const write = replaceFile(this.clipPath(sound, id), wav);
      write.catch(() => {}); // awaited below
      await writes[writes.push(write) - MOST_WRITES];
    };
    try {
      const after = withinLimits(await edit(before, keep));
      await Promise.all(writes);
      await prepare(after);
      signal?.throwIfAborted();
      if (after !== before) await this.#write(after);
      return this.read();
    } finally {
      await Promise.allSettled(writes);
      await this.#tidy(this.read()).catch((error) =>
        this.#warn(`${this.folder} could not be tidied: ${messageOf(error)}`),
      );
    }
  }

  #isDamaged(): boolean {
    return this.#held?.damaged ?? false;
  }

  #write(manifest: Manifest): Promise<void> {
    return replaceFile(this.#manifestPath, `${JSON.stringify(manifest, null, 1)}\n`);
  }

  /** Removes Pinna's own files that the manifest does not name, and notes each sound's label beside its clips. */
  async #tidy(manifest: Manifest): Promise<void> {
    const live = liveClips(manifest);
    const wanted = new Set(live.map(({ sound, id }) => this.clipPath(sound as string, id)));
    const labels = new Map(manifest.sounds.map(({ id, label }) => [id, `${label}\n`]));
    await mapConcurrently(this.#soundFolders(), MOST_WRITES, async (sound) => {
      const folder = join(this.#clips, sound);
      const names = await readdir(folder);
      const ours = (name: string): boolean =>
        ID.test(name.slice(0, 24)) || (name.startsWith(LABEL_FILE) && name !== LABEL_FILE);
      const stale = names.filter((name) => ours(name) && !wanted.has(join(folder, name)));
      for (const name of stale) await rm(join(folder, name));
      const label = labels.get(sound);
      if (names.every((name) => name === LABEL_FILE || stale.includes(name))) await rm(folder, { recursive: true });
      else if (label && `${this.#labelIn(sound)}\n` !== label) await replaceFile(join(folder, LABEL_FILE), label);
    });
    for (const name of await readdir(this.folder)) {
      if (/^manifest\.json\.\d+-\d+\.tmp$/.test(name)) await rm(join(this.folder, name));
    }
    await this.cache.prune(new Set(live.map(({ id }) => id)));
  }

  #soundFolders(): string[] {
    return existsSync(this.#clips) ? readdirSync(this.#clips).filter((name) => ID.test(name) || name === IGNORED) : [];
  }

  #labelIn(sound: string): string {
    const path = join(this.#clips, sound, LABEL_FILE);
    return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
  }

  #load(exists: boolean): { manifest: Manifest; damaged: boolean } {
    let fault = `${this.#manifestPath} is missing`;
    if (exists) {
      const bytes = this.#explained(() => readFileSync(this.#manifestPath));
      try {
        return { manifest: parseManifest(bytes, this.#manifestPath), damaged: false };
      } catch (error) {
        // Without Pinna's lock file or clips beside it, this is some other program's manifest.json.
        const ours = existsSync(join(this.folder, "lock")) || this.#soundFolders().length > 0;
        if (!ours)
          throw new PinnaError(
            codeOf(error) === "unsupported" ? "unsupported" : "bad-store",
            `${this.folder} is not a store that this Pinna can open: ${messageOf(error)}`,
          );
        if (codeOf(error) !== "bad-store") throw error;
        fault = messageOf(error);
      }
    }
    const manifest = this.#recover();
    if (exists || manifest.clips.length > 0) this.#warn(`${fault}; the list of sounds was rebuilt from the clips`);
    return { manifest, damaged: exists };
  }

  #recover(): Manifest {
    const folders = this.#soundFolders();
    const sounds = folders
      .filter((id) => id !== IGNORED)
      .map((id) => ({
        id,
        label: isCleanLabel(this.#labelIn(id)) ? this.#labelIn(id) : `recovered ${id.slice(0, 6)}`,
      }));
    const clips = folders.flatMap((sound) =>
      readdirSync(join(this.#clips, sound)).flatMap((name) =>
        name.endsWith(".wav") && ID.test(name.slice(0, -4)) ? [{ id: name.slice(0, -4), sound }] : [],
      ),
    );
    return amended(EMPTY, sounds, clips);
  }

  #explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #explain(error: unknown): unknown {
    const causes: Record<string, string> = {
      ENOSPC: "is on a full disk",
      EDQUOT: "is on a full disk",
      EROFS: "is on a read-only disk",
      EACCES: "may not be used by this user",
      ENOTDIR: "is not a folder",
      EEXIST: "is not a folder",
    };
    const cause = causes[codeOf(error) ?? ""];
    return cause
      ? new PinnaError("bad-store", `the store ${this.folder} ${cause}; nothing was changed`, { cause: error })
      : error;
  }
}
