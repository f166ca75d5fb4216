// Random microphones, rooms and noises for augmentation.
import type { Acoustics, Conditions, SceneSpec } from "../engine/addon.ts";
import type { Random } from "../engine/random.ts";
import { BANDS, spectrogram } from "../engine/spectrum.ts";
import { renderNoise } from "../synth/sources.ts";

/** Mel power of procedural noise `index`, past its fade-in. */
export function noisePower(index: number, seconds: number): Float32Array {
  return spectrogram(renderNoise(index, seconds)).subarray(5 * BANDS, -BANDS);
}

export function randomConditions(random: Random, noise: Float32Array, snr: number): Conditions {
  return {
    noise,
    snr,
    tilt: 5 * random.normal(),
    ripple: random.between(0, 3.5),
    lowCut: random.chance(0.3) ? random.between(0, 8) : 0,
    highCut: random.chance(0.15) ? random.between(46, BANDS) : BANDS,
    reverbSeconds: random.log(0.15, 1),
    wet: random.chance(0.5) ? random.log(0.3, 8) : random.log(0.01, 0.3),
    depth: random.between(32, 55),
    slack: random.between(0, snr < 12 ? 1 : 0.6),
    seed: random.bits(),
  };
}

/** No room and no colouring. */
export const DRY: Acoustics = { tilt: 0, ripple: 0, lowCut: 0, highCut: BANDS, reverbSeconds: 0.1, wet: 0 };

/** Another place and angle, and with the chance `reverberant` another room. */
export function randomAcoustics(random: Random, reverberant: number): Acoustics {
  return {
    ...DRY,
    tilt: 4 * random.normal(),
    ripple: random.between(0, 1) ** 2 * 3.5,
    reverbSeconds: random.log(0.15, 1.2),
    wet: random.chance(reverberant) ? random.log(0.1, 8) : 0,
  };
}

export type Microphone = Pick<SceneSpec, "response" | "compression">;

export const FLAT: Microphone = { response: new Float32Array(BANDS).fill(1), compression: 0 };

/** The centre of each mel band in Hz. */
const CENTRES = Float32Array.from(
  { length: BANDS },
  (_, band) => 750 * (8700 / 750) ** ((band + 1) / (BANDS + 1)) - 700,
);

/** Butterworth slopes of these orders, below `low` and above `high` Hz. */
export function bandPass(low: number, lowOrder: number, high: number, highOrder: number): Microphone {
  return {
    response: CENTRES.map((hz) => 1e-8 + 1 / (1 + (low / hz) ** (2 * lowOrder)) / (1 + (hz / high) ** (2 * highOrder))),
    compression: 0,
  };
}

/** A cheap one: thin or dull, at times as narrow as a telephone, at times with automatic gain. */
export function randomMicrophone(random: Random): Microphone {
  const telephone = random.chance(0.25);
  const low = telephone ? random.log(100, 400) : random.log(60, 800);
  const high = telephone ? random.between(3200, 4000) : random.log(2500, 12000);
  const [lowOrder, highOrder] = telephone
    ? [random.pick([2, 8]), 40]
    : [random.pick([1, 2, 4]), random.pick([1, 2, 4])];
  return {
    ...bandPass(low, lowOrder, high, highOrder),
    compression: random.chance(0.25) ? random.between(0.2, 0.7) : 0,
  };
}
