import { existsSync, readFileSync, statSync } from "node:fs";
import { readdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { codeOf, messageOf, PinnaError } from "../errors.ts";
import { counted } from "../text.ts";
import { ModelCache } from "./cache.ts";
import { isFull, makeFolder, replaceFile, TEMPORARY, withLock } from "./files.ts";
import { manifestJson, parseManifest } from "./format.ts";
import { withStep } from "./history.ts";
import { idAmong, type Manifest, ownersOf, withinLimits } from "./manifest.ts";
import { MOST_WRITES, Recordings, readIntact } from "./recordings.ts";
import { eraseTrashed, expireTrash, type TrashedSound, trashOf } from "./trash.ts";

export function defaultStore(): string {
  return process.env.PINNA_STORE || join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "pinna");
}

/** Writes a clip's WAV file into the folder of the sound with this id. */
export type Keep = (sound: string, id: string, wav: Uint8Array) => Promise<void>;

/**
 * Gives a change's new manifest. It may call `keep` first, for each clip that the manifest will name.
 * The change is added to the history, unless the edit has changed the history itself.
 */
export type Edit = (manifest: Manifest, keep: Keep) => Promise<Manifest>;

type Prepare = (manifest: Manifest) => Promise<void>;

/** A folder of clips and the manifest that names them. Any number of processes may read it while one writes. */
export class Store {
  readonly folder: string;
  readonly cache: ModelCache;
  readonly recordings: Recordings;
  readonly #manifestPath: string;
  readonly #warn: (message: string) => void;
  /** The manifest as last read, and the inode, size and time of its file then. */
  #held?: { stamp: string; manifest: Manifest; damaged: boolean };

  constructor(folder: string, warn: (message: string) => void) {
    this.folder = resolve(folder);
    this.cache = new ModelCache(join(this.folder, "models"), warn);
    this.#manifestPath = join(this.folder, "manifest.json");
    this.recordings = new Recordings(this.folder);
    this.#warn = warn;
  }

  clipPath(sound: string, id: string): string {
    return this.recordings.pathOf(sound, id);
  }

  /** A clip's file. Throws if it is missing or altered. */
  async clipBytes(sound: string, id: string): Promise<Buffer> {
    const path = this.clipPath(sound, id);
    const wav = await readIntact(path, id);
    if (!wav) throw new PinnaError("bad-store", `${path} ${existsSync(path) ? "is damaged" : "does not exist"}`);
    return wav;
  }

  /** What the store holds now. It is the same object until the store changes. */
  read(): Manifest {
    const stats = this.#explained(() => statSync(this.#manifestPath, { throwIfNoEntry: false, bigint: true }));
    const stamp = stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : "none";
    if (this.#held?.stamp !== stamp) this.#held = { stamp, ...this.#load(stats !== undefined) };
    return this.#held.manifest;
  }

  /** What was forgotten and can still come back, newest first. */
  trash(): TrashedSound[] {
    return trashOf(this.recordings, this.read());
  }

  /**
   * Applies an edit whole or not at all. Clips reach the disk first, then the manifest that names them, and only then
   * does anything go to the trash. `prepare` sees the new manifest before it is written, and may still refuse it.
   */
  change(edit: Edit, prepare: Prepare, signal?: AbortSignal): Promise<Manifest> {
    return this.#locked(() => this.#commit(edit, prepare, signal), signal);
  }

  /** A change to the manifest that touches no clip or label. It reads no folder, so it is quick in a large store too. */
  amend(edit: (manifest: Manifest) => Manifest): Promise<Manifest> {
    return this.#locked(async () => {
      const before = await this.#begin();
      await this.#write(withStep(before, edit(before)));
      return this.read();
    });
  }

  /** Deletes examples in the trash for good, each given by its id or the start of it. */
  erase(starts: string[]): Promise<void> {
    return this.#locked(async () => {
      const trashed = this.trash().flatMap(({ clips }) => clips);
      const ids = starts.map((start) => idAmong(trashed, start, "example in the trash"));
      await eraseTrashed(this.recordings, this.read(), ids);
      await this.recordings.sweep(this.read());
    });
  }

  async #locked<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const onWait = (): void => this.#warn(`waiting for another process to finish writing to ${this.folder}`);
    try {
      this.read();
      await makeFolder(this.folder, 0o700);
      return await withLock(join(this.folder, "lock"), work, { signal, onWait });
    } catch (error) {
      throw this.#explain(error);
    }
  }

  /** Reads the manifest afresh for a change, and makes sure that a whole one is on the disk. */
  async #begin(): Promise<Manifest> {
    this.#held = undefined;
    const before = this.read();
    if (this.#isDamaged()) await rename(this.#manifestPath, `${this.#manifestPath}.damaged`);
    // A manifest is written before the first clip, so clips without one always mean that it was lost.
    if (!existsSync(this.#manifestPath)) await this.#write(before);
    return before;
  }

  async #commit(edit: Edit, prepare: Prepare, signal?: AbortSignal): Promise<Manifest> {
    const before = await this.#begin();
    await this.#tidy(() => this.#trashStrays(before));
    // Up to MOST_WRITES clips are flushed while the next ones are read.
    const [writes, created]: [Promise<void>[], [string, string][]] = [[], []];
    const keep: Keep = async (sound, id, wav) => {
      const path = this.clipPath(sound, id);
      if (!existsSync(path)) created.push([sound, id]);
      await makeFolder(dirname(path));
      const write = replaceFile(path, wav);
      write.catch(() => {}); // awaited below
      await writes[writes.push(write) - MOST_WRITES];
    };
    try {
      const after = withinLimits(await edit(before, keep));
      await Promise.all(writes);
      await prepare(after);
      signal?.throwIfAborted();
      await this.#write(after.history === before.history ? withStep(before, after) : after);
      await this.#tidy(async () => {
        await this.recordings.arrange(after);
        await expireTrash(this.recordings, after);
      });
      return this.read();
    } catch (error) {
      await Promise.allSettled(writes);
      const owners = ownersOf(this.read());
      for (const [sound, id] of created)
        if (owners.get(id) !== sound) await rm(this.clipPath(sound, id), { force: true });
      throw error;
    } finally {
      await this.#tidy(() => this.#removeLeftovers(this.read()));
    }
  }

  #isDamaged(): boolean {
    return this.#held?.damaged ?? false;
  }

  /** On a full disk it makes room, by deleting files that can be made again. */
  async #write(manifest: Manifest): Promise<void> {
    const text = `${manifestJson(manifest, 1)}\n`;
    let spare: string[] | undefined;
    for (let count = 1; ; count *= 2) {
      try {
        return await replaceFile(this.#manifestPath, text);
      } catch (error) {
        spare ??= [...(await this.cache.files()), ...this.recordings.labelFiles(manifest)];
        if (!isFull(error) || spare.length === 0) throw error;
        for (const path of spare.splice(0, count)) await rm(path, { force: true });
      }
    }
  }

  /** Runs clean-up work. If it fails, no data is lost, so that is only a warning. */
  #tidy(work: () => Promise<void>): Promise<void> {
    return work().catch((error) => this.#warn(`${this.folder} could not be tidied: ${messageOf(error)}`));
  }

  /** Puts right the clips that a crash, or a manifest from a backup, has left in the wrong place. */
  async #trashStrays(manifest: Manifest): Promise<void> {
    const { length } = await this.recordings.arrange(manifest);
    if (length > 0)
      this.#warn(
        `${counted(length, "recording")} that the manifest does not name went to the trash; see "pinna restore"`,
      );
  }

  async #removeLeftovers(manifest: Manifest): Promise<void> {
    await this.cache.prune(new Set(ownersOf(manifest).keys()));
    for (const name of await readdir(this.folder))
      if (name.startsWith("manifest.json") && TEMPORARY.test(name)) await rm(join(this.folder, name));
    await this.recordings.sweep(manifest);
  }

  #load(exists: boolean): { manifest: Manifest; damaged: boolean } {
    let fault = `${this.#manifestPath} is missing`;
    if (exists) {
      const bytes = this.#explained(() => readFileSync(this.#manifestPath));
      try {
        return { manifest: parseManifest(bytes, this.#manifestPath), damaged: false };
      } catch (error) {
        // Without Pinna's lock file or clips beside it, this is some other program's manifest.json.
        const ours = existsSync(join(this.folder, "lock")) || this.recordings.folders().length > 0;
        if (!ours)
          throw new PinnaError(
            codeOf(error) === "unsupported" ? "unsupported" : "bad-store",
            `${this.folder} is not a store that this Pinna can open: ${messageOf(error)}`,
          );
        if (codeOf(error) !== "bad-store") throw error;
        fault = messageOf(error);
      }
    }
    const manifest = this.recordings.recover();
    if (exists || manifest.clips.length > 0) this.#warn(`${fault}; the list of sounds was rebuilt from the clips`);
    return { manifest, damaged: exists };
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
