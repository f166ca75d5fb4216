import { addScaled, dot, peakOf } from "../engine/arrays.ts";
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

/** `length` samples from a random place in the noise, which is played forward and then backward so that it has no seam. */
export function looped(noise: Float32Array, length: number, random: Random): Float32Array {
  const samples = new Float32Array(length);
  const period = 2 * noise.length;
  for (let i = 0, at = random.below(period); i < length; i++, at = (at + 1) % period)
    samples[i] = noise[Math.min(at, period - 1 - at)];
  return samples;
}

/** A copy that has this RMS. */
export function atLevel(samples: Float32Array, rms: number): Float32Array {
  return addScaled(new Float32Array(samples.length), samples, rms / rmsOf(samples));
}

/** Adds the sound to the mix in place, from sample `at` on. */
export function mixInto(mix: Float32Array, sound: Float32Array, at = 0): Float32Array {
  addScaled(mix.subarray(at, at + sound.length), sound, 1);
  return mix;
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
  const mixed = looped(noise, sound.length + 2 * lead, random);
  const gain = rmsOf(sound) / decibels(snr) / rmsOf(mixed);
  for (let i = 0; i < mixed.length; i++) mixed[i] *= gain;
  return mixInto(mixed, sound, lead);
}
