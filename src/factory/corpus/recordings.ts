// The folder of training recordings, and which of them are kept out of training.
import { basename, dirname, extname, join } from "node:path";
import { crc32 } from "node:zlib";
import { audioFilesIn, isFolder } from "../../audio/folders.ts";

/** The sub-folders that hold each kind. */
const FOLDERS = {
  sounds: ["sounds", "more-sounds"],
  speech: ["speech"],
  words: ["words"],
  music: ["music"],
  rooms: ["rooms"],
};
const HELD_OUT_ONE_IN = 9;

/** Paths. */
export type Recordings = Record<keyof typeof FOLDERS, string[]>;

/** Files whose names differ only in their numbers are takes of one source. */
export function sourceOf(path: string): string {
  const name = basename(path, extname(path));
  return `${basename(dirname(path))}/${name.replace(/(?<=[a-z])[-_]?\d[\da-f]*$/i, "")}`;
}

/** A source is on one side with all of its files. */
export function listRecordings(folder: string, side: "training" | "heldOut"): Recordings {
  const filesIn = (names: string[]): string[] =>
    names
      .map((name) => join(folder, name))
      .filter(isFolder)
      .flatMap((path) => audioFilesIn(path))
      .filter((path) => (crc32(sourceOf(path)) % HELD_OUT_ONE_IN === 0) === (side === "heldOut"));
  return Object.fromEntries(Object.entries(FOLDERS).map(([kind, names]) => [kind, filesIn(names)])) as Recordings;
}
