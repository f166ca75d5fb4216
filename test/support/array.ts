// A microphone array in a room with a few echoes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../src/engine/random.ts";
import { scratch } from "./helpers.ts";

export const SQUARE = [
  [0.023, 0.023, 0],
  [-0.023, 0.023, 0],
  [-0.023, -0.023, 0],
  [0.023, -0.023, 0],
];
/** Each path's turn from the direct one in degrees, its delay in samples and its gain. */
const PATHS = [
  [0, 0, 1],
  [130, 170, -0.5],
  [250, 310, 0.4],
  [60, 520, -0.3],
];

export function hiss(length, level, seed) {
  const random = new Random(seed);
  return Float32Array.from({ length }, () => level * random.normal());
}

/** Each microphone's samples for `sources` of `{ samples, at, degrees, gain }`, over a hiss of its own. */
export function heardBy(positions, seconds, sources) {
  return positions.map(([x, y], channel) => {
    const heard = hiss(seconds * 16000, 3e-4, channel);
    for (const { samples, at, degrees, gain = 0.2 } of sources) {
      for (const [turn, delay, kept] of PATHS) {
        const angle = ((degrees + turn) * Math.PI) / 180;
        const start = 16000 * (at - (x * Math.cos(angle) + y * Math.sin(angle)) / 343) + delay;
        for (let tap = Math.ceil(start - 8); tap <= start + 8; tap++) {
          const phase = Math.PI * (tap - start) || 1e-9;
          const weight = gain * kept * (Math.sin(phase) / phase) * Math.cos(phase / 16) ** 2;
          for (let n = 0; n < samples.length && tap + n < heard.length; n++) heard[tap + n] += weight * samples[n];
        }
      }
    }
    return heard;
  });
}

export function interleaved(channels, rate = 16000) {
  const count = channels.length;
  const samples = Float32Array.from(
    { length: count * channels[0].length },
    (_, i) => channels[i % count][Math.floor(i / count)],
  );
  return { samples, rate, channels: count };
}

/** The path of a profile with these positions. */
export function profileOf(positions, more = {}) {
  const path = join(scratch(), "array.json");
  writeFileSync(path, JSON.stringify({ name: "Array", rate: 16000, channels: positions.length, positions, ...more }));
  return path;
}

export const degreesApart = (a, b) => Math.abs(((a - b + 540) % 360) - 180);
