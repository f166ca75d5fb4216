/** A ring buffer of the newest values of an endless stream. */
export class Ring {
  readonly #values: Float32Array;
  /** Values pushed so far. */
  received = 0;

  constructor(size: number) {
    this.#values = new Float32Array(size);
  }

  /** The place in the stream of the first value that is still held. */
  get oldest(): number {
    return Math.max(0, this.received - this.#values.length);
  }

  /** The block must not be longer than the ring. */
  push(block: Float32Array): void {
    const at = this.received % this.#values.length;
    const fits = this.#values.length - at;
    this.#values.set(block.length > fits ? block.subarray(0, fits) : block, at);
    if (block.length > fits) this.#values.set(block.subarray(fits));
    this.received += block.length;
  }

  /** A view of values that are held, and that do not straddle the end of the ring. */
  view(from: number, length: number): Float32Array {
    const at = from % this.#values.length;
    return this.#values.subarray(at, at + length);
  }

  /** A copy of the values between two places in the stream, as far as they are held. */
  read(from: number, end: number): Float32Array {
    const first = Math.max(this.oldest, from);
    const copy = new Float32Array(Math.max(0, Math.min(this.received, end) - first));
    const at = first % this.#values.length;
    const head = this.#values.subarray(at, at + copy.length);
    copy.set(head);
    copy.set(this.#values.subarray(0, copy.length - head.length), head.length);
    return copy;
  }
}
