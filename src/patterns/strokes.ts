// Finds the strokes of a sound, its single knocks, claps or beeps, as peaks of spectral flux.
import { normalise } from "../engine/arrays.ts";
import { release } from "../engine/load.ts";
import { BANDS, HOP, RATE, spectrogram } from "../engine/spectrum.ts";
import { type Pitch, pitchAt } from "./pitch.ts";

export const FRAME_SECONDS: number = HOP / RATE;
/** A stroke raises its bands by DEPTH dB, and by ECHO more for each dB that it lies under the loudest stroke. */
const [DEPTH, ECHO] = [3, 0.6];
/** A stroke has ended once it lies this many dB under its level. Noise reaches this many times its mean power. */
const [FALL, NOISE] = [8, 2];
/** Frames of a stroke from which its pitch is read. */
const PITCH_FRAMES = 9;
/** A band's background is at most this many times the power of its quietest stretch of so many frames. */
const [MOST_ABOVE_QUIET, QUIET_FRAMES] = [6, 12];

export interface Timbre extends Pitch {
  /** The amplitude that it adds to each mel band, scaled to length 1: [64]. */
  spectrum: Float32Array;
}

export interface Stroke extends Timbre {
  /** Its onset and its length, in seconds. */
  at: number;
  length: number;
  /** In dB, of the bands that it raises: their power, and how far they rise. */
  level: number;
  depth: number;
  /** How far all of the detector's bands rise together, in dB. Within one continuous sound, that is little. */
  attack: number;
}

/** A stroke whose end is not known yet. `weights` [64] picks out the bands that it raises. */
type Onset = Omit<Stroke, "at" | "length"> & { frame: number; weights: Float32Array };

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
  readonly #samples: Float32Array;
  readonly #background: Float32Array;
  readonly #frames: number;
  /** Row t holds the summed mel power of the frames before t: [(frames + 1) × 64]. */
  readonly #sums: Float64Array;

  /** `background` is the mean mel power [64] of what was there before the audio, and goes on under it. */
  constructor(samples: Float32Array, background: Float32Array) {
    const power = spectrogram(samples);
    this.#samples = samples;
    this.#frames = power.length / BANDS;
    this.#sums = new Float64Array(power.length + BANDS);
    for (let i = 0; i < power.length; i++) this.#sums[i + BANDS] = this.#sums[i] + power[i];
    release(power);
    // An alarm that has gone on for a while gets into any estimate of the background, but not into its own pauses.
    this.#background = background.map((estimate, band) => {
      for (let at = band; at + QUIET_FRAMES * BANDS < this.#sums.length; at += 4 * BANDS)
        estimate = Math.min(
          estimate,
          (MOST_ABOVE_QUIET * (this.#sums[at + QUIET_FRAMES * BANDS] - this.#sums[at])) / QUIET_FRAMES,
        );
      return estimate;
    });
  }

  get seconds(): number {
    return this.#frames * FRAME_SECONDS;
  }

  /** The strokes in order of time. Those that `accepts` refuses count for nothing. */
  find(detector: Detector, accepts: (stroke: Timbre) => boolean = () => true): Stroke[] {
    const { window, spacing, range } = detector;
    const rise = new Float32Array(BANDS);
    const flux = Float64Array.from({ length: Math.max(1, this.#frames - window + 1) }, (_, frame) =>
      this.#riseAt(frame, detector, rise),
    );
    const isPeak = (frame: number): boolean =>
      flux.subarray(Math.max(0, frame - window), frame + window).every((other) => other <= flux[frame]);
    const peaks = [...flux.keys()].filter((frame) => flux[frame] > 0 && isPeak(frame));
    const found: Onset[] = [];
    let loudest = Number.NEGATIVE_INFINITY;
    const isStroke = ({ level, depth }: Omit<Onset, keyof Pitch>): boolean =>
      level >= loudest - range && depth >= DEPTH + ECHO * Math.max(0, loudest - level - 3);
    for (const frame of peaks.sort((a, b) => flux[b] - flux[a])) {
      if (flux[frame] < 1e-3 * flux[peaks[0]]) break;
      if (found.some((other) => Math.abs(other.frame - frame) < spacing)) continue;
      const shape = this.#shapeAt(frame, detector);
      const onset = isStroke(shape) && { ...shape, ...pitchAt(this.#samples, frame, PITCH_FRAMES) };
      if (!onset || !accepts(onset)) continue;
      found.push(onset);
      loudest = Math.max(loudest, onset.level);
    }
    const onsets = found.filter(isStroke).sort((a, b) => a.frame - b.frame);
    return onsets.map(({ frame, weights, ...stroke }, index) => {
      // Echoes can cancel a tone for a while, so a dip that is shorter than `spacing` does not end it.
      const next = Math.min(this.#frames, onsets[index + 1]?.frame ?? this.#frames) - 3;
      const least = Math.max(stroke.level - FALL, this.#level(weights, -1, 1) + DEPTH);
      let last = frame;
      for (let t = frame; t < Math.min(next, last + spacing); t += 2) if (this.#level(weights, t, 3) > least) last = t;
      return { ...stroke, at: frame * FRAME_SECONDS, length: (last + 2 - frame) * FRAME_SECONDS };
    });
  }

  /** Frees the samples too. */
  dispose(): void {
    release(this.#samples, new Float32Array(this.#sums.buffer));
  }

  #level(weights: Float32Array, first: number, count: number): number {
    let sum = 1e-30;
    for (let band = 0; band < BANDS; band++)
      if (weights[band] > 0) sum += weights[band] * this.#power(band, first, count);
    return 10 * Math.log10(sum);
  }

  /** One band's mean power in `count` frames from `first` on, but no less than its noise can reach. */
  #power(band: number, first: number, count: number): number {
    const [from, end] = [
      Math.min(this.#frames, Math.max(0, first)),
      Math.min(this.#frames, Math.max(0, first + count)),
    ];
    const sum = this.#sums[end * BANDS + band] - this.#sums[from * BANDS + band];
    return Math.max(sum / count, NOISE * this.#background[band]);
  }

  /** Writes the amplitude that each band gains at this frame, and returns the weighted sum of their squares. */
  #riseAt(frame: number, { window, bands }: Detector, rise: Float32Array): number {
    let flux = 0;
    for (let band = 0; band < BANDS; band++) {
      if (bands[band] === 0) continue;
      const after = this.#power(band, frame, window);
      const before = this.#power(band, frame - window - 1, window);
      rise[band] = after > before ? Math.sqrt(after) - Math.sqrt(before) : 0;
      flux += bands[band] * rise[band] * rise[band];
    }
    return flux;
  }

  #shapeAt(frame: number, detector: Detector): Omit<Onset, keyof Pitch> {
    const { window, bands } = detector;
    const spectrum = new Float32Array(BANDS);
    this.#riseAt(frame, { ...detector, bands: bands.map(() => 1) }, spectrum);
    // Every band that rises counts alike, so that a broad stroke is not rated under a narrow one.
    const top = Math.max(...spectrum.map((rise, band) => bands[band] * rise));
    const weights = spectrum.map((rise, band) => bands[band] * Math.min(1, (3 * rise) / top) ** 2);
    const level = this.#level(weights, frame, window);
    const depth = level - this.#level(weights, frame - window - 1, window);
    const attack = this.#level(bands, frame, window) - this.#level(bands, frame - window - 1, window);
    return { frame, weights, level, depth, attack, spectrum: normalise(spectrum) };
  }
}
