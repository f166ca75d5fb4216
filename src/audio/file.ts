import { setImmediate } from "node:timers/promises";
import type { FileSummary } from "../engine/addon.ts";
import { FileDecoder } from "../engine/codecs.ts";
import type { MicrophoneArray } from "../engine/microphone-array.ts";
import { codeOf, messageOf, PinnaError } from "../errors.ts";

/** Blocks of 16 kHz mono samples. */
export type Blocks = AsyncIterable<Float32Array>;

export interface DecodeOptions {
  signal?: AbortSignal;
  onWarning?(message: string): void;
  /** Called before a block of a live stream in which a sample reached full scale. */
  onClipped?(): void;
  /** Whether it is to be learned from. It is then refused if its sound lies mostly above 8 kHz. */
  asTake?: boolean;
  /** Describes the input's channels, and is given their audio. */
  array?: MicrophoneArray;
}

export function badAudio(name: string, cause: string): PinnaError {
  return new PinnaError("bad-audio", `${name} ${cause}`);
}

export function cutShort(name: string): string {
  return `${name} is cut short; it was read as far as it goes`;
}

/** White noise that is recorded at 48 kHz keeps a third of its power, and can be taught. */
const LEAST_KEPT = 0.25;

/** Refuses a take whose sound lies mostly above 8 kHz. Call it once all is decoded. */
export function requireAudible(name: string, decoder: { keptShare: number }, { asTake }: DecodeOptions): void {
  if (asTake && decoder.keptShare < LEAST_KEPT)
    throw badAudio(
      name,
      "holds a sound that lies mostly above 8 kHz, where Pinna does not hear, so it cannot be taught",
    );
}

/** Runs `work`, and puts the input's name before the message of any "bad-audio" error. */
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
  options: DecodeOptions,
): AsyncGenerator<Float32Array, FileSummary> {
  const { signal, onWarning, array } = options;
  const decoder = named(name, () => new FileDecoder(descriptor, array));
  try {
    let count = 0;
    for (const block of decoder.blocks()) {
      yield block;
      if (++count % 8 === 0) await setImmediate();
      signal?.throwIfAborted();
    }
    requireAudible(name, decoder, options);
    const summary = decoder.summary();
    if (summary.cutShort) onWarning?.(cutShort(name));
    return summary;
  } finally {
    decoder.dispose();
  }
}
