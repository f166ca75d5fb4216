// The recordings on the disk: clips/SOUND/CLIP.wav while they are taught, and trash/TIME-SOUND/CLIP.wav afterwards.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { mapConcurrently } from "../engine/training.ts";
import { isFull, moveAll, replaceFile, TEMPORARY } from "./files.ts";
import { fromFormat1 } from "./format.ts";
import { isCleanLabel } from "./label.ts";
import { IGNORED, liveSounds, type Manifest, ownersOf, type Records } from "./manifest.ts";

/** A folder of one sound's clips, under clips/ or trash/. */
export interface ClipFolder {
  path: string;
  /** The sound's id. */
  sound: string;
  /** When it went to the trash, in milliseconds since 1970. Absent under clips/. */
  time?: number;
  /** The names of all its files. */
  names: string[];
  /** The ids of its clips. */
  clips: string[];
}

const LABEL_FILE = "label.txt";
const FOLDER_NAME = /^(?:(\d{1,15})-)?([0-9a-f]{24}|ignored)$/;
const CLIP = /^([0-9a-f]{24})\.wav$/;
export const MOST_WRITES = 8;

export function pathIn({ path }: ClipFolder, id: string): string {
  return join(path, `${id}.wav`);
}

/** The file's bytes, unless it is missing or is no longer the clip with this id. */
export async function readIntact(path: string, id: string): Promise<Buffer | undefined> {
  // Loaded late, as a process that only listens has no use for the memory that OpenSSL takes.
  const [{ clipId }, wav] = await Promise.all([import("./clip-id.ts"), readFile(path).catch(() => undefined)]);
  return wav && clipId(wav) === id ? wav : undefined;
}

/** Empty if the folder is gone, as another process may have moved it. */
function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

function savedLabel({ path }: ClipFolder): string {
  return existsSync(join(path, LABEL_FILE)) ? readFileSync(join(path, LABEL_FILE), "utf8").trim() : "";
}

/** For a folder that the manifest does not name: the label in its label.txt, or else a made-up one. */
export function recoveredLabel(folder: ClipFolder): string {
  const label = savedLabel(folder);
  return isCleanLabel(label) ? label : `recovered ${folder.sound.slice(0, 6)}`;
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

  folders(): ClipFolder[] {
    return [this.#clips, this.#trash].flatMap((root) =>
      namesIn(root).flatMap((name) => {
        const [, time, sound] = FOLDER_NAME.exec(name) ?? [];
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
    for (const folder of this.folders())
      for (const id of folder.clips) paths.set(id, [...(paths.get(id) ?? []), pathIn(folder, id)]);
    return async (id) => {
      for (const path of paths.get(id) ?? []) {
        const wav = await readIntact(path, id);
        if (wav) return wav;
      }
    };
  }

  /** A manifest of what lies under clips/. */
  recover(): Manifest {
    const folders = this.folders().filter(({ time }) => time === undefined);
    return fromFormat1({
      sounds: folders
        .filter(({ sound }) => sound !== IGNORED)
        .map((folder) => ({ id: folder.sound, label: recoveredLabel(folder), revision: 1 })),
      clips: folders.flatMap(({ sound, clips }) => clips.map((id) => ({ id, sound, revision: 1 }))),
    });
  }

  /**
   * Puts each clip where the manifest says, and every other one in the trash. It deletes only a copy of a clip that
   * is intact in its place. Returns the ids that went to the trash.
   */
  async arrange(records: Records): Promise<string[]> {
    const [owners, folders] = [ownersOf(records), this.folders()];
    // Later than all that is in the trash, whatever the clock did.
    const now = folders.reduce((latest, { time = 0 }) => Math.max(latest, time + 1), Date.now());
    const [moves, trashed]: [[string, string][], string[]] = [[], []];
    for (const folder of folders) {
      const strays = folder.time === undefined ? folder.clips.filter((id) => !owners.has(id)) : [];
      for (const id of folder.clips.filter((each) => owners.has(each))) await this.#putInPlace(folder, id, owners);
      const bin = join(this.#trash, `${now}-${folder.sound}`);
      // If the whole sound is gone, its folder moves, so that label.txt goes with it.
      const gone = strays.length > 0 && ![...owners.values()].includes(folder.sound);
      if (gone) moves.push([folder.path, bin]);
      else for (const id of strays) moves.push([pathIn(folder, id), join(bin, `${id}.wav`)]);
      trashed.push(...strays);
    }
    await moveAll(moves);
    return trashed;
  }

  /** Removes half-written files and empty folders, and notes each sound's label beside its clips. */
  async sweep({ sounds }: Records): Promise<void> {
    const labels = new Map(sounds.map(({ id, label }) => [id, label]));
    await mapConcurrently(this.folders(), MOST_WRITES, async (folder) => {
      const [{ path, names }, label] = [folder, labels.get(folder.sound)];
      for (const name of names.filter((each) => TEMPORARY.test(each))) await rm(join(path, name));
      if (names.every((name) => name === LABEL_FILE || TEMPORARY.test(name))) return rm(path, { recursive: true });
      if (label === undefined || savedLabel(folder) === label) return;
      await replaceFile(join(path, LABEL_FILE), `${label}\n`).catch((error) => {
        if (!isFull(error)) throw error;
      });
    });
  }

  /** The label.txt files that only repeat what the manifest says, and so can be deleted on a full disk. */
  labelFiles(records: Records): string[] {
    return liveSounds(records).map(({ id }) => join(this.#clips, id, LABEL_FILE));
  }

  async #putInPlace(folder: ClipFolder, id: string, owners: Map<string, string>): Promise<void> {
    if (folder.time === undefined && folder.sound === owners.get(id)) return;
    const [path, home] = [pathIn(folder, id), this.pathOf(owners.get(id) as string, id)];
    await ((await readIntact(home, id)) ? rm(path) : moveAll([[path, home]]));
  }
}
