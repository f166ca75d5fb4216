// Finds the strokes of a sound, its single knocks, claps or beeps, as peaks of spectral flux.
import type { FluxPeak, MelExcerpt } from "../engine/addon.ts";
import { dot } from "../engine/arrays.ts";
import { fluxPeaks, strokeLengths } from "../engine/features.ts";
import { release } from "../engine/load.ts";
import { HOP, RATE, spectrogram } from "../engine/spectrum.ts";
import { type Pitch, PURE, pitchAt } from "./pitch.ts";

export const FRAME_SECONDS: number = HOP / RATE;
/** A stroke raises its bands by DEPTH dB, and by ECHO more for each dB that it lies under the loudest stroke. */
const [DEPTH, ECHO] = [3, 0.6];
/** A stroke has ended once it lies this many dB under its level. */
const FALL = 8;
/** Frames of a stroke from which its pitch is read. */
const PITCH_FRAMES = 9;
/** A tone's later step comes within these frames, rises by fewer dB than this, and has this cosine to the first. */
const SWELL = { frames: 16, depth: 12, cosine: 0.9 };

/** What tells one kind of stroke from another. */
export type Timbre = Pitch & Pick<FluxPeak, "spectrum">;

export interface Stroke extends FluxPeak, Pitch {
  /** Its onset and its length, in seconds. */
  at: number;
  length: number;
}

/** How to look for strokes. */
export interface Detector {
  /** In frames: what is averaged on each side of an onset, and the least time between two onsets. */
  window: number;
  spacing: number;
  /** The dB by which a stroke may lie under the loudest. */
  range: number;
  /** Each mel band's weight, [64]. */
  bands: Float32Array;
}

/** A stretch of audio, prepared so that several detectors can run over it. */
export class StrokeFinder {
  readonly samples: Float32Array;
  readonly #excerpt: MelExcerpt;

  /** `background` is the mean mel power [64] of what was there before the audio, and goes on under it. */
  constructor(samples: Float32Array, background: Float32Array) {
    this.samples = samples;
    this.#excerpt = { power: spectrogram(samples), background };
  }

  /** The strokes in order of time. Those that `accepts` refuses count for nothing. */
  find({ window, spacing, range, bands }: Detector, accepts: (stroke: Timbre) => boolean = () => true): Stroke[] {
    if (this.#excerpt.power.length === 0) return [];
    const found: (FluxPeak & Pitch)[] = [];
    let loudest = Number.NEGATIVE_INFINITY;
    const isStroke = ({ level, depth }: FluxPeak): boolean =>
      level >= loudest - range && depth >= DEPTH + ECHO * Math.max(0, loudest - level - 3);
    const isApart = (peak: FluxPeak): boolean => found.every(({ frame }) => Math.abs(frame - peak.frame) >= spacing);
    const peaks = fluxPeaks(this.#excerpt, window, bands, DEPTH);
    for (const peak of peaks) {
      if (!isStroke(peak) || !isApart(peak)) continue;
      const onset = this.#withSwell({ ...peak, ...pitchAt(this.samples, peak.frame, PITCH_FRAMES) }, peaks);
      if (!isApart(onset) || !accepts(onset)) continue;
      found.push(onset);
      loudest = Math.max(loudest, onset.level);
    }
    const onsets = found.filter(isStroke).sort((a, b) => a.frame - b.frame);
    // Echoes can cancel a tone for a while, so a dip that is shorter than `spacing` does not end it.
    const lengths = strokeLengths(this.#excerpt, onsets, FALL, Math.ceil(spacing));
    return onsets.map((onset, index) => ({
      ...onset,
      at: onset.frame * FRAME_SECONDS,
      length: lengths[index] * FRAME_SECONDS,
    }));
  }

  /** In a room, a tone may swell in steps as its echoes arrive. It then begins with the first step. */
  #withSwell(onset: FluxPeak & Pitch, peaks: FluxPeak[]): FluxPeak & Pitch {
    if (onset.purity < PURE || onset.depth > SWELL.depth) return onset;
    const isFirstStep = ({ frame, depth, spectrum }: FluxPeak): boolean =>
      frame < onset.frame &&
      onset.frame - frame < SWELL.frames &&
      depth > SWELL.depth &&
      dot(spectrum, onset.spectrum) > SWELL.cosine;
    const { frame, depth, attack } = peaks.find(isFirstStep) ?? onset;
    return { ...onset, frame, depth, attack };
  }

  /** Frees its spectrogram. The samples stay the caller's. */
  dispose(): void {
    release(this.#excerpt.power);
  }
}
