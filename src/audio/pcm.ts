// Puts a WAV header before raw samples, so that they are decoded like a piped WAV file.
import { badAudio } from "./file.ts";

/** WAV's tag and the bytes of a sample, by ALSA's name for the format. */
const ENCODINGS = { S16_LE: [1, 2], S24_3LE: [1, 3], S32_LE: [1, 4], FLOAT_LE: [3, 4], U8: [1, 1] } as const;

export const PCM_FORMATS = Object.keys(ENCODINGS) as Pcm["format"][];

export interface Pcm {
  rate: number;
  channels: number;
  format: keyof typeof ENCODINGS;
}

function headerOf({ rate, channels, format }: Pcm): Buffer {
  const [tag, bytes] = ENCODINGS[format];
  // Both lengths are the largest, as in any WAV that is still being recorded.
  const header = Buffer.from(`RIFF\xff\xff\xff\xffWAVEfmt ${"\0".repeat(20)}data\xff\xff\xff\xff`, "latin1");
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(tag, 20);
  header.writeUInt16LE(channels, 22);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * channels * bytes, 28);
  header.writeUInt16LE(channels * bytes, 32);
  header.writeUInt16LE(8 * bytes, 34);
  return header;
}

export async function* asWav(samples: AsyncIterable<Uint8Array>, pcm: Pcm): AsyncGenerator<Uint8Array> {
  let first = true;
  for await (const chunk of samples) {
    if (first && /^RIFF....WAVE/s.test(Buffer.from(chunk.subarray(0, 12)).toString("latin1")))
      throw badAudio("the input", "is a WAV file, not raw samples; leave out --rate, --format and --channels");
    if (first) yield headerOf(pcm);
    first = false;
    yield chunk;
  }
}
