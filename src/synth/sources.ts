// Procedural sources and noises. Each whole number gives another one, and always the same.
import { Random } from "../engine/random.ts";
import { decibels, endOf, type Note, placed, render } from "./note.ts";
import { friction } from "./recipes/friction.ts";
import { impacts } from "./recipes/impacts.ts";
import { machines, motor } from "./recipes/machines.ts";
import { textures } from "./recipes/textures.ts";
import { voices } from "./recipes/voices.ts";
import { LONGEST, TakeSampler } from "./sampler.ts";

const RECIPES = { ...impacts, ...voices, ...friction, ...machines, ...textures };
export type Family = keyof typeof RECIPES;
export const FAMILIES = Object.keys(RECIPES) as Family[];

/** Families with more ways to differ come up more often. */
const VARIED_FAMILIES: Family[] = [
  "anything",
  "anything",
  "anything",
  "speech",
  "laugh",
  "cough",
  "grunt",
  "tune",
  "slide",
  "rustle",
  "knocks",
  "slam",
];
const WEIGHTED_FAMILIES = [...FAMILIES, ...VARIED_FAMILIES];
/** Rendered after the last note, for its resonances to die away. */
const RING_SECONDS = 0.7;

export function familyOf(source: number): Family {
  return new Random(source, 1).pick(WEIGHTED_FAMILIES);
}

/** One take of a source, as 16 kHz samples. `spread` says how much its takes differ. */
export function renderTake(
  source: number,
  take: number,
  spread: number,
  family: Family = familyOf(source),
): Float32Array {
  const draw = new TakeSampler(new Random(source, 2), new Random(source, 3, take), spread);
  let notes = RECIPES[family](draw.fork());
  if (draw.chance(0.12)) {
    // A second thing happens with the first, or just after it.
    const delay = draw.chance(0.5) ? 0 : Math.min(1, endOf(notes)) * draw.between(0.5, 1.1);
    notes = [...notes, ...placed(RECIPES[draw.pick(WEIGHTED_FAMILIES)](draw.fork()), delay, draw.gain(-14, 0))];
  }
  return render(notes, Math.min(LONGEST + 0.1, endOf(notes) + RING_SECONDS), draw.take.bits());
}

/** A background that a robot might sit in: a coloured rush, usually with motors, at times with wind or rattling. */
export function renderNoise(index: number, seconds: number): Float32Array {
  const draw = new TakeSampler(new Random(index, 4), new Random(index, 5), 0);
  const slope = draw.between(-5, 1); // dB an octave, in bands an octave wide, on top of pink
  const modes = [40, 90, 200, 450, 1000, 2200, 4500, 7000].map((hz) => ({
    hz,
    bandwidth: hz,
    gain: decibels(slope * Math.log2(hz / 1000) * 0.6) * draw.gain(-5, 5),
  }));
  const notes: Note[] = [
    {
      duration: seconds + 1,
      noise: 1,
      dry: 0,
      modes,
      flutterRate: draw.log(1, 12),
      flutterDepth: draw.log(0.01, 0.15),
    },
  ];
  for (let count = draw.pick([0, 1, 1, 2, 3]); count > 0; count--) {
    notes.push(...placed(motor(draw, [25, 400], seconds + 1, draw.log(0.002, 0.15)), 0, draw.gain(-14, 9)));
  }
  const steady = { duration: seconds + 1 };
  const gusts = {
    noise: 1,
    lowpass: draw.log(40, 250),
    flutterRate: draw.log(2, 14),
    flutterDepth: draw.between(0.6, 1.4),
  };
  const ticks = { crackle: 1, crackleRate: draw.log(2, 30), highpass: draw.log(100, 3000) };
  if (draw.chance(0.4)) notes.push({ ...steady, ...gusts, level: draw.gain(0, 18) });
  if (draw.chance(0.3)) notes.push({ ...steady, ...ticks, level: draw.gain(-14, 0) });
  return render(notes, seconds, index);
}
