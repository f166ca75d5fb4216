const PAGE_BYTES = 4096;

/** Bytes that `PagePool` holds. */
export interface Paged {
  pages: number[];
  length: number;
}

/** Memory that is claimed once and lent in pages, so that days of clips of all sizes neither grow nor fragment the heap. */
export class PagePool {
  readonly #bytes: Buffer;
  readonly #free: number[];

  constructor(bytes: number) {
    // Filled, as untouched memory would join the resident set only in the course of days.
    this.#bytes = Buffer.alloc(bytes, 1);
    this.#free = Array.from({ length: bytes / PAGE_BYTES }, (_, page) => page);
  }

  fit(...buffers: Buffer[]): boolean {
    return buffers.reduce((pages, { length }) => pages + Math.ceil(length / PAGE_BYTES), 0) <= this.#free.length;
  }

  write(bytes: Buffer): Paged {
    const pages = this.#free.splice(0, Math.ceil(bytes.length / PAGE_BYTES));
    for (const [index, page] of pages.entries())
      bytes.copy(this.#bytes, page * PAGE_BYTES, index * PAGE_BYTES, (index + 1) * PAGE_BYTES);
    return { pages, length: bytes.length };
  }

  /** A copy, in memory of its own. */
  read({ pages, length }: Paged): Buffer {
    const bytes = Buffer.alloc(length);
    for (const [index, page] of pages.entries())
      this.#bytes.copy(bytes, index * PAGE_BYTES, page * PAGE_BYTES, (page + 1) * PAGE_BYTES);
    return bytes;
  }

  free({ pages }: Paged): void {
    this.#free.push(...pages);
  }
}
