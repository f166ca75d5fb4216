import { BANDS } from "../engine/spectrum.ts";
import type { SpectrumEvent } from "./messages.ts";

/** The summed mel power of a signal whose RMS is 1, in dB: 256 bins times the Hann window's 150. */
const FULL_SCALE = 10 * Math.log10(256 * 150);

/** Mel power for the dashboard, at half the frame rate and a byte a cell. */
export function spectrumEvent(power: Float32Array, end: number): SpectrumEvent {
  const frames = power.length / BANDS;
  const cells = new Uint8ClampedArray(Math.ceil(frames / 2) * BANDS);
  for (let i = 0; i < cells.length; i++) {
    const at = 2 * i - (i % BANDS);
    cells[i] = 255 + 2 * (10 * Math.log10(Math.max(power[at], power[at + BANDS] ?? 0)) - FULL_SCALE);
  }
  const level = 10 * Math.log10(power.reduce((sum, cell) => sum + cell, 1e-9) / frames) - FULL_SCALE;
  return { type: "spectrum", end, level: Math.round(level), bands: Buffer.from(cells).toString("base64") };
}
