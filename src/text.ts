// Text as people write and read it.
import { readFileSync } from "node:fs";
import { codeOf, messageOf, PinnaError } from "./errors.ts";
import { LIMITS, requireFileWithin } from "./limits.ts";

/** A text file in UTF-8, with or without a byte order mark. */
export function readText(path: string): string {
  requireFileWithin(path, LIMITS.textBytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const cause =
      codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? "is not UTF-8 text; save it as UTF-8"
        : `cannot be read: ${messageOf(error)}`;
    throw new PinnaError("invalid-argument", `${path} ${cause}`);
  }
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
