// Finds a sound's direction: chooses the stretch of the array's audio to analyse, and the spectrum to expect in it.
import { closeSync, openSync } from "node:fs";
import { addScaled } from "../engine/arrays.ts";
import { FileDecoder } from "../engine/codecs.ts";
import { ARRAY_BINS, FRAME } from "../engine/constants.ts";
import { release } from "../engine/load.ts";
import { multiply } from "../engine/matrix.ts";
import type { MicrophoneArray } from "../engine/microphone-array.ts";
import { RATE, Spectrum } from "../engine/spectrum.ts";
import type { Sound } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";

/** Seconds before a sound's start that are analysed too, so that its onset is included. */
const LEAD = 0.06;
/** Seconds before that from which the background is estimated. */
const BEFORE = 0.4;
/** The most seconds that are analysed at a sound's beginning, and at the newest end of an ongoing one. */
const [LONGEST, NEWEST] = [1, 0.5];
/** The array's bins are every second one of the spectrum's. */
const SPECTRUM_BINS = FRAME / 2 + 1;
const MOST_TAKES = 4;

/** Adds a take's spectrum to `sum` [ARRAY_BINS], scaled to a total of 1. */
function addTake(sum: Float32Array, path: string): void {
  const descriptor = openSync(path, "r");
  const [spectrum, total] = [new Spectrum("hannBins"), new Float32Array(SPECTRUM_BINS)];
  try {
    const decoder = new FileDecoder(descriptor);
    for (const block of decoder.blocks()) {
      const power = spectrum.process(block);
      const ones = new Float32Array(power.length / SPECTRUM_BINS).fill(1);
      if (ones.length > 0) addScaled(total, multiply(ones, power, SPECTRUM_BINS), 1);
      release(block, power);
    }
    decoder.dispose();
  } finally {
    spectrum.dispose();
    closeSync(descriptor);
  }
  const bins = sum.map((_, bin) => total[2 * bin] + total[2 * bin + 1]);
  addScaled(sum, bins, 1 / bins.reduce((a, b) => a + b, 1e-20));
}

/** Degrees for a sound that has been heard up to a time, in seconds of the array's clock, if they can be told. */
export type Bearing = (end: number) => number | undefined;

export class Locator {
  readonly #store: Store;
  readonly #spectra = new WeakMap<Sound, Float32Array | undefined>();

  constructor(store: Store) {
    this.#store = store;
  }

  /**
   * Follows a sound from its `start` on: `first` judges its beginning, and `latest` its newest part. A `taught` sound
   * is told from others by its spectrum, and a `sudden` one from what was there before it.
   */
  follow(array: MicrophoneArray, start: number, sudden: boolean, taught?: Sound): { first: Bearing; latest: Bearing } {
    const onset = start - LEAD;
    const background = sudden ? array.spectrum(RATE * (onset - BEFORE), RATE * onset) : new Float32Array(ARRAY_BINS);
    const expected = taught && this.#spectrumOf(taught);
    const within = (seconds: number, end: number): number | undefined => {
      const degrees = array.locate(RATE * Math.max(onset, end - seconds), RATE * end, background, expected);
      return degrees === undefined ? undefined : Math.round(degrees) % 360;
    };
    return {
      first: (end) => within(LONGEST, sudden ? Math.min(end, onset + LONGEST) : end) ?? within(LONGEST, end),
      latest: (end) => within(NEWEST, end),
    };
  }

  #spectrumOf(sound: Sound): Float32Array | undefined {
    if (this.#spectra.has(sound)) return this.#spectra.get(sound);
    const sum = new Float32Array(ARRAY_BINS);
    for (const clip of sound.clips.slice(-MOST_TAKES)) {
      try {
        addTake(sum, this.#store.clipPath(sound.id, clip));
      } catch {
        // Learning has warned of a clip that cannot be read, and the others will do.
      }
    }
    return this.#spectra.set(sound, sum.some(Boolean) ? sum : undefined).get(sound);
  }
}
