// The recordings on the disk: clips/SOUND/CLIP.wav while they are taught, and trash/TIME-SOUND/CLIP.wav afterwards.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { mapConcurrently } from "../engine/training.ts";
import { DRAFT, isFull, moveAll, replaceFile } from "./files.ts";
import { fromFormat1 } from "./format.ts";
import { isCleanLabel } from "./label.ts";
import { IGNORED, liveSounds, type Manifest, ownersOf, type Records } from "./manifest.ts";

/** A folder of one sound's clips. */
export interface Shelf {
  path: string;
  sound: string;
  /** When it went to the trash, in milliseconds since 1970. Absent under clips/. */
  time?: number;
  names: string[];
  clips: string[];
}

const LABEL_FILE = "label.txt";
const SHELF = /^(?:(\d{1,15})-)?([0-9a-f]{24}|ignored)$/;
const CLIP = /^([0-9a-f]{24})\.wav$/;
export const MOST_WRITES = 8;

export function pathOn({ path }: Shelf, id: string): string {
  return join(path, `${id}.wav`);
}

/** The file's bytes, unless it is missing or is no longer the clip with this id. */
export async function readIntact(path: string, id: string): Promise<Buffer | undefined> {
  // Loaded late, as a process that only listens has no use for the memory that OpenSSL takes.
  const [{ clipId }, wav] = await Promise.all([import("./clip-id.ts"), readFile(path).catch(() => undefined)]);
  return wav && clipId(wav) === id ? wav : undefined;
}

/** Another process may move a folder at any moment. */
function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

function notedLabel({ path }: Shelf): string {
  return existsSync(join(path, LABEL_FILE)) ? readFileSync(join(path, LABEL_FILE), "utf8").trim() : "";
}

/** The label of a shelf that no manifest names. */
export function recoveredLabel(shelf: Shelf): string {
  const label = notedLabel(shelf);
  return isCleanLabel(label) ? label : `recovered ${shelf.sound.slice(0, 6)}`;
}

export class Recordings {
  readonly #clips: string;
  readonly #trash: string;

  constructor(store: string) {
    this.#clips = join(store, "clips");
    this.#trash = join(store, "trash");
  }

  pathOf(sound: string, id: string): string {
    return join(this.#clips, sound, `${id}.wav`);
  }

  shelves(): Shelf[] {
    return [this.#clips, this.#trash].flatMap((root) =>
      namesIn(root).flatMap((name) => {
        const [, time, sound] = SHELF.exec(name) ?? [];
        if (!sound) return [];
        const [path, names] = [join(root, name), namesIn(join(root, name))];
        const clips = names.flatMap((each) => CLIP.exec(each)?.[1] ?? []);
        return [{ path, sound, time: time ? Number(time) : undefined, names, clips }];
      }),
    );
  }

  /** Returns a function that reads a clip from wherever an intact copy now lies, the trash included. */
  finder(): (id: string) => Promise<Buffer | undefined> {
    const paths = new Map<string, string[]>();
    for (const shelf of this.shelves())
      for (const id of shelf.clips) paths.set(id, [...(paths.get(id) ?? []), pathOn(shelf, id)]);
    return async (id) => {
      for (const path of paths.get(id) ?? []) {
        const wav = await readIntact(path, id);
        if (wav) return wav;
      }
    };
  }

  /** A manifest of what lies under clips/. */
  recover(): Manifest {
    const shelves = this.shelves().filter(({ time }) => time === undefined);
    return fromFormat1({
      sounds: shelves
        .filter(({ sound }) => sound !== IGNORED)
        .map((shelf) => ({ id: shelf.sound, label: recoveredLabel(shelf), revision: 1 })),
      clips: shelves.flatMap(({ sound, clips }) => clips.map((id) => ({ id, sound, revision: 1 }))),
    });
  }

  /**
   * Puts each clip where the manifest says, and every other one in the trash. It deletes only a copy of a clip that
   * is intact in its place. Returns the ids that went to the trash.
   */
  async arrange(records: Records): Promise<string[]> {
    const [owners, shelves] = [ownersOf(records), this.shelves()];
    // Later than all that is in the trash, whatever the clock did.
    const now = shelves.reduce((latest, { time = 0 }) => Math.max(latest, time + 1), Date.now());
    const [moves, trashed]: [[string, string][], string[]] = [[], []];
    for (const shelf of shelves) {
      const strays = shelf.time === undefined ? shelf.clips.filter((id) => !owners.has(id)) : [];
      for (const id of shelf.clips.filter((each) => owners.has(each))) await this.#bringHome(shelf, id, owners);
      const bin = join(this.#trash, `${now}-${shelf.sound}`);
      // A sound that is gone takes its label along.
      const gone = strays.length > 0 && ![...owners.values()].includes(shelf.sound);
      if (gone) moves.push([shelf.path, bin]);
      else for (const id of strays) moves.push([pathOn(shelf, id), join(bin, `${id}.wav`)]);
      trashed.push(...strays);
    }
    await moveAll(moves);
    return trashed;
  }

  /** Removes half-written files and empty shelves, and notes each sound's label beside its clips. */
  async sweep({ sounds }: Records): Promise<void> {
    const labels = new Map(sounds.map(({ id, label }) => [id, label]));
    await mapConcurrently(this.shelves(), MOST_WRITES, async (shelf) => {
      const [{ path, names }, label] = [shelf, labels.get(shelf.sound)];
      for (const name of names.filter((each) => DRAFT.test(each))) await rm(join(path, name));
      if (names.every((name) => name === LABEL_FILE || DRAFT.test(name))) return rm(path, { recursive: true });
      if (label === undefined || notedLabel(shelf) === label) return;
      await replaceFile(join(path, LABEL_FILE), `${label}\n`).catch((error) => {
        if (!isFull(error)) throw error;
      });
    });
  }

  /** The copies of labels that the manifest holds too. */
  labelFiles(records: Records): string[] {
    return liveSounds(records).map(({ id }) => join(this.#clips, id, LABEL_FILE));
  }

  async #bringHome(shelf: Shelf, id: string, owners: Map<string, string>): Promise<void> {
    if (shelf.time === undefined && shelf.sound === owners.get(id)) return;
    const [path, home] = [pathOn(shelf, id), this.pathOf(owners.get(id) as string, id)];
    await ((await readIntact(home, id)) ? rm(path) : moveAll([[path, home]]));
  }
}
