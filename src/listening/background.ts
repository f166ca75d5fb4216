import { mean, meanRow, rowsOf } from "../engine/arrays.ts";
import { BANDS } from "../engine/spectrum.ts";
import type { Hop } from "./scores.ts";

/** Time constants in hops: between sounds, after a motor has stopped, and while sounds never pause. */
const [BETWEEN, FALLING, THROUGHOUT] = [12, 3, 150];
/** The unrest from which sounds count as never pausing. */
const RESTLESS = 0.85;
/** The floor of a background, as a share of the power that is compared with it. */
const FAINTEST = 1e-7;
/**
 * In nepers, a faint edge lies between `excess` and `loudest` above the background, and by `sum` in all. One hop counts
 * no more than `rise` for it, and no more than `dip` against it.
 */
const EDGE = { excess: 0.25, loudest: 1.3, sum: 0.2, rise: 0.7, dip: 0.15, hops: 18 };
/** Hops from the start of a stream, in which a sound may have been there all along. */
const START = 8;
/** A plateau's attack in hops, its least contrast, and the factor by which it may dip. */
const [ATTACK, CLEAR, DIP] = [4, 2.5, 12];

export function totalOf(spectrum: Float32Array): number {
  let total = 0;
  for (let band = 0; band < BANDS; band++) total += spectrum[band];
  return total;
}

/** The mean over bands of the ratio of two spectra, so that a tone or a hiss counts even over a louder rumble. */
export function contrastOf(spectrum: Float32Array, background: Float32Array): number {
  const floor = (FAINTEST * totalOf(spectrum)) / BANDS + 1e-15;
  let sum = 0;
  for (let band = 0; band < BANDS; band++) sum += spectrum[band] / (background[band] + floor);
  return sum / BANDS;
}

/** The mean over bands of the log ratio of two spectra, in nepers. */
function excessOf(spectrum: Float32Array, background: Float32Array): number {
  let sum = 0;
  for (let band = 0; band < BANDS; band++) sum += Math.log((spectrum[band] + 1e-15) / (background[band] + 1e-15));
  return sum / BANDS;
}

/** How many dB a total power stands above a background's, from 0 to 70. */
export function levelOf(total: number, background: Float32Array): number {
  return 10 * Math.log10(Math.max(1, total / (totalOf(background) + FAINTEST * total + 1e-15)));
}

/**
 * A running estimate of the background's spectrum, from the hops between sounds. It learns a hop late, so that no onset
 * gets in.
 */
export class Background {
  /** Mean mel power [64]. */
  readonly spectrum = new Float32Array(BANDS);
  /** From 0 to 1: the share of the recent hops that held talk, music or other sounds, and not steady noise. */
  unrest = 0;
  /** Newest first. */
  readonly #recent: Hop[] = [];
  /** What `spectrum` was before it learned each of the last hops, as a ring. */
  readonly #earlier = rowsOf(new Float32Array(EDGE.hops * BANDS), BANDS);
  #heard = 0;
  #hops = 0;

  /**
   * How many of the hops before the present one, `most` at most, lie above the background on the whole: a beginning
   * too faint for the encoder. What was learned from them is forgotten.
   */
  faintEdge(most: number): number {
    const hops = this.#recent.slice(1, 1 + most);
    const before = this.#asOf(hops.length);
    const excesses = hops.map(({ spectrum }) => excessOf(spectrum, before));
    let [sum, best, length] = [0, EDGE.sum, 0];
    for (const [index, excess] of excesses.entries()) {
      sum += Math.max(-EDGE.dip, Math.min(excess - EDGE.excess, EDGE.rise));
      if (sum > best) [best, length] = [sum, index + 1];
    }
    // What is louder or longer than that is a motor that has started.
    if (length === 0 || length >= EDGE.hops - 1 || mean(excesses.slice(0, length)) > EDGE.loudest) return 0;
    this.spectrum.set(this.#asOf(length));
    return length;
  }

  /** Takes the last few hops for the background, because something has started that goes on. */
  adopt(): void {
    const spectra = this.#recent.slice(1, 1 + FALLING).map(({ spectrum }) => spectrum);
    if (spectra.length > 0) this.spectrum.set(meanRow(spectra));
    this.#hops = spectra.length;
  }

  /** Whether the stream has only just begun, and as loudly as this. Then no background has been heard yet. */
  beganWith({ spectrum }: Hop): boolean {
    const first = this.#recent.length < START && this.#recent.at(-1);
    if (!first || totalOf(first.spectrum) < totalOf(spectrum) / 2) return false;
    this.spectrum.fill(0);
    this.#hops = 0;
    return true;
  }

  learn(next: Hop, active: boolean): void {
    if (this.#recent.unshift(next) > EDGE.hops) this.#recent.pop();
    const hop = this.#recent[1];
    if (!hop) return;
    this.#earlier[this.#heard++ % EDGE.hops].set(this.spectrum);
    const busy = active || hop.activity > 0.5;
    this.unrest += (Math.max(hop.programme, hop.activity ** 2) - this.unrest) / (busy ? 25 : 6);
    const falling = totalOf(hop.spectrum) < totalOf(this.spectrum) / 3;
    if (busy && this.unrest < RESTLESS) return;
    const memory = Math.min(++this.#hops, busy ? THROUGHOUT : falling ? FALLING : BETWEEN);
    for (let band = 0; band < BANDS; band++) this.spectrum[band] += (hop.spectrum[band] - this.spectrum[band]) / memory;
  }

  /** The background before the last `hops` were learned. */
  #asOf(hops: number): Float32Array {
    const back = Math.min(hops, this.#heard - 1);
    return back > 0 ? this.#earlier[(this.#heard - back) % EDGE.hops] : this.spectrum;
  }
}

/** Follows a sound that stays as loud as it began, which the encoder soon takes for background. */
export class Plateau {
  readonly #background: Float32Array;
  #contrast = 0;
  #hops = 0;
  #broken = false;

  constructor(background: Float32Array) {
    this.#background = background;
  }

  /** Whether it is still to be followed. */
  get unbroken(): boolean {
    return !this.#broken;
  }

  /** Whether every hop since the attack, this one too, has stood clear of the background and near the usual level. */
  holds(spectrum: Float32Array): boolean {
    if (this.#broken) return false;
    const contrast = contrastOf(spectrum, this.#background);
    const attack = ++this.#hops <= ATTACK;
    this.#broken = !attack && contrast < Math.max(CLEAR, this.#contrast / DIP);
    // A louder sound on top must not raise the level that counts as usual.
    this.#contrast +=
      ((attack ? contrast : Math.min(contrast, 2 * this.#contrast)) - this.#contrast) / Math.min(this.#hops, 40);
    return !attack && !this.#broken;
  }
}
