// Augmentation for teaching: copies of each example in other rooms, microphones and noises, and over talk and music.
import type { MelExcerpt } from "../engine/addon.ts";
import { concat } from "../engine/arrays.ts";
import { degrade, mask, mixScene } from "../engine/features.ts";
import { release } from "../engine/load.ts";
import { Random } from "../engine/random.ts";
import { BANDS } from "../engine/spectrum.ts";
import { bandPass, DRY, FLAT, type Microphone, noisePower, randomAcoustics, randomConditions } from "./conditions.ts";
import { HOP_FRAMES } from "./hops.ts";
import { toPower } from "./levels.ts";

/** Signal-to-noise ratios in dB, one for each of the excerpt encoder's copies. */
const SNRS = [30, 20, 14, 10, 7, 4, 1, -2];
const NOISES = 12;

/** Where a copy is heard. Each sound has a prototype of its own for far off, and one for a narrow microphone. */
export type Setting = "near" | "far" | "narrow" | "busy";

interface Scene {
  setting: Setting;
  /** In dB, over the noise or over the talk and music. */
  snr: number;
  /** The reverberation's power beside the direct sound's, and its range of seconds. */
  wet?: number;
  seconds?: [number, number];
  microphone?: (random: Random) => Microphone;
  over?: (keyof Programmes)[];
}

/** Mel power as bytes, [frames × 64] each: a few seconds of talk and of music to hear examples over. */
export type Programmes = Record<"talk" | "music", Uint8Array[]>;

const distant = (random: Random): Microphone => bandPass(random.log(200, 800), 1, random.log(3000, 9000), 1);
const telephone = (random: Random): Microphone => bandPass(random.log(150, 400), 8, random.between(3300, 4000), 40);
const thin = (random: Random): Microphone =>
  bandPass(random.log(250, 700), random.pick([2, 4]), random.log(3000, 6000), 2);

const SCENES: Scene[] = [
  { setting: "near", snr: 25 },
  { setting: "near", snr: 10 },
  { setting: "near", snr: 18, wet: 1.5 },
  { setting: "near", snr: 3 },
  { setting: "near", snr: 8, wet: 1.5 },
  { setting: "far", snr: 20, wet: 30, seconds: [0.9, 1.8], microphone: distant },
  { setting: "far", snr: 20, wet: 30, seconds: [0.5, 1], microphone: distant },
  { setting: "narrow", snr: 25, microphone: telephone },
  { setting: "narrow", snr: 25, microphone: thin },
  { setting: "busy", snr: 6, over: ["talk"] },
  { setting: "busy", snr: 0, over: ["talk"] },
  { setting: "busy", snr: 2, over: ["music"] },
  { setting: "busy", snr: 3, over: ["talk", "music"] },
  { setting: "busy", snr: -1, over: ["talk", "music"] },
];
/** In frames: the noise before a sound in a scene, the talk or music before it, what follows, and the most of it. */
const [LEAD, BUSY_LEAD, TAIL, LONGEST] = [40, 96, 24, 300];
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

/** Mel power of a scene that holds `sound` from frame `at` on, over these beds. */
function mixed(
  sound: Float32Array,
  at: number,
  hops: number,
  scene: Scene,
  beds: Float32Array[],
  random: Random,
): Float32Array {
  const { snr, wet = 0, seconds = [0.25, 0.9], microphone } = scene;
  const decibels = -snr - 10 * Math.log10(beds.length);
  const behind = beds.map((bed) => {
    const skipped = random.below(bed.length / BANDS);
    return { ...DRY, power: looped(bed, skipped + hops * HOP_FRAMES), at: -skipped, decibels };
  });
  const room = { ...randomAcoustics(random, 0), wet, reverbSeconds: random.log(...seconds) };
  const { power } = mixScene({
    hops,
    tracks: [...behind, { ...room, power: sound, at, decibels: 0 }],
    ...(microphone?.(random) ?? FLAT),
    hiss: microphone ? -65 : -50,
    seed: random.bits(),
  });
  release(...behind.map((track) => track.power));
  return power;
}

export interface Copy {
  setting: Setting;
  power: Float32Array;
  /** The hop at which the sound begins. */
  first: number;
}

/**
 * Scenes in which the sound comes and goes. Of a long one, every other scene shows a later stretch. Without
 * `programmes`, the power is a whole clip that has talk or music of its own.
 */
export function passingCopies(power: Float32Array, seed: number, programmes?: Programmes): Copy[] {
  const random = new Random(seed, 1);
  const frames = Math.min(LONGEST, power.length / BANDS);
  const spare = power.length / BANDS - frames;
  return SCENES.flatMap((scene, index) => {
    const { setting, over } = scene;
    const spoken = over?.flatMap((kind) => (programmes?.[kind].length ? toPower(random.pick(programmes[kind])) : []));
    if (spoken?.length === 0) return [];
    const from = Math.floor(((index % 2) * spare * index) / SCENES.length);
    const stretch = power.subarray(from * BANDS, (from + frames) * BANDS);
    const lead = programmes ? (over ? BUSY_LEAD : LEAD) : 0;
    const hops = Math.ceil((lead + frames + (over ? HOP_FRAMES : TAIL)) / HOP_FRAMES);
    const mixture = mixed(stretch, lead, hops, scene, spoken ?? [random.pick(noises())], random);
    release(...(spoken ?? []));
    return { setting, power: mixture, first: lead / HOP_FRAMES };
  });
}

/** Scenes in which the sound has always been running. */
export function runningCopies(power: Float32Array, seed: number): Float32Array[] {
  const random = new Random(seed, 1);
  const running = looped(power.subarray(0, RUNNING_HOPS * HOP_FRAMES * BANDS), RUNNING_HOPS * HOP_FRAMES);
  return SCENES.slice(0, 3).map((scene) => mixed(running, 0, RUNNING_HOPS, scene, [random.pick(noises())], random));
}

/** For the excerpt encoder. The same seed always gives the same copies. */
export function noisyCopies(excerpt: MelExcerpt, seed: number): MelExcerpt[] {
  const random = new Random(seed);
  const order = random.shuffled(noises());
  const clean = mask(excerpt);
  const copies = SNRS.map((snr, index) => degrade(clean, randomConditions(random, order[index % NOISES], snr)));
  release(clean);
  return copies;
}
