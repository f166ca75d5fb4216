// Water, fire and air, and sounds of no particular kind.
import { type Genes, LONGEST, type Range, type Recipe } from "../genes.ts";
import { type Note, Wave } from "../note.ts";

/** Bubbles ring at a pitch set by their size, which rises as they near the surface. */
function bubbles(genes: Genes, pitches: Range, variety: Range): (start: number, level?: number) => Note {
  const [centre, spread, rise, damping] = [
    genes.log(...pitches),
    genes.log(...variety),
    genes.log(1.05, 2.2),
    genes.log(0.025, 0.12),
  ];
  return (start, level = 1) => {
    const pitch = Math.min(7000, centre * genes.take.factor(spread));
    const decay = 12 + damping * pitch;
    return {
      start,
      duration: 5 / decay,
      level: level * genes.take.factor(0.7),
      tone: 1,
      strike: 1,
      pitch,
      pitchMiddle: pitch * rise ** 0.4,
      pitchEnd: pitch * rise,
      decay,
    };
  };
}

function wash(genes: Genes, brightness: Range, crackleRates: Range): Note {
  const grain = { noise: genes.gain(-18, 0), crackle: 1, crackleRate: genes.log(...crackleRates) };
  const colour = { lowpass: genes.log(...brightness), highpass: genes.log(30, 900), dry: genes.gain(-6, 6) };
  return { ...grain, ...colour, duration: LONGEST, attack: 0.02, modes: genes.modes([150, 1500], [1, 5], [3, 8]) };
}

const drips: Recipe = (genes) => {
  const drip = bubbles(genes, [500, 3000], [0.05, 0.3]);
  return genes.repeat({ interval: genes.log(0.15, 1), looseness: genes.log(0.05, 0.6) }, (start) => drip(start));
};

const pour: Recipe = (genes) => {
  const [bubble, duration, glide] = [bubbles(genes, [400, 2600], [0.3, 0.7]), genes.length(), genes.between(0, 0.7)];
  const vessel = genes.modes([250, 1100], [6, 30], [3, 6]).map((mode) => ({ ...mode, glide }));
  const splash = {
    ...wash(genes, [2500, 16000], [150, 2000]),
    duration,
    level: genes.gain(-10, 8),
    flutterRate: 25,
    flutterDepth: 0.5,
    modes: vessel,
  };
  return [
    splash,
    ...genes.repeat({ interval: genes.log(0.012, 0.06), looseness: 0.8, until: duration }, (start) => bubble(start)),
  ];
};

const gulps: Recipe = (genes) => {
  const [bubble, slurp] = [
    bubbles(genes, [150, 900], [0.2, 0.6]),
    { ...wash(genes, [1500, 9000], [60, 900]), level: genes.gain(-26, 3) },
  ];
  const { take } = genes;
  return genes.repeat({ interval: genes.log(0.2, 1), looseness: 0.25 }, (start) => [
    { ...slurp, start, duration: take.log(0.08, 0.4), release: 0.06, flutterRate: 40, flutterDepth: 0.8 },
    ...Array.from({ length: 2 + take.below(4) }, () => bubble(start + take.between(0, 0.18))),
  ]);
};

const rain: Recipe = (genes) => [
  wash(genes, [2500, 20000], [500, 6000]),
  { ...wash(genes, [2500, 16000], [15, 250]), noise: 0, level: genes.gain(-12, 8) },
];

const fire: Recipe = (genes) => [
  {
    ...wash(genes, [60, 700], [100, 1000]),
    highpass: 20,
    level: genes.gain(-22, 0),
    flutterRate: 8,
    flutterDepth: 0.3,
  },
  { ...wash(genes, [4000, 20000], [4, 90]), noise: genes.gain(-50, -26) },
];

const surge: Recipe = (genes) => {
  const swell = {
    flutterRate: genes.log(0.6, 2.5),
    flutterDepth: genes.between(0.25, 0.9),
    attack: genes.take.log(0.05, 1.4),
    release: genes.take.log(0.05, 1.2),
  };
  return [
    { ...wash(genes, [300, 3000], [2000, 8000]), ...swell },
    { ...wash(genes, [2000, 12000], [500, 8000]), ...swell, level: genes.gain(-20, 0) },
  ];
};

const wind: Recipe = (genes) => {
  const howl = genes
    .modes([150, 900], [3, 40], [1, 4])
    .map((mode) => ({ ...mode, glide: genes.take.between(-0.3, 0.4) }));
  return [
    {
      duration: LONGEST,
      noise: 1,
      lowpass: genes.log(150, 3000),
      dry: genes.gain(-20, 0),
      flutterRate: genes.log(1, 12),
      flutterDepth: genes.between(0.2, 0.7),
      attack: 0.1,
      modes: howl,
    },
  ];
};

/** Any mix of the synthesiser's parts, so that the encoder also meets what no recipe describes. */
const anything: Recipe = (genes) => {
  const [duration, pitch] = [genes.log(0.03, 1.8), genes.log(40, 4000)];
  const some = (probability: number, amount: number): number => (genes.chance(probability) ? amount : 0);
  const note: Note = {
    duration,
    pitch,
    pitchMiddle: pitch * Math.exp(some(0.5, genes.between(-0.4, 0.4))),
    pitchEnd: pitch * Math.exp(some(0.5, genes.between(-0.8, 0.8))),
    wave: genes.pick(Object.values(Wave)),
    tone: some(0.6, 1),
    noise: genes.gain(-40, 6),
    crackle: 1,
    crackleRate: some(0.3, genes.log(20, 2000)),
    jitter: genes.log(0.001, 0.1),
    attack: duration * genes.log(0.005, 0.9),
    release: duration * genes.log(0.02, 0.8),
    decay: some(0.5, genes.between(0, 6) / duration),
    tremoloRate: genes.log(3, 45),
    tremoloDepth: some(0.3, genes.between(0.3, 1)),
    vibratoRate: genes.log(2, 25),
    vibratoDepth: some(0.25, genes.log(0.01, 0.25)),
    flutterRate: genes.log(4, 80),
    flutterDepth: some(0.4, genes.between(0.1, 0.9)),
    lowpass: genes.log(400, 20000),
    dry: genes.gain(-26, 0),
    modes: genes.modes([80, 3500], [2, 200], [1, 12]),
  };
  const rhythm = {
    interval: duration * genes.log(1, 3) + 0.03,
    looseness: genes.log(0.01, 0.5),
    count: genes.pick([1, 1, 2, 3, 5, 20]),
  };
  return genes.repeat(rhythm, (start) => ({ ...note, start, level: genes.take.factor(0.2) }));
};

export const textures = { drips, pour, gulps, rain, fire, surge, wind, anything };
