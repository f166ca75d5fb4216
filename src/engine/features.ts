// Functions of mel power [frames × BANDS]: finding a sound, masking its background, and making noisy copies.
import type { Conditions, FluxPeak, Isolated, MelExcerpt, Scene, SceneSpec } from "./addon.ts";
import { native } from "./load.ts";

/** Finds the sound in a clip, and the steady background around it. */
export function isolate(power: Float32Array): Isolated {
  return native().isolate(power);
}

/** The sound's power without its background. */
export function mask(excerpt: MelExcerpt): Float32Array {
  return native().mask(excerpt);
}

/** Power on a log scale: 1 at `peak`, 0 at 60 dB below it and under. */
export function toLevels(power: Float32Array, peak: number): Float32Array {
  return native().levels(power, peak);
}

/** The excerpt encoder's input, [frames × BANDS × 2]: the masked levels, and what the mask took from them. */
export function maskedLevels(excerpt: MelExcerpt): Float32Array {
  return native().maskedLevels(excerpt);
}

/** The onsets that rise by `leastDepth` dB, the sharpest first. `window` is in frames, and `bands` weighs the bands. */
export function fluxPeaks(excerpt: MelExcerpt, window: number, bands: Float32Array, leastDepth: number): FluxPeak[] {
  return native().fluxPeaks(excerpt, window, bands, leastDepth);
}

/** For peaks in order of time, the frames until each has fallen by `fall` dB for `longestDip` frames, or the next comes. */
export function strokeLengths(excerpt: MelExcerpt, peaks: FluxPeak[], fall: number, longestDip: number): Float32Array {
  return native().strokeLengths(excerpt, peaks, fall, longestDip);
}

/** The distance between two words by dynamic time warping. See native/audio/warping.h. */
export function warpedDistance(one: MelExcerpt, other: MelExcerpt): number {
  return native().warpedDistance(one, other);
}

/** A copy of a sound in another room, microphone and noise. */
export function degrade(power: Float32Array, conditions: Conditions): MelExcerpt {
  return native().degrade(power, conditions);
}

/** Several sounds at once. See native/audio/scene.h. */
export function mixScene(scene: SceneSpec): Scene {
  return native().mixScene(scene);
}
