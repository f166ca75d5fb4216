import { setImmediate } from "node:timers/promises";
import type { FileSummary } from "../engine/addon.ts";
import { native } from "../engine/load.ts";
import { codeOf, messageOf, PinnaError } from "../errors.ts";
import type { MicrophoneArray } from "./array.ts";

/** Blocks of 16 kHz mono samples. */
export type Blocks = AsyncIterable<Float32Array>;

export interface Reading {
  signal?: AbortSignal;
  onWarning?(message: string): void;
  /** Called before a block of a live stream in which a sample reached full scale. */
  onClipped?(): void;
  /** Describes the input's channels, and is given their audio. */
  array?: MicrophoneArray;
}

export function badAudio(name: string, cause: string): PinnaError {
  return new PinnaError("bad-audio", `${name} ${cause}`);
}

export function cutShort(name: string): string {
  return `${name} is cut short; it was read as far as it goes`;
}

/** The decoders give a cause but cannot know the name. */
export function named<Result>(name: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw codeOf(error) === "bad-audio" ? badAudio(name, messageOf(error)) : error;
  }
}

/** Decodes an open file of any format that libsndfile knows. Returns what the file turned out to hold. */
export async function* decodeFile(
  descriptor: number,
  name: string,
  { signal, onWarning, array }: Reading,
): AsyncGenerator<Float32Array, FileSummary> {
  const decoder = named(name, () => native().newFileDecoder(descriptor, array));
  try {
    for (
      let count = 1, block = native().fileRead(decoder);
      block.length > 0;
      count++, block = native().fileRead(decoder)
    ) {
      yield block;
      if (count % 8 === 0) await setImmediate();
      signal?.throwIfAborted();
    }
    const summary = native().fileSummary(decoder);
    if (summary.cutShort) onWarning?.(cutShort(name));
    return summary;
  } finally {
    native().dispose(decoder);
  }
}
