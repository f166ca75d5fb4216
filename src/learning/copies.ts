// Teaching hears each example again through other rooms, microphones and noises.
import type { Acoustics, Heard } from "../engine/addon.ts";
import { concat } from "../engine/arrays.ts";
import { native, release } from "../engine/load.ts";
import { Random } from "../engine/random.ts";
import { BANDS } from "../engine/spectrum.ts";
import { DRY, FLAT, noisePower, randomAcoustics, randomConditions, randomMicrophone } from "./conditions.ts";
import { HOP_FRAMES } from "./hops.ts";

/** In dB, one for each copy. */
const SNRS = [30, 20, 14, 10, 7, 4, 1, -2];
const NOISES = 12;

/** For the streaming encoder: the SNR in dB, how reverberant the room is, and whether the microphone is a cheap one. */
const SCENES = [
  { snr: 25, wet: 0 },
  { snr: 10, wet: 0 },
  { snr: 3, wet: 0 },
  { snr: 20, wet: 1.5 },
  { snr: 8, wet: 1.5 },
  { snr: 22, wet: 20 },
  { snr: 25, wet: 0, cheap: true },
  { snr: 18, wet: 0.3, cheap: true },
];
/** In frames: the noise before and after a sound in a scene, and the most of the sound that a scene holds. */
const [LEAD, TAIL, LONGEST] = [40, 24, 300];
/** A sound that runs on is heard for this many hops, of which the first are left out while the encoder settles. */
export const [RUNNING_HOPS, SETTLING_HOPS] = [48, 12];

let rendered: Float32Array[] | undefined;

function noises(): Float32Array[] {
  rendered ??= Array.from({ length: NOISES }, (_, index) => noisePower(index, 2));
  return rendered;
}

/** At least `frames` of the power, repeated as often as that takes. */
export function looped(power: Float32Array, frames: number): Float32Array {
  return concat(Array(Math.ceil((frames * BANDS) / power.length)).fill(power));
}

/** Mel power of scenes that hold `sound` from frame `at` on. */
function scenesOf(
  sound: (index: number) => Float32Array,
  at: number,
  hops: number,
  scenes: typeof SCENES,
  seed: number,
): Float32Array[] {
  const random = new Random(seed, 1);
  const order = random.shuffled(noises());
  return scenes.map(({ snr, wet, cheap }, index) => {
    const acoustics: Acoustics = {
      ...randomAcoustics(random, 0),
      wet,
      reverbSeconds: wet > 5 ? 1.4 : random.log(0.25, 0.9),
    };
    const noise = looped(order[index], hops * HOP_FRAMES);
    const tracks = [
      { ...DRY, power: noise, at: 0, decibels: -snr },
      { ...acoustics, power: sound(index), at, decibels: 0 },
    ];
    const microphone = cheap ? randomMicrophone(random) : FLAT;
    const { power } = native().mixScene({ hops, tracks, ...microphone, hiss: -50, seed: random.bits() });
    release(noise);
    return power;
  });
}

/** Scenes in which the sound comes and goes. Of a long one, every other scene shows a later stretch. */
export function passingCopies(power: Float32Array, seed: number, fromTheStart: boolean): Float32Array[] {
  const frames = Math.min(LONGEST, power.length / BANDS);
  const spare = power.length / BANDS - frames;
  const stretch = (index: number): Float32Array =>
    power.subarray(BANDS * Math.floor(((index % 2) * spare * index) / SCENES.length)).subarray(0, frames * BANDS);
  const lead = fromTheStart ? 0 : LEAD;
  return scenesOf(stretch, lead, Math.ceil((lead + frames + TAIL) / HOP_FRAMES), SCENES, seed);
}

/** Scenes in which the sound has always been running. */
export function runningCopies(power: Float32Array, seed: number): Float32Array[] {
  const running = looped(power.subarray(0, RUNNING_HOPS * HOP_FRAMES * BANDS), RUNNING_HOPS * HOP_FRAMES);
  return scenesOf(() => running, 0, RUNNING_HOPS, [SCENES[0], SCENES[1], SCENES[3]], seed);
}

/** For the excerpt encoder. The same seed always gives the same copies. */
export function noisyCopies(heard: Heard, seed: number): Heard[] {
  const random = new Random(seed);
  const order = random.shuffled(noises());
  const clean = native().mask(heard);
  const copies = SNRS.map((snr, index) =>
    native().degrade(clean, randomConditions(random, order[index % NOISES], snr)),
  );
  release(clean);
  return copies;
}
