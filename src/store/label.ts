import { PinnaError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { labelKey } from "./label-key.ts";

const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029]/u;

function faultOf(label: string): string | undefined {
  if (label === "") return "is empty";
  if ([...label].length > LIMITS.labelCharacters) return `is longer than ${LIMITS.labelCharacters} characters`;
  return UNPRINTABLE.test(label) ? "holds a line break or another control character" : undefined;
}

/** A label as it is stored: any one line of text, trimmed, and composed so that "Tür" is the same from every keyboard. */
export function cleanLabel(text: string): string {
  if (typeof text !== "string") throw new PinnaError("invalid-argument", "a label must be a string");
  const label = text.normalize("NFC").trim();
  const fault = faultOf(label);
  if (fault) throw new PinnaError("invalid-argument", `the label ${JSON.stringify(label.slice(0, 40))} ${fault}`);
  return label;
}

export function isCleanLabel(text: string): boolean {
  return text === text.normalize("NFC").trim() && faultOf(text) === undefined;
}

/** Refuses a new sound's label if nothing of it can be seen. */
export function requireVisible(label: string): void {
  if (labelKey(label) === "") throw new PinnaError("invalid-argument", "the label holds only invisible characters");
}

/** The label that `typed` means, if any. An exact match wins. */
export function labelAmong(labels: Iterable<string>, typed: string): string | undefined {
  const all = new Set(labels);
  if (all.has(typed)) return typed;
  const key = labelKey(typed);
  const [first, second] = [...all].filter((label) => labelKey(label) === key);
  if (second === undefined) return first;
  throw new PinnaError("invalid-argument", `"${typed}" could mean "${first}" or "${second}"; type one of them exactly`);
}
