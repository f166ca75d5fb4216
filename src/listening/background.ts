import { meanRow } from "../engine/arrays.ts";
import { BANDS } from "../engine/spectrum.ts";
import type { Hop } from "./scores.ts";

/** Time constants in hops: between sounds, after a motor has stopped, and while sounds never pause. */
const [BETWEEN, FALLING, THROUGHOUT] = [12, 3, 150];
/** The unrest from which sounds count as never pausing. */
const RESTLESS = 0.85;
/** Of the power that is compared with it: a background counts as no fainter than this. */
const FAINTEST = 1e-7;
/** A faint edge lies this many nepers above the background, by this sum at least, for this many hops at most. */
const EDGE = { excess: 0.35, sum: 0.2, hops: 16 };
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

/** What is heard between sounds. It learns a hop late, so that no onset gets in. */
export class Background {
  /** Mean mel power [64]. */
  readonly spectrum = new Float32Array(BANDS);
  /** From 0 to 1: how much of late was talk, music or other sounds, and not steady noise. */
  unrest = 0;
  /** Newest first. */
  readonly #recent: Hop[] = [];
  #hops = 0;

  /** How many of the hops before the present one lie, on the whole, above it: a beginning too faint for the encoder. */
  faintEdge(most: number): number {
    let [sum, best, length] = [0, EDGE.sum, 0];
    for (const [index, { spectrum }] of this.#recent.slice(1, 1 + most).entries()) {
      sum += Math.min(excessOf(spectrum, this.spectrum), 3 * EDGE.excess) - EDGE.excess;
      if (sum > best) [best, length] = [sum, index + 1];
    }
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
    const first = this.#recent.length < EDGE.hops / 2 && this.#recent.at(-1);
    if (!first || totalOf(first.spectrum) < totalOf(spectrum) / 2) return false;
    this.spectrum.fill(0);
    this.#hops = 0;
    return true;
  }

  learn(next: Hop, active: boolean): void {
    if (this.#recent.unshift(next) > EDGE.hops) this.#recent.pop();
    const hop = this.#recent[1];
    if (!hop) return;
    const busy = active || hop.activity > 0.5;
    this.unrest += (Math.max(hop.programme, hop.activity ** 2) - this.unrest) / (busy ? 25 : 6);
    const falling = totalOf(hop.spectrum) < totalOf(this.spectrum) / 3;
    if (busy && this.unrest < RESTLESS) return;
    const memory = Math.min(++this.#hops, busy ? THROUGHOUT : falling ? FALLING : BETWEEN);
    for (let band = 0; band < BANDS; band++) this.spectrum[band] += (hop.spectrum[band] - this.spectrum[band]) / memory;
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
