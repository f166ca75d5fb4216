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
  manifestBytes: 16 << 20,
} as const;

export function requireAtMost(count: number, most: number, what: string): void {
  if (count > most) throw new PinnaError("over-limit", `Pinna takes at most ${most} ${what}`);
}
