import { BANDS } from "../engine/spectrum.ts";
import type { SpectrumEvent } from "./messages.ts";

/** The summed mel power of a signal whose RMS is 1, in dB: 256 bins times the Hann window's 150. */
const FULL_SCALE = 10 * Math.log10(256 * 150);

/** Mel power for the dashboard, at a byte a cell. */
export function spectrumEvent(power: Float32Array, end: number): SpectrumEvent {
  const cells = Uint8ClampedArray.from(power, (cell) => 255 + 2 * (10 * Math.log10(cell) - FULL_SCALE));
  const level = 10 * Math.log10((BANDS * power.reduce((sum, cell) => sum + cell, 1e-9)) / power.length) - FULL_SCALE;
  return { type: "spectrum", end, level: Math.round(level), bands: Buffer.from(cells).toString("base64") };
}
