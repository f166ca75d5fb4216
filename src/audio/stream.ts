import { appendFileSync, closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StreamDecoder } from "../engine/codecs.ts";
import { badAudio, cutShort, type DecodeOptions, decodeFile, named, requireAudible } from "./file.ts";
import { containerOf, soundTrack } from "./media.ts";

const MOST_PUSHED = 1 << 16;
const MOST_SPOOLED = 1 << 30;

/** The source's chunks, but a read that has stalled gives way to an abort. */
function abortable(
  bytes: AsyncIterable<Uint8Array>,
  signal?: AbortSignal,
): AsyncIterator<Uint8Array> & { close(): unknown } {
  const chunks = bytes[Symbol.asyncIterator]();
  let interrupt: ((reason: unknown) => void) | undefined;
  const abort = (): void => interrupt?.(signal?.reason);
  signal?.addEventListener("abort", abort);
  const next = (): Promise<IteratorResult<Uint8Array>> =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      interrupt = reject;
      chunks.next().then(resolve, reject);
    });
  const close = (): unknown => {
    signal?.removeEventListener("abort", abort);
    // Closing waits for the read in progress.
    return signal?.aborted ? void chunks.return?.().catch(() => {}) : chunks.return?.();
  };
  return { next, close };
}

/** A nameless temporary file, opened for writing and for reading. */
function openSpool(): { writer: number; reader: number } {
  const folder = mkdtempSync(join(tmpdir(), "pinna-"));
  try {
    return { writer: openSync(join(folder, "audio"), "w"), reader: openSync(join(folder, "audio"), "r") };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Decodes an open file if it is of a kind that needs ffmpeg, and returns whether it was. */
export async function* decodeMedia(
  descriptor: number,
  name: string,
  options: DecodeOptions,
): AsyncGenerator<Float32Array, boolean> {
  const container = containerOf(descriptor);
  if (container) yield* decodeStream(soundTrack(descriptor, container, name, options), name, options);
  return container !== undefined;
}

/** Compressed formats need seeking, so they are decoded once the stream has ended. */
async function* decodeSpooled(
  start: Uint8Array[],
  rest: AsyncIterator<Uint8Array>,
  name: string,
  options: DecodeOptions,
): AsyncGenerator<Float32Array> {
  const { writer, reader } = openSpool();
  try {
    appendFileSync(writer, Buffer.concat(start));
    for (let size = 0, next = await rest.next(); !next.done; next = await rest.next()) {
      size += next.value.length;
      if (size > MOST_SPOOLED) throw badAudio(name, "is over 1 GB and is not WAV; pipe it as WAV or give its path");
      appendFileSync(writer, next.value);
    }
    if (!(yield* decodeMedia(reader, name, options))) yield* decodeFile(reader, name, options);
  } finally {
    closeSync(writer);
    closeSync(reader);
  }
}

/** Decodes the bytes of an audio file as they arrive. Uncompressed WAV is decoded live, whatever length its header gives. */
export async function* decodeStream(
  bytes: AsyncIterable<Uint8Array>,
  name: string,
  options: DecodeOptions,
): AsyncGenerator<Float32Array> {
  const decoder = new StreamDecoder(options.array);
  const chunks = abortable(bytes, options.signal);
  const header: Uint8Array[] = [];
  let decoding = false;
  try {
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) {
      const chunk = next.value;
      for (let at = 0; at < chunk.length; at += MOST_PUSHED) {
        const samples = named(name, () => decoder.push(chunk.subarray(at, at + MOST_PUSHED)));
        if (options.onClipped && decoder.clipped) options.onClipped();
        if (samples.length > 0) yield samples;
      }
      decoding ||= ["samples", "partway"].includes(decoder.state);
      if (decoding) continue;
      header.push(Buffer.from(chunk)); // copied, as the microphone frees each chunk
      if (decoder.state === "unsuitable") break;
    }
    if (!decoding && header.every((chunk) => chunk.length === 0)) throw badAudio(name, "is empty");
    if (!decoding) return yield* decodeSpooled(header, chunks, name, options);
    yield decoder.flush();
    requireAudible(name, decoder, options);
    if (decoder.state === "partway") options.onWarning?.(cutShort(name));
  } finally {
    decoder.dispose();
    await chunks.close();
  }
}
