// The partials of a beep or a chime, to a fraction of an FFT bin.

import { release } from "../engine/load.ts";
import { multiply } from "../engine/matrix.ts";
import { FRAME, HOP, RATE, spectrogram } from "../engine/spectrum.ts";

const BINS = FRAME / 2 + 1;
/** Below about 280 Hz, a knock's resonances are as narrow as a tone. */
const LOWEST_BIN = 9;
/** A partial's peak has this many times the power of the bins three away, and this share of the strongest partial's. */
const [PROMINENCE, FAINTEST] = [12, 0.03];
const MOST_PARTIALS = 5;
/** The purity from which a stroke is a tone. */
export const PURE = 0.7;

export interface Pitch {
  /** In Hz, the strongest first. */
  partials: number[];
  /** Their share of the power that the sound added, from 0 to 1. */
  purity: number;
}

/** The mean power spectrum [BINS] of frames `first` up to `end`. */
function meanSpectrum(samples: Float32Array, first: number, end: number): Float32Array {
  const power = spectrogram(
    samples.subarray(Math.max(0, first) * HOP, Math.max(0, (end - 1) * HOP + FRAME)),
    "hannBins",
  );
  const frames = power.length / BINS;
  const mean =
    frames > 0 && end > 0 ? multiply(new Float32Array(frames).fill(1 / frames), power, BINS) : new Float32Array(BINS);
  release(power);
  return mean;
}

/** What the `frames` from frame `onset` on add to those before, which may hold an earlier note that still rings. */
export function pitchAt(samples: Float32Array, onset: number, frames: number): Pitch {
  const [after, before] = [
    meanSpectrum(samples, onset + 1, onset + frames),
    meanSpectrum(samples, onset - 6, onset - 2),
  ];
  const added = after.map((power, bin) => Math.max(0, power - before[bin]));
  const peaks: { hz: number; power: number }[] = [];
  for (let bin = LOWEST_BIN; bin < BINS - 3; bin++) {
    const below = after[bin - 1];
    const top = after[bin];
    const above = after[bin + 1];
    if (top <= below || top < above || top < PROMINENCE * Math.min(after[bin - 3], after[bin + 3])) continue;
    // The log of a Hann window's main lobe is nearly a parabola.
    const [a, b, c] = [below, top, above].map((power) => Math.log(power + 1e-30));
    const hz = ((bin + (a - c) / (2 * (a - 2 * b + c))) * RATE) / FRAME;
    peaks.push({ hz, power: added.subarray(bin - 2, bin + 3).reduce((sum, power) => sum + power) });
  }
  peaks.sort((a, b) => b.power - a.power);
  const kept = peaks.slice(0, MOST_PARTIALS).filter(({ power }) => power > FAINTEST * peaks[0].power);
  return {
    partials: kept.map(({ hz }) => hz),
    purity: kept.reduce((sum, { power }) => sum + power, 0) / added.reduce((sum, power) => sum + power, 1e-30),
  };
}

/** The log ratio between a pitch and the nearest of these partials; infinite if there is none. */
export function detuning(partials: number[], hz: number): number {
  return partials
    .map((partial) => Math.log(partial / hz))
    .reduce((least, each) => (Math.abs(each) < Math.abs(least) ? each : least), Number.POSITIVE_INFINITY);
}
