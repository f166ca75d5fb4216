import { dot, peakOf } from "../engine/arrays.ts";
import type { Random } from "../engine/random.ts";
import { RATE } from "../engine/spectrum.ts";
import { decibels } from "./note.ts";

export function rmsOf(samples: Float32Array): number {
  return Math.sqrt(dot(samples, samples) / samples.length) || 1e-12;
}

/** Without the lead-in and tail that stay 40 dB under the peak, which would lower the level that an SNR refers to. */
export function trimmed(samples: Float32Array): Float32Array {
  const floor = peakOf(samples) / 100;
  const loud = (sample: number): boolean => Math.abs(sample) >= floor;
  return samples.subarray(samples.findIndex(loud), samples.findLastIndex(loud) + 1);
}

/** The sound, `snr` dB above a random stretch of the noise that begins and ends `margin` seconds outside it. */
export function withNoise(
  sound: Float32Array,
  noise: Float32Array,
  snr: number,
  margin: number,
  random: Random,
): Float32Array {
  const lead = Math.round(margin * RATE);
  const mixed = new Float32Array(sound.length + 2 * lead);
  // Played forward and then backward, the noise has no seam.
  const period = 2 * noise.length;
  for (let i = 0, at = random.below(period); i < mixed.length; i++, at = (at + 1) % period)
    mixed[i] = noise[Math.min(at, period - 1 - at)];
  const gain = rmsOf(sound) / decibels(snr) / rmsOf(mixed);
  for (let i = 0; i < mixed.length; i++) mixed[i] *= gain;
  for (let i = 0; i < sound.length; i++) mixed[lead + i] += sound[i];
  return mixed;
}
