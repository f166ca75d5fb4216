// Mel spectrograms for the dashboard, at a byte a cell.
import { BANDS, spectrogram } from "../engine/spectrum.ts";
import type { SpectrumEvent } from "./messages.ts";

/** The summed mel power of a signal whose RMS is 1, in dB: 256 bins times the Hann window's 150. */
const FULL_SCALE = 10 * Math.log10(256 * 150);
const THUMBNAIL_COLUMNS = 48;

/** Base64 of a byte for each cell, in steps of 0.5 dB with full scale at 255. */
function encoded(power: Float32Array): string {
  const cells = Uint8ClampedArray.from(power, (cell) => 255 + 2 * (10 * Math.log10(cell) - FULL_SCALE));
  return Buffer.from(cells).toString("base64");
}

/** `power` is [frames × bands], up to the second `end`. */
export function spectrumEvent(power: Float32Array, end: number): SpectrumEvent {
  const level = 10 * Math.log10((BANDS * power.reduce((sum, cell) => sum + cell, 1e-9)) / power.length) - FULL_SCALE;
  return { type: "spectrum", end, level: Math.round(level), bands: encoded(power) };
}

/** A whole clip in a fixed number of columns, each the maximum of its frames. */
export function thumbnailOf(samples: Float32Array): string {
  const power = spectrogram(samples);
  const step = power.length / BANDS / THUMBNAIL_COLUMNS;
  const pooled = new Float32Array(THUMBNAIL_COLUMNS * BANDS).map((_, cell) => {
    const column = Math.floor(cell / BANDS);
    let most = 0;
    for (let frame = Math.floor(column * step); frame < (column + 1) * step; frame++)
      most = Math.max(most, power[frame * BANDS + (cell % BANDS)] ?? 0);
    return most;
  });
  return encoded(pooled);
}
