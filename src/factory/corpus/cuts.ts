// Cuts single sounds out of a recording, and makes new ones of them.
import { concat, dot, peakOf, quantile, rowsOf } from "../../engine/arrays.ts";
import { Converter } from "../../engine/codecs.ts";
import type { Random } from "../../engine/random.ts";
import { HOP, RATE } from "../../engine/spectrum.ts";
import { decibels } from "../../synth/note.ts";

/** In frames of 10 ms. */
const LONGEST = 280;
const PAUSE = 35;

/** Played `speed` times as fast, and so as much higher. */
export function atSpeed(samples: Float32Array, speed: number): Float32Array {
  const converter = new Converter(400 * Math.round((speed * RATE) / 400), 1);
  const played = concat([converter.push(samples), converter.flush()]);
  converter.dispose();
  return played;
}

/** As through a microphone whose gain is `over` dB too high. */
export function clipped(samples: Float32Array, over: number): Float32Array {
  const limit = peakOf(samples) / decibels(over);
  return samples.map((sample) => Math.max(-limit, Math.min(limit, sample)));
}

/** The strokes one after another, each at its own level, `gap` seconds apart but for `looseness`. */
export function inSequence(strokes: Float32Array[], gap: number, looseness: number, random: Random): Float32Array {
  const sequence = new Float32Array(LONGEST * HOP);
  let [at, end] = [0, 0];
  for (const stroke of strokes) {
    if (at > 0 && at + stroke.length > sequence.length) break;
    const gain = random.factor(0.1 + looseness) / (peakOf(stroke) + 1e-9);
    for (let i = 0; i < stroke.length && at + i < sequence.length; i++) sequence[at + i] += gain * stroke[i];
    end = Math.max(end, at + stroke.length);
    at += Math.round(gap * random.factor(looseness) * RATE);
  }
  return sequence.subarray(0, end);
}

export class Recording {
  readonly samples: Float32Array;
  /** Each frame's level in dB under the loudest. */
  readonly #levels: number[];
  /** The frames at which something loud begins, and all loud frames. */
  readonly #onsets: number[];
  readonly #loud: number[];
  readonly #floor: number;

  constructor(samples: Float32Array) {
    const absolute = rowsOf(samples, HOP).map((frame) => 10 * Math.log10(dot(frame, frame) + 1e-12));
    const peak = absolute.reduce((most, level) => Math.max(most, level));
    const levels = absolute.map((level) => level - peak);
    this.samples = samples;
    this.#levels = levels;
    this.#floor = Math.min(-22, quantile(levels, 0.1) + 5);
    this.#loud = [...levels.keys()].filter((frame) => levels[frame] > -20);
    this.#onsets = this.#loud.filter(
      (frame, index) =>
        index === 0 || levels[frame] > 9 + Math.max(-99, ...levels.slice(Math.max(0, frame - 12), frame)),
    );
  }

  get seconds(): number {
    return this.samples.length / RATE;
  }

  /** Whether it runs on without pauses, as a tap or a fan does. */
  get isTexture(): boolean {
    return this.seconds > 4 && quantile(this.#levels, 0.9) - quantile(this.#levels, 0.25) < 9;
  }

  /** From an onset, or from anywhere in a sound that runs on, to the next pause or for about `seconds`. */
  cut(seconds: number, random: Random): Float32Array {
    const levels = this.#levels;
    const midway = this.#loud.length > 150 * this.#onsets.length && random.chance(0.7);
    const onset = random.pick(midway ? this.#loud : this.#onsets);
    const faint = Math.max(this.#floor, Math.max(...levels.slice(onset, onset + 50)) - 42);
    let [first, last] = [onset, onset];
    while (!midway && first > Math.max(0, onset - 25) && levels[first - 1] > faint) first--;
    const limit = Math.min(
      levels.length,
      first + Math.max(onset - first + 8, Math.min(LONGEST, Math.round(100 * seconds))),
    );
    for (let frame = onset; frame < Math.min(limit, last + PAUSE); frame++) if (levels[frame] > faint) last = frame;
    const cut = this.samples.slice(Math.max(0, first - 1) * HOP, (last + 4) * HOP);
    const rise = midway ? random.log(0.005, 0.3) * cut.length : HOP / 4;
    const fall = last + 1 < limit || limit === levels.length ? 2 * HOP : random.between(0.05, 0.4) * cut.length;
    return cut.map((sample, i) => sample * Math.min(1, i / rise, (cut.length - i) / fall) ** 2);
  }

  /** `seconds` from anywhere in it, going round if it is shorter. */
  stretch(seconds: number, random: Random): Float32Array {
    const { samples } = this;
    const stretch = new Float32Array(Math.round(seconds * RATE));
    const [from, span] = [this.#loud[0] * HOP, Math.min(samples.length, (this.#loud[this.#loud.length - 1] + 1) * HOP)];
    const first = random.below(Math.max(span - from - stretch.length, (span - from) / 2));
    for (let i = 0; i < stretch.length; i++) stretch[i] = samples[from + ((first + i) % (span - from))];
    return stretch;
  }
}
