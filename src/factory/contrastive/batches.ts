// What the encoder learns from: pairs of takes of procedural sources, heard through random conditions.
import type { MelExcerpt } from "../../engine/addon.ts";
import { degrade, maskedLevels } from "../../engine/features.ts";
import { Random } from "../../engine/random.ts";
import { BANDS, spectrogram } from "../../engine/spectrum.ts";
import { noisePower, randomConditions } from "../../learning/conditions.ts";
import { FAMILIES, familyOf, renderTake } from "../../synth/sources.ts";

const NOISES = 400;
/** Rendering a source costs more than learning from it, so each is used this many times, in new conditions. */
const REUSE = 8;
/** Steps between two uses of a source. */
const REUSE_GAP = 40;
const CLEAN_SHARE = 0.4;

export interface Batch {
  /** The encoder's inputs, each [frames × BANDS × 2]. Inputs 2i and 2i + 1 are takes of the same source. */
  inputs: Float32Array[];
  families: Int32Array;
}

/** The batch of any step depends only on the seed and that step's number, so a run can resume anywhere. */
export class Batches {
  readonly #noises = Array.from({ length: NOISES }, (_, index) => noisePower(index, 4));
  readonly #takes = new Map<number, Float32Array[]>();
  readonly #seed: number;
  readonly #pairs: number;
  readonly #frames: number;

  constructor(seed: number, pairs: number, frames: number) {
    this.#seed = seed;
    this.#pairs = pairs;
    this.#frames = frames;
  }

  batch(step: number): Batch {
    const random = new Random(this.#seed, step);
    const fresh = Math.ceil(this.#pairs / REUSE);
    const inputs: Float32Array[] = [];
    const families = Int32Array.from({ length: this.#pairs }, (_, pair) => {
      const use = Math.floor(pair / fresh);
      // Each use has its own stride through the gap, so that a source shares its batch with different ones every time.
      const place = pair % fresh;
      const source = (this.#seed << 24) + (step + (REUSE - 1 - use) * (REUSE_GAP + place)) * fresh + place;
      for (const power of this.#takesOf(source)) inputs.push(maskedLevels(this.#augmented(power, random)));
      // No later pair has this place, so this is the source's last use.
      if (pair + fresh >= this.#pairs) this.#takes.delete(source);
      return FAMILIES.indexOf(familyOf(source));
    });
    return { inputs, families };
  }

  #takesOf(source: number): Float32Array[] {
    const spread = new Random(source, 6).log(0.04, 0.3);
    const takes = this.#takes.get(source) ?? [0, 1].map((take) => spectrogram(renderTake(source, take, spread)));
    this.#takes.set(source, takes);
    return takes;
  }

  #augmented(power: Float32Array, random: Random): MelExcerpt {
    const clean = random.chance(CLEAN_SHARE);
    const conditions = randomConditions(
      random,
      random.pick(this.#noises),
      clean ? random.between(22, 60) : random.between(-5, 22),
    );
    const excerpt = degrade(power, conditions);
    // A clip cut close to its sound shows no background, so its faint noise stays in.
    if (clean && random.chance(0.7)) excerpt.background.fill(0);
    const frames = Math.min(this.#frames, excerpt.power.length / BANDS);
    const kept = random.chance(0.25) && frames > 80 ? Math.round(frames * random.between(0.6, 1)) : frames;
    const first = random.chance(0.3) ? random.below(frames - kept + 1) : 0;
    return { ...excerpt, power: excerpt.power.subarray(first * BANDS, (first + kept) * BANDS) };
  }
}
