// Things that are struck, dropped and shaken.

import { type Note, placed } from "../note.ts";
import type { Range, Recipe, TakeSampler } from "../sampler.ts";

interface Material {
  lowest: Range;
  q: Range;
  /** How bright the contact is, in Hz. */
  hardness: Range;
  /** The decay of the noise that stands in for the many small modes, in nepers a second. */
  decay: Range;
}

export const MATERIALS = {
  heavy: { lowest: [40, 150], q: [3, 16], hardness: [150, 2500], decay: [9, 45] },
  wood: { lowest: [80, 600], q: [5, 35], hardness: [300, 5000], decay: [25, 140] },
  plastic: { lowest: [250, 2200], q: [4, 40], hardness: [2000, 16000], decay: [60, 350] },
  metal: { lowest: [200, 2500], q: [60, 900], hardness: [2000, 16000], decay: [25, 250] },
  glass: { lowest: [1200, 4800], q: [40, 700], hardness: [6000, 20000], decay: [50, 350] },
} satisfies Record<string, Material>;

const { heavy, wood, plastic, metal, glass } = MATERIALS;

/** Draws an object, and returns a function that gives the notes of one blow on it. Each blow weighs the modes differently. */
export function body(
  draw: TakeSampler,
  materials: Material[],
  variety = 0.01,
): (start: number, level?: number) => Note {
  const material = draw.pick(materials);
  const modes = draw.modes(material.lowest, material.q);
  const [lowpass, decay] = [draw.log(...material.hardness), draw.log(...material.decay)];
  const [noise, dry, force] = [draw.gain(-26, 0), draw.gain(-24, 0), draw.between(0.1, 0.5)];
  const { take } = draw;
  return (start, level = 1) => ({
    start,
    duration: 7 / decay,
    level: level * take.factor(force),
    strike: 1,
    noise,
    decay,
    dry,
    lowpass: lowpass * take.factor(0.2),
    modes: modes.map((mode) => ({ ...mode, hz: mode.hz * take.factor(variety), gain: mode.gain * take.factor(0.4) })),
  });
}

/** A quick, fading scatter of blows on several small things. */
function clatter(draw: TakeSampler, materials: Material[], seconds: Range): Note[] {
  const strike = body(draw, materials, draw.log(0.02, 0.3));
  const [until, blows, fade] = [draw.log(...seconds), draw.log(4, 24), draw.between(0, 4)];
  const peak = draw.between(0, 0.35);
  return draw.repeat({ interval: until / blows, looseness: 0.8, until }, (start) =>
    strike(start, Math.exp(-fade * Math.abs(start / until - peak)) * draw.take.factor(0.4)),
  );
}

const hit: Recipe = (draw) => [body(draw, [heavy, wood, wood, plastic, metal, glass])(0)];

const knocks: Recipe = (draw) => {
  const strike = body(draw, [heavy, wood, wood, wood, plastic, metal]);
  const count = Math.max(2, draw.count(2, 6) + (draw.chance(0.6) ? draw.take.below(3) - 1 : 0));
  return draw.repeat({ interval: draw.log(0.1, 0.36), looseness: draw.log(0.02, 0.2), count }, (start) =>
    strike(start),
  );
};

const slam: Recipe = (draw) => {
  const [thud, latch] = [body(draw, [heavy, heavy, wood]), body(draw, [plastic, metal, wood])];
  const lead = draw.log(0.01, 0.16);
  const shake = placed(clatter(draw.fork(), [wood, plastic, metal], [0.05, 0.3]), lead, draw.gain(-32, -6));
  return [latch(0, draw.gain(-26, -2)), thud(lead), latch(lead + draw.log(0.004, 0.08), draw.gain(-20, 2)), ...shake];
};

const steps: Recipe = (draw) => {
  const [heel, toe] = [body(draw, [heavy, wood, plastic], 0.08), body(draw, [wood, plastic], 0.08)];
  const [roll, toeLevel, grit] = [draw.log(0.03, 0.16), draw.gain(-20, 0), draw.gain(-35, 0)];
  const scuff = {
    duration: draw.log(0.08, 0.3),
    noise: 0.3,
    crackle: 1,
    crackleRate: draw.log(100, 2500),
    lowpass: draw.log(1000, 9000),
  };
  return draw.repeat({ interval: draw.log(0.28, 0.8), looseness: 0.06 }, (start) => [
    heel(start),
    toe(start + roll * draw.take.factor(0.2), toeLevel),
    { ...scuff, start, level: grit * draw.take.factor(0.4), attack: 0.03, release: scuff.duration * 0.7 },
  ]);
};

const ticks: Recipe = (draw) => {
  const sides = [body(draw, [plastic, wood, metal])];
  sides.push(draw.chance(0.5) ? sides[0] : body(draw, [plastic, wood]));
  const [echo, echoLevel] = [draw.log(0.008, 0.07), draw.gain(-30, -2)];
  return draw.repeat(
    { interval: draw.chance(0.75) ? draw.log(0.18, 1) : draw.log(0.04, 0.18), looseness: 0.005 },
    (start, index) => [sides[index % 2](start), sides[0](start + echo, echoLevel)],
  );
};

const taps: Recipe = (draw) => {
  const [down, up] = [body(draw, [plastic, plastic, wood], 0.1), body(draw, [plastic], 0.1)];
  const [hold, upLevel] = [draw.log(0.04, 0.12), draw.gain(-16, 0)];
  const rhythm = { interval: draw.log(0.07, 0.3), looseness: draw.between(0.3, 0.7), until: draw.length() };
  return draw.repeat(rhythm, (start) => [
    down(start, draw.take.factor(0.3)),
    up(start + hold * draw.take.factor(0.3), upLevel),
  ]);
};

const bounce: Recipe = (draw) => {
  const strike = body(draw, [wood, plastic, metal, glass]);
  const [first, keep] = [draw.log(0.06, 0.45), draw.between(0.5, 0.87)];
  return Array.from({ length: draw.count(3, 12) }, (_, i) => strike((first * (1 - keep ** i)) / (1 - keep), keep ** i));
};

const bells: Recipe = (draw) => {
  const bell: Material = { lowest: [140, 2200], q: [400, 6000], hardness: [1200, 12000], decay: [30, 200] };
  const peal = Array.from({ length: draw.pick([1, 1, 2, 4]) }, () => body(draw, [bell], 0));
  const rhythm = { interval: draw.log(0.2, 1.4), looseness: draw.log(0.02, 0.5) };
  return draw.repeat(rhythm, (start, index) => peal[index % peal.length](start));
};

const jingle: Recipe = (draw) => [
  body(draw, [wood, plastic])(draw.between(0, 0.04), draw.gain(-30, 2)),
  ...clatter(draw, [metal, glass, glass], [0.06, 0.7]),
];

const rattle: Recipe = (draw) => {
  const seed = draw.fork();
  const shake = clatter(seed, [plastic, wood, glass], [0.05, 0.2]).slice(0, 6);
  const rhythm = { interval: draw.log(0.12, 0.45), looseness: 0.12, until: draw.length(0.4) };
  return draw.repeat(rhythm, (start) =>
    placed(
      shake.filter(() => draw.take.chance(0.75)),
      start,
      draw.take.factor(0.3),
    ),
  );
};

const shatter: Recipe = (draw) => [
  {
    duration: 0.7,
    noise: 1,
    decay: draw.log(7, 30),
    highpass: draw.log(400, 4000),
    flutterRate: 80,
    flutterDepth: 0.5,
  },
  body(draw, [wood, glass, heavy])(0),
  ...placed(clatter(draw, [glass, glass, metal], [0.3, 1.5]), 0.01, draw.gain(-12, 0)),
];

const blasts: Recipe = (draw) => {
  const blast = {
    noise: 1,
    strike: draw.log(1, 40),
    decay: draw.log(2.5, 25),
    crackle: 1,
    crackleRate: draw.log(5, 400),
    flutterRate: 25,
    flutterDepth: 0.35,
  };
  const [crack, boom] = [draw.log(1500, 12000), draw.log(90, 900)];
  return draw.repeat({ interval: draw.log(0.25, 2.5), looseness: 0.7, count: 6 }, (start) => [
    {
      ...blast,
      start,
      duration: 2 / blast.decay,
      decay: 4 * blast.decay,
      lowpass: crack,
      level: draw.take.factor(0.5),
    },
    { ...blast, start, duration: 6 / blast.decay, lowpass: boom, level: draw.take.factor(0.5) },
  ]);
};

const claps: Recipe = (draw) => {
  const hands: Material = { lowest: [500, 1600], q: [2, 8], hardness: [2500, 12000], decay: [60, 250] };
  const crowd = draw.chance(0.6);
  const strike = body(draw, [hands], crowd ? 0.3 : 0.08);
  const wash = {
    duration: 2.1,
    noise: 0.4,
    crackle: 1,
    crackleRate: draw.log(60, 900),
    level: draw.gain(-18, 0),
    dry: 0.3,
    modes: strike(0).modes,
  };
  const rhythm = crowd
    ? { interval: draw.log(0.03, 0.1), looseness: 0.8 }
    : { interval: draw.log(0.16, 0.6), looseness: 0.06 };
  return [...draw.repeat(rhythm, (start) => strike(start)), ...(crowd ? [wash] : [])];
};

export const impacts = { hit, knocks, slam, steps, ticks, taps, bounce, bells, jingle, rattle, shatter, blasts, claps };
