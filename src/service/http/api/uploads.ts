// Uploads are read to their end before anything is taught, so that a slow one never holds the store's lock.
import { pipeline } from "node:stream/promises";
import type { AudioInput } from "../../../audio/input.ts";
import { encodeWav } from "../../../engine/codecs.ts";
import { release } from "../../../engine/load.ts";
import { RATE } from "../../../engine/spectrum.ts";
import { messageOf, PinnaError } from "../../../errors.ts";
import { LIMITS } from "../../../limits.ts";
import { requireFewTakes } from "../../teaching/upload.ts";
import type { Exchange } from "../exchange.ts";
import type { Binary } from "./endpoint.ts";

export const AUDIO_FILES: Binary = { mediaType: "audio/*", orMediaType: "application/x-tar" };

function refuse(error: unknown): never {
  if (error instanceof PinnaError) throw error;
  throw new PinnaError("invalid-argument", `the body is not a whole tar archive: ${messageOf(error)}`);
}

export function isArchive({ request }: Exchange): boolean {
  return request.headers["content-type"] === AUDIO_FILES.orMediaType;
}

/** The body as one file, or each file in it if it is a tar archive. */
async function* filesOf(exchange: Exchange): AsyncGenerator<AudioInput> {
  const body = exchange.body(LIMITS.uploadBytes);
  if (!isArchive(exchange)) return yield body;
  const archive = (await import("tar-stream")).extract();
  pipeline(body, archive).catch(() => {}); // the loop below meets the error
  try {
    for await (const entry of archive) {
      // A reader may stop before the end of a file, which must not end the archive.
      const chunks = entry[Symbol.asyncIterator]() as AsyncIterator<Uint8Array>;
      if (entry.header.type === "file")
        yield { [Symbol.asyncIterator]: () => ({ next: () => chunks.next().catch(refuse) }) };
      while (!(await chunks.next()).done);
    }
  } catch (error) {
    refuse(error);
  }
}

/** `read` gives the examples in one file. They are held as 16-bit WAV, in half the memory of samples. */
export async function examplesIn(
  exchange: Exchange,
  read: (file: AudioInput) => AsyncIterable<Float32Array> | Promise<Float32Array[]>,
): Promise<Buffer[]> {
  const [examples, seconds]: [Buffer[], number[]] = [[], []];
  for await (const file of filesOf(exchange)) {
    for await (const samples of await read(file)) {
      seconds.push(samples.length / RATE);
      requireFewTakes(seconds);
      examples.push(encodeWav(samples));
      release(samples);
    }
  }
  return examples;
}
