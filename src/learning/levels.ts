// Mel power at a byte a cell, so that hundreds of thousands of sounds fit in memory.
import { peakOf } from "../engine/arrays.ts";

/** 255 is the loudest cell, and each step is 0.4 dB. */
const STEPS_A_NEPER = 10 / Math.LN10 / 0.4;
const POWERS = Float32Array.from({ length: 256 }, (_, level) => (level ? Math.exp((level - 255) / STEPS_A_NEPER) : 0));

export function toBytes(power: Float32Array): Uint8Array {
  const scale = 1 / (peakOf(power) + 1e-30);
  const levels = new Uint8Array(power.length);
  for (let i = 0; i < power.length; i++) levels[i] = Math.max(0, 255.5 + STEPS_A_NEPER * Math.log(scale * power[i]));
  return levels;
}

export function toPower(levels: Uint8Array): Float32Array {
  const power = new Float32Array(levels.length);
  for (let i = 0; i < power.length; i++) power[i] = POWERS[levels[i]];
  return power;
}
