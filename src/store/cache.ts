import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { codeOf } from "../errors.ts";
import { inheritOwner } from "./files.ts";

/** Each file begins with a CRC-32 of the rest. */
const CHECK_BYTES = 4;

/** Models and features that were computed from the clips. All can be computed again, so no failure here is fatal. */
export class ModelCache {
  readonly #folder: string;
  readonly #warn: (message: string) => void;

  constructor(folder: string, warn: (message: string) => void) {
    this.#folder = folder;
    this.#warn = warn;
  }

  /**
   * The value stored as `name`, if it was made for this `key`; otherwise what `make` gives, which is then stored.
   * A name that holds a clip's id lasts as long as that clip.
   */
  async remember<Value>(name: string, key: string, make: () => Promise<Value>): Promise<Value> {
    const path = join(this.#folder, `${name}.bin`);
    const held = this.#read(path);
    if (held?.key === key) return held.value as Value;
    const value = await make();
    const body = serialize({ key, value });
    const check = Buffer.alloc(CHECK_BYTES);
    check.writeUInt32LE(crc32(body));
    try {
      // Not flushed, so this takes less time than handing it to another thread would.
      if (mkdirSync(this.#folder, { recursive: true })) inheritOwner(this.#folder);
      writeFileSync(`${path}.${process.pid}.tmp`, Buffer.concat([check, body]));
      inheritOwner(`${path}.${process.pid}.tmp`);
      renameSync(`${path}.${process.pid}.tmp`, path);
    } catch {
      // On a full or read-only disk, Pinna goes on with the model in memory.
    }
    return value;
  }

  /** Removes what was worked out from clips that are gone. */
  async prune(clips: Set<string>): Promise<void> {
    for (const name of await readdir(this.#folder).catch(() => [])) {
      const clip = /[0-9a-f]{24}/.exec(name)?.[0];
      if (clips.size === 0 || name.endsWith(".tmp") || (clip && !clips.has(clip)))
        await rm(join(this.#folder, name), { force: true });
    }
  }

  /** Every file's path, in the order in which to delete them on a full disk: half-written ones first. */
  async files(): Promise<string[]> {
    const paths = (await readdir(this.#folder).catch(() => [])).map((name) => join(this.#folder, name));
    return paths.sort((a, b) => Number(b.endsWith(".tmp")) - Number(a.endsWith(".tmp")));
  }

  #read(path: string): { key: string; value: unknown } | undefined {
    try {
      const bytes = readFileSync(path);
      if (bytes.readUInt32LE() === crc32(bytes.subarray(CHECK_BYTES))) return deserialize(bytes.subarray(CHECK_BYTES));
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
    }
    this.#warn(`${path} is damaged; it is being rebuilt from the clips`);
    return undefined;
  }
}
