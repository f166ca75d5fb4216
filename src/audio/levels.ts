// Measures each channel's raw level, noise, DC offset and clipping, for `pinna doctor`.
import { quantile } from "../engine/arrays.ts";
import type { CaptureFormat } from "./alsa.ts";
import { record } from "./recording.ts";

/** Levels are in dB under full scale; `offset` and `clipped` are shares. */
export interface ChannelLevels {
  level: number;
  /** The level of the quieter tenths of a second. */
  noise: number;
  offset: number;
  clipped: number;
}

const DEAD_DB = -180;

function levelsOf(samples: Float64Array, rate: number): ChannelLevels {
  const offset = samples.reduce((sum, sample) => sum + sample) / samples.length;
  const decibels = (part: Float64Array): number =>
    Math.max(DEAD_DB, 10 * Math.log10(part.reduce((sum, sample) => sum + (sample - offset) ** 2, 0) / part.length));
  const tenth = Math.floor(rate / 10);
  const tenths = Array.from({ length: Math.floor(samples.length / tenth) }, (_, index) =>
    decibels(samples.subarray(index * tenth, (index + 1) * tenth)),
  );
  return {
    level: decibels(samples),
    noise: quantile(tenths, 0.2),
    offset,
    clipped: samples.filter((sample) => Math.abs(sample) > 0.999).length / samples.length,
  };
}

export function isDead({ level }: ChannelLevels): boolean {
  return level <= DEAD_DB;
}

export async function measureLevels(
  format: CaptureFormat,
  seconds: number,
  signal: AbortSignal,
): Promise<ChannelLevels[]> {
  const { rate, channels } = format;
  const frames = Math.round(seconds * rate);
  const chunks: Buffer[] = [];
  let missing = 4 * channels * frames;
  for await (const chunk of record(format, signal)) {
    chunks.push(Buffer.from(chunk));
    missing -= chunk.length;
    if (missing <= 0) break;
  }
  const bytes = Buffer.concat(chunks);
  const samplesOf = (channel: number): Float64Array =>
    Float64Array.from({ length: frames }, (_, frame) => bytes.readInt32LE(4 * (frame * channels + channel)) / 2 ** 31);
  return Array.from({ length: channels }, (_, channel) => levelsOf(samplesOf(channel), rate));
}
