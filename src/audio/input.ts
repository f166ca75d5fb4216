// Everything that Pinna takes as audio, brought to blocks of 16 kHz mono.
import { closeSync, createReadStream, fstatSync, openSync, statSync } from "node:fs";
import { isStream } from "../board/microphones.ts";
import { rowsOf } from "../engine/arrays.ts";
import { Converter } from "../engine/codecs.ts";
import { codeOf, messageOf, PinnaError } from "../errors.ts";
import { badAudio, type DecodeOptions, decodeFile, named, requireAudible } from "./file.ts";
import { decodeMedia, decodeStream } from "./stream.ts";

/** Samples in memory, interleaved if there are several channels. */
export interface Samples {
  samples: Float32Array;
  rate: number;
  channels?: number;
}

/** A file's path, a file's bytes whole or as a stream, or samples. */
export type AudioInput = string | Uint8Array | AsyncIterable<Uint8Array> | Samples;

const CAUSES: Record<string, string> = { ENOENT: "does not exist", EACCES: "may not be read by this user" };

export function nameOf(input: AudioInput): string {
  return typeof input === "string" ? input : "the input";
}

function open(path: string): number | undefined {
  if (isStream(path)) throw badAudio("the input", "is a stream's address, which only listen and serve take");
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new Error("it is a folder");
    return stats.isFile() ? openSync(path, "r") : undefined;
  } catch (error) {
    throw badAudio(path, CAUSES[codeOf(error) ?? ""] ?? `cannot be read: ${messageOf(error)}`);
  }
}

async function* decodePath(path: string, options: DecodeOptions): AsyncGenerator<Float32Array> {
  const descriptor = open(path);
  if (descriptor !== undefined) {
    try {
      if (yield* decodeMedia(descriptor, path, options)) return;
      if (fstatSync(descriptor).size > 0 && (yield* decodeFile(descriptor, path, options)).frames > 0) return;
    } finally {
      closeSync(descriptor);
    }
  }
  // A pipe, or a recording saved from one, whose header says that it has no samples.
  yield* decodeStream(createReadStream(path), path, options);
}

function* convert({ samples, rate, channels = 1 }: Samples, options: DecodeOptions): Generator<Float32Array> {
  const converter = named("the input", () => new Converter(rate, channels, options.array));
  try {
    for (const block of rowsOf(samples, 8192 * channels)) yield converter.push(block);
    yield converter.flush();
    requireAudible("the input", converter, options);
  } finally {
    converter.dispose();
  }
}

async function* once(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  yield bytes;
}

function blocksOf(input: AudioInput, options: DecodeOptions): AsyncIterable<Float32Array> | Iterable<Float32Array> {
  if (typeof input === "string") return decodePath(input, options);
  if (input instanceof Uint8Array) return decodeStream(once(input), nameOf(input), options);
  if (typeof input === "object" && input !== null) {
    if (Symbol.asyncIterator in input) return decodeStream(input, nameOf(input), options);
    if (input.samples instanceof Float32Array) return convert(input, options);
  }
  throw new PinnaError(
    "invalid-argument",
    "audio must be a path, a file's bytes, a stream of them, or { samples, rate }",
  );
}

/** Streams any input in constant memory. Throws "bad-audio", naming the input and the cause. */
export async function* decode(input: AudioInput, options: DecodeOptions = {}): AsyncGenerator<Float32Array> {
  let any = false;
  for await (const block of blocksOf(input, options)) {
    any ||= block.length > 0;
    yield block;
  }
  if (!any) throw badAudio(nameOf(input), "is empty: it has a header but no samples");
}
