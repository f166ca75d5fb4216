// Teaching hears each example again through other rooms, microphones and noises.
import type { Heard } from "../engine/addon.ts";
import { native, release } from "../engine/load.ts";
import { Random } from "../engine/random.ts";
import { noisePower, randomConditions } from "./conditions.ts";

/** In dB, one for each copy. */
const SNRS = [30, 20, 14, 10, 7, 4, 1, -2];
const NOISES = 12;

let noises: Float32Array[] | undefined;

/** The same seed gives the same copies. */
export function noisyCopies(heard: Heard, seed: number): Heard[] {
  noises ??= Array.from({ length: NOISES }, (_, index) => noisePower(index, 2));
  const random = new Random(seed);
  const order = random.shuffled(noises);
  const clean = native().mask(heard);
  const copies = SNRS.map((snr, index) =>
    native().degrade(clean, randomConditions(random, order[index % NOISES], snr)),
  );
  release(clean);
  return copies;
}
