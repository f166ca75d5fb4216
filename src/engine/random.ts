/** Seeded random numbers (Mulberry32): the same draws on every platform. */
export class Random {
  #state: number;

  /** Different lists of whole numbers give unrelated streams. */
  constructor(...seeds: number[]) {
    this.#state = 0;
    for (const seed of seeds) this.#state = this.bits() ^ seed;
    this.#state = this.bits();
  }

  bits(): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let z = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    z ^= z + Math.imul(z ^ (z >>> 7), z | 61);
    return (z ^ (z >>> 14)) >>> 0;
  }

  between(low: number, high: number): number {
    return low + ((high - low) * this.bits()) / 2 ** 32;
  }

  /** Evenly spread on a log scale. */
  log(low: number, high: number): number {
    return low * (high / low) ** this.between(0, 1);
  }

  below(count: number): number {
    return Math.floor(this.between(0, count));
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.between(0, 1))) * Math.cos(this.between(0, 2 * Math.PI));
  }

  /** A factor near 1 whose logarithm has this deviation. */
  factor(deviation: number): number {
    return Math.exp(deviation * this.normal());
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, key: this.bits() }))
      .sort((a, b) => a.key - b.key)
      .map(({ item }) => item);
  }
}
