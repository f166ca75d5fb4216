import { statSync } from "node:fs";
import { PinnaError } from "./errors.ts";

/** Input past one of these is refused. docs/commands.md lists them for users. */
export const LIMITS = {
  labelCharacters: 100,
  /** Of one example, and of what `classify` judges in a longer file. */
  clipSeconds: 30,
  sounds: 500,
  examples: 5000,
  /** A clip of `clipSeconds`, with its header. */
  clipBytes: 1 << 20,
  uploadBytes: 48 << 20,
  /** Of the robot's own noise, recorded in one go. */
  noiseSeconds: 300,
  /** A manifest, annotations, settings or a profile. */
  textBytes: 8 << 20,
  /** An export of `examples` clips of `clipBytes`. */
  bundleBytes: 6 * 2 ** 30,
  /** How long forgotten recordings are kept, and how much of them. */
  trashDays: 30,
  trashBytes: 50 << 20,
} as const;

export function requireAtMost(count: number, most: number, what: string): void {
  if (count > most) throw new PinnaError("over-limit", `Pinna takes at most ${most} ${what}`);
}

/** Refuses a file by its size, before any of it is read. A missing one is left for its reader to report. */
export function requireFileWithin(path: string, mostBytes: number): void {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > mostBytes)
    throw new PinnaError("over-limit", `${path} is over the ${mostBytes / 2 ** 20} MB that such a file may be`);
}
