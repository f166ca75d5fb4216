import { Random } from "../engine/random.ts";
import { decibels, type Mode, type Note } from "./note.ts";

/** The longest that a recipe keeps a sound going, in seconds. */
export const LONGEST = 2.1;

export type Range = readonly [low: number, high: number];
export type Recipe = (genes: Genes) => Note[];

/**
 * The draws that make one take of one source. Every take of a source gets the same choices, and the same
 * amounts but for `spread`. So that takes stay in step, draw from `take` alone in a loop whose length varies.
 */
export class Genes {
  readonly #source: Random;
  readonly #spread: number;
  /** For what differs freely from take to take. */
  readonly take: Random;

  /** `spread` is the deviation between takes, as a share of each range. */
  constructor(source: Random, take: Random, spread: number) {
    this.#source = source;
    this.take = take;
    this.#spread = spread;
  }

  between(low: number, high: number): number {
    const place = Math.abs(this.#source.between(0, 1) + this.#spread * this.take.normal());
    return low + (high - low) * Math.abs(1 - Math.abs(1 - place));
  }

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

  /** Genes for a part that may use any number of draws. */
  fork(): Genes {
    return new Genes(new Random(this.#source.bits()), this.take, this.#spread);
  }

  /** How long a sound that could go on does so in this take. */
  length(shortest = 0.9): number {
    return Math.min(LONGEST, this.between(shortest, LONGEST + 0.6) * this.take.factor(0.2));
  }

  /** Resonances from `lowest` upward, with a quality factor within `q`. */
  modes(lowest: Range, q: Range, counts: Range = [6, 16]): Mode[] {
    const genes = this.fork();
    let hz = genes.log(...lowest);
    const [quality, slope, count] = [genes.log(...q), genes.between(-4, 2), genes.count(...counts)];
    const gap = Math.log(Math.min(7800 / hz, genes.log(8, 80))) / count;
    return Array.from({ length: count }, (_, index) => {
      const gain = genes.gain(-12, 4) * decibels((slope * index * gap) / Math.LN2);
      const mode = { hz, bandwidth: hz / (quality * genes.log(0.6, 1.6)), gain: index % 2 ? -gain : gain };
      hz *= Math.exp(gap * genes.between(0.3, 1.7));
      return mode;
    });
  }

  /** Calls `event` at about `interval` apart, `count` times or until `until`. `looseness` varies the gaps. */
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
