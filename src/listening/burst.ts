import { type Background, contrastOf, Plateau, totalOf } from "./background.ts";
import { T } from "./policy.ts";
import type { Candidate, Hop, Span } from "./scores.ts";

/** A stretch of activity with only short pauses, and the best answer to it that has not been reported. */
export class Burst implements Span {
  first: number;
  last: number;
  readonly background: Float32Array;
  /** Whether it began over steady noise alone, so that the second stage can lift it out. */
  readonly calm: boolean;
  readonly plateau: Plateau;
  /** The highest total power. */
  peak = 0;
  #sureHops = 0;
  #contrast = 0;
  /** The candidate, the hop at which it was best, and the onset before it took the lead. */
  best?: { candidate: Candidate; at: number; onset: number };
  /** The hop up to which it was last examined. */
  examined = -1;

  constructor(first: number, { spectrum, unrest }: Background) {
    this.first = first;
    this.last = first;
    this.background = spectrum.slice();
    this.calm = unrest < T.UNREST;
    this.plateau = new Plateau(this.background);
  }

  get hops(): number {
    return this.last - this.first + 1;
  }

  /** Whether the encoder has doubted all along that there is a sound. */
  get isFaint(): boolean {
    return this.#sureHops < T.LEAST || this.#contrast < T.CONTRAST;
  }

  add({ activity, spectrum }: Hop): void {
    this.peak = Math.max(this.peak, totalOf(spectrum));
    if (this.#contrast < T.CONTRAST) this.#contrast = Math.max(this.#contrast, contrastOf(spectrum, this.background));
    this.#sureHops += Number(activity > T.SURE);
  }

  /** Keeps the candidate if it is the best so far, or if it `overrules` because it rests on more of the same sound. */
  offer(candidate: Candidate, at: number, onset: number, overrules = false): void {
    const { best } = this;
    if (best && candidate.odds < best.candidate.odds && !overrules) return;
    this.best = { candidate, at, onset: best?.candidate.sound === candidate.sound ? best.onset : onset };
  }
}
