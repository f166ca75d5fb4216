import { Random } from "../engine/random.ts";
import { decibels, type Mode, type Note } from "./note.ts";

/** The longest that a recipe keeps a sound going, in seconds. */
export const LONGEST = 2.1;

export type Range = readonly [low: number, high: number];
/** Makes the notes of one take, for one family of sounds. */
export type Recipe = (draw: TakeSampler) => Note[];

/**
 * Draws the random parameters of one take of one source. All takes of a source get the same choices, and amounts that
 * differ only by `spread`. A loop whose length varies between takes must draw from `take` alone, or the takes would no
 * longer share the parameters that are drawn after it.
 */
export class TakeSampler {
  readonly #source: Random;
  readonly #spread: number;
  /** Random numbers that are independent from take to take. */
  readonly take: Random;

  /** `spread` is the deviation between takes, as a share of each range. */
  constructor(source: Random, take: Random, spread: number) {
    this.#source = source;
    this.take = take;
    this.#spread = spread;
  }

  /** Uniform over sources. A take that would leave the range is reflected back into it. */
  between(low: number, high: number): number {
    const place = Math.abs(this.#source.between(0, 1) + this.#spread * this.take.normal());
    return low + (high - low) * Math.abs(1 - Math.abs(1 - place));
  }

  /** The same on a log scale. */
  log(low: number, high: number): number {
    return low * (high / low) ** this.between(0, 1);
  }

  /** An amplitude between two levels in dB. */
  gain(low: number, high: number): number {
    return decibels(this.between(low, high));
  }

  count(low: number, high: number): number {
    return Math.round(this.between(low - 0.49, high + 0.49));
  }

  chance(probability: number): boolean {
    return this.#source.chance(probability);
  }

  pick<T>(items: readonly T[]): T {
    return this.#source.pick(items);
  }

  /** A sampler of its own for a part of the sound, whose number of draws then does not shift later ones. */
  fork(): TakeSampler {
    return new TakeSampler(new Random(this.#source.bits()), this.take, this.#spread);
  }

  /** The length in seconds, in this take, of a sound that could go on for any time. */
  length(shortest = 0.9): number {
    return Math.min(LONGEST, this.between(shortest, LONGEST + 0.6) * this.take.factor(0.2));
  }

  /** Resonances from `lowest` upward, with a quality factor within `q`. */
  modes(lowest: Range, q: Range, counts: Range = [6, 16]): Mode[] {
    const draw = this.fork();
    let hz = draw.log(...lowest);
    const [quality, slope, count] = [draw.log(...q), draw.between(-4, 2), draw.count(...counts)];
    const gap = Math.log(Math.min(7800 / hz, draw.log(8, 80))) / count;
    return Array.from({ length: count }, (_, index) => {
      const gain = draw.gain(-12, 4) * decibels((slope * index * gap) / Math.LN2);
      const mode = { hz, bandwidth: hz / (quality * draw.log(0.6, 1.6)), gain: index % 2 ? -gain : gain };
      hz *= Math.exp(gap * draw.between(0.3, 1.7));
      return mode;
    });
  }

  /** Calls `event` at about `interval` apart, `count` times or until `until`. `looseness` is the deviation of the gaps' logarithm. */
  repeat(
    {
      interval,
      looseness,
      count = 200,
      until = LONGEST,
    }: { interval: number; looseness: number; count?: number; until?: number },
    event: (start: number, index: number) => Note | Note[],
  ): Note[] {
    const notes: Note[] = [];
    for (let index = 0, start = 0; index < count && start < until; index++) {
      notes.push(...[event(start, index)].flat());
      start += interval * this.take.factor(looseness);
    }
    return notes;
  }
}
