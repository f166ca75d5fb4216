// Things that are struck, dropped and shaken.
import type { Genes, Range, Recipe } from "../genes.ts";
import { type Note, placed } from "../note.ts";

interface Material {
  lowest: Range;
  q: Range;
  /** How bright the contact is, in Hz. */
  hardness: Range;
  /** How fast the blur of countless small modes dies, in nepers a second. */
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

/** One object, as a function that strikes it. Each blow lands elsewhere, so it stirs the modes differently. */
export function body(genes: Genes, materials: Material[], variety = 0.01): (start: number, level?: number) => Note {
  const material = genes.pick(materials);
  const modes = genes.modes(material.lowest, material.q);
  const [lowpass, decay] = [genes.log(...material.hardness), genes.log(...material.decay)];
  const [noise, dry, force] = [genes.gain(-26, 0), genes.gain(-24, 0), genes.between(0.1, 0.5)];
  const { take } = genes;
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
function clatter(genes: Genes, materials: Material[], seconds: Range): Note[] {
  const strike = body(genes, materials, genes.log(0.02, 0.3));
  const [until, blows, fade] = [genes.log(...seconds), genes.log(4, 24), genes.between(0, 4)];
  const peak = genes.between(0, 0.35);
  return genes.repeat({ interval: until / blows, looseness: 0.8, until }, (start) =>
    strike(start, Math.exp(-fade * Math.abs(start / until - peak)) * genes.take.factor(0.4)),
  );
}

const hit: Recipe = (genes) => [body(genes, [heavy, wood, wood, plastic, metal, glass])(0)];

const knocks: Recipe = (genes) => {
  const strike = body(genes, [heavy, wood, wood, wood, plastic, metal]);
  const count = Math.max(2, genes.count(2, 6) + (genes.chance(0.6) ? genes.take.below(3) - 1 : 0));
  return genes.repeat({ interval: genes.log(0.1, 0.36), looseness: genes.log(0.02, 0.2), count }, (start) =>
    strike(start),
  );
};

const slam: Recipe = (genes) => {
  const [thud, latch] = [body(genes, [heavy, heavy, wood]), body(genes, [plastic, metal, wood])];
  const lead = genes.log(0.01, 0.16);
  const shake = placed(clatter(genes.fork(), [wood, plastic, metal], [0.05, 0.3]), lead, genes.gain(-32, -6));
  return [
    latch(0, genes.gain(-26, -2)),
    thud(lead),
    latch(lead + genes.log(0.004, 0.08), genes.gain(-20, 2)),
    ...shake,
  ];
};

const steps: Recipe = (genes) => {
  const [heel, toe] = [body(genes, [heavy, wood, plastic], 0.08), body(genes, [wood, plastic], 0.08)];
  const [roll, toeLevel, grit] = [genes.log(0.03, 0.16), genes.gain(-20, 0), genes.gain(-35, 0)];
  const scuff = {
    duration: genes.log(0.08, 0.3),
    noise: 0.3,
    crackle: 1,
    crackleRate: genes.log(100, 2500),
    lowpass: genes.log(1000, 9000),
  };
  return genes.repeat({ interval: genes.log(0.28, 0.8), looseness: 0.06 }, (start) => [
    heel(start),
    toe(start + roll * genes.take.factor(0.2), toeLevel),
    { ...scuff, start, level: grit * genes.take.factor(0.4), attack: 0.03, release: scuff.duration * 0.7 },
  ]);
};

const ticks: Recipe = (genes) => {
  const sides = [body(genes, [plastic, wood, metal])];
  sides.push(genes.chance(0.5) ? sides[0] : body(genes, [plastic, wood]));
  const [echo, echoLevel] = [genes.log(0.008, 0.07), genes.gain(-30, -2)];
  return genes.repeat(
    { interval: genes.chance(0.75) ? genes.log(0.18, 1) : genes.log(0.04, 0.18), looseness: 0.005 },
    (start, index) => [sides[index % 2](start), sides[0](start + echo, echoLevel)],
  );
};

const taps: Recipe = (genes) => {
  const [down, up] = [body(genes, [plastic, plastic, wood], 0.1), body(genes, [plastic], 0.1)];
  const [hold, upLevel] = [genes.log(0.04, 0.12), genes.gain(-16, 0)];
  const rhythm = { interval: genes.log(0.07, 0.3), looseness: genes.between(0.3, 0.7), until: genes.length() };
  return genes.repeat(rhythm, (start) => [
    down(start, genes.take.factor(0.3)),
    up(start + hold * genes.take.factor(0.3), upLevel),
  ]);
};

const bounce: Recipe = (genes) => {
  const strike = body(genes, [wood, plastic, metal, glass]);
  const [first, keep] = [genes.log(0.06, 0.45), genes.between(0.5, 0.87)];
  return Array.from({ length: genes.count(3, 12) }, (_, i) =>
    strike((first * (1 - keep ** i)) / (1 - keep), keep ** i),
  );
};

const bells: Recipe = (genes) => {
  const bell: Material = { lowest: [140, 2200], q: [400, 6000], hardness: [1200, 12000], decay: [30, 200] };
  const peal = Array.from({ length: genes.pick([1, 1, 2, 4]) }, () => body(genes, [bell], 0));
  const rhythm = { interval: genes.log(0.2, 1.4), looseness: genes.log(0.02, 0.5) };
  return genes.repeat(rhythm, (start, index) => peal[index % peal.length](start));
};

const jingle: Recipe = (genes) => [
  body(genes, [wood, plastic])(genes.between(0, 0.04), genes.gain(-30, 2)),
  ...clatter(genes, [metal, glass, glass], [0.06, 0.7]),
];

const rattle: Recipe = (genes) => {
  const seed = genes.fork();
  const shake = clatter(seed, [plastic, wood, glass], [0.05, 0.2]).slice(0, 6);
  const rhythm = { interval: genes.log(0.12, 0.45), looseness: 0.12, until: genes.length(0.4) };
  return genes.repeat(rhythm, (start) =>
    placed(
      shake.filter(() => genes.take.chance(0.75)),
      start,
      genes.take.factor(0.3),
    ),
  );
};

const shatter: Recipe = (genes) => [
  {
    duration: 0.7,
    noise: 1,
    decay: genes.log(7, 30),
    highpass: genes.log(400, 4000),
    flutterRate: 80,
    flutterDepth: 0.5,
  },
  body(genes, [wood, glass, heavy])(0),
  ...placed(clatter(genes, [glass, glass, metal], [0.3, 1.5]), 0.01, genes.gain(-12, 0)),
];

const blasts: Recipe = (genes) => {
  const blast = {
    noise: 1,
    strike: genes.log(1, 40),
    decay: genes.log(2.5, 25),
    crackle: 1,
    crackleRate: genes.log(5, 400),
    flutterRate: 25,
    flutterDepth: 0.35,
  };
  const [crack, boom] = [genes.log(1500, 12000), genes.log(90, 900)];
  return genes.repeat({ interval: genes.log(0.25, 2.5), looseness: 0.7, count: 6 }, (start) => [
    {
      ...blast,
      start,
      duration: 2 / blast.decay,
      decay: 4 * blast.decay,
      lowpass: crack,
      level: genes.take.factor(0.5),
    },
    { ...blast, start, duration: 6 / blast.decay, lowpass: boom, level: genes.take.factor(0.5) },
  ]);
};

const claps: Recipe = (genes) => {
  const hands: Material = { lowest: [500, 1600], q: [2, 8], hardness: [2500, 12000], decay: [60, 250] };
  const crowd = genes.chance(0.6);
  const strike = body(genes, [hands], crowd ? 0.3 : 0.08);
  const wash = {
    duration: 2.1,
    noise: 0.4,
    crackle: 1,
    crackleRate: genes.log(60, 900),
    level: genes.gain(-18, 0),
    dry: 0.3,
    modes: strike(0).modes,
  };
  const rhythm = crowd
    ? { interval: genes.log(0.03, 0.1), looseness: 0.8 }
    : { interval: genes.log(0.16, 0.6), looseness: 0.06 };
  return [...genes.repeat(rhythm, (start) => strike(start)), ...(crowd ? [wash] : [])];
};

export const impacts = { hit, knocks, slam, steps, ticks, taps, bounce, bells, jingle, rattle, shatter, blasts, claps };
