// Water, fire and air, and sounds of no particular kind.

import { type Note, Wave } from "../note.ts";
import { LONGEST, type Range, type Recipe, type TakeSampler } from "../sampler.ts";

/** Bubbles ring at a pitch set by their size, which rises as they near the surface. */
function bubbles(draw: TakeSampler, pitches: Range, variety: Range): (start: number, level?: number) => Note {
  const [centre, spread, rise, damping] = [
    draw.log(...pitches),
    draw.log(...variety),
    draw.log(1.05, 2.2),
    draw.log(0.025, 0.12),
  ];
  return (start, level = 1) => {
    const pitch = Math.min(7000, centre * draw.take.factor(spread));
    const decay = 12 + damping * pitch;
    return {
      start,
      duration: 5 / decay,
      level: level * draw.take.factor(0.7),
      tone: 1,
      strike: 1,
      pitch,
      pitchMiddle: pitch * rise ** 0.4,
      pitchEnd: pitch * rise,
      decay,
    };
  };
}

function wash(draw: TakeSampler, brightness: Range, crackleRates: Range): Note {
  const grain = { noise: draw.gain(-18, 0), crackle: 1, crackleRate: draw.log(...crackleRates) };
  const colour = { lowpass: draw.log(...brightness), highpass: draw.log(30, 900), dry: draw.gain(-6, 6) };
  return { ...grain, ...colour, duration: LONGEST, attack: 0.02, modes: draw.modes([150, 1500], [1, 5], [3, 8]) };
}

const drips: Recipe = (draw) => {
  const drip = bubbles(draw, [500, 3000], [0.05, 0.3]);
  return draw.repeat({ interval: draw.log(0.15, 1), looseness: draw.log(0.05, 0.6) }, (start) => drip(start));
};

const pour: Recipe = (draw) => {
  const [bubble, duration, glide] = [bubbles(draw, [400, 2600], [0.3, 0.7]), draw.length(), draw.between(0, 0.7)];
  const vessel = draw.modes([250, 1100], [6, 30], [3, 6]).map((mode) => ({ ...mode, glide }));
  const splash = {
    ...wash(draw, [2500, 16000], [150, 2000]),
    duration,
    level: draw.gain(-10, 8),
    flutterRate: 25,
    flutterDepth: 0.5,
    modes: vessel,
  };
  return [
    splash,
    ...draw.repeat({ interval: draw.log(0.012, 0.06), looseness: 0.8, until: duration }, (start) => bubble(start)),
  ];
};

const gulps: Recipe = (draw) => {
  const [bubble, slurp] = [
    bubbles(draw, [150, 900], [0.2, 0.6]),
    { ...wash(draw, [1500, 9000], [60, 900]), level: draw.gain(-26, 3) },
  ];
  const { take } = draw;
  return draw.repeat({ interval: draw.log(0.2, 1), looseness: 0.25 }, (start) => [
    { ...slurp, start, duration: take.log(0.08, 0.4), release: 0.06, flutterRate: 40, flutterDepth: 0.8 },
    ...Array.from({ length: 2 + take.below(4) }, () => bubble(start + take.between(0, 0.18))),
  ]);
};

const rain: Recipe = (draw) => [
  wash(draw, [2500, 20000], [500, 6000]),
  { ...wash(draw, [2500, 16000], [15, 250]), noise: 0, level: draw.gain(-12, 8) },
];

const fire: Recipe = (draw) => [
  {
    ...wash(draw, [60, 700], [100, 1000]),
    highpass: 20,
    level: draw.gain(-22, 0),
    flutterRate: 8,
    flutterDepth: 0.3,
  },
  { ...wash(draw, [4000, 20000], [4, 90]), noise: draw.gain(-50, -26) },
];

const surge: Recipe = (draw) => {
  const swell = {
    flutterRate: draw.log(0.6, 2.5),
    flutterDepth: draw.between(0.25, 0.9),
    attack: draw.take.log(0.05, 1.4),
    release: draw.take.log(0.05, 1.2),
  };
  return [
    { ...wash(draw, [300, 3000], [2000, 8000]), ...swell },
    { ...wash(draw, [2000, 12000], [500, 8000]), ...swell, level: draw.gain(-20, 0) },
  ];
};

const wind: Recipe = (draw) => {
  const howl = draw
    .modes([150, 900], [3, 40], [1, 4])
    .map((mode) => ({ ...mode, glide: draw.take.between(-0.3, 0.4) }));
  return [
    {
      duration: LONGEST,
      noise: 1,
      lowpass: draw.log(150, 3000),
      dry: draw.gain(-20, 0),
      flutterRate: draw.log(1, 12),
      flutterDepth: draw.between(0.2, 0.7),
      attack: 0.1,
      modes: howl,
    },
  ];
};

/** Any mix of the synthesiser's parts, so that the encoder also meets what no recipe describes. */
const anything: Recipe = (draw) => {
  const [duration, pitch] = [draw.log(0.03, 1.8), draw.log(40, 4000)];
  const some = (probability: number, amount: number): number => (draw.chance(probability) ? amount : 0);
  const note: Note = {
    duration,
    pitch,
    pitchMiddle: pitch * Math.exp(some(0.5, draw.between(-0.4, 0.4))),
    pitchEnd: pitch * Math.exp(some(0.5, draw.between(-0.8, 0.8))),
    wave: draw.pick(Object.values(Wave)),
    tone: some(0.6, 1),
    noise: draw.gain(-40, 6),
    crackle: 1,
    crackleRate: some(0.3, draw.log(20, 2000)),
    jitter: draw.log(0.001, 0.1),
    attack: duration * draw.log(0.005, 0.9),
    release: duration * draw.log(0.02, 0.8),
    decay: some(0.5, draw.between(0, 6) / duration),
    tremoloRate: draw.log(3, 45),
    tremoloDepth: some(0.3, draw.between(0.3, 1)),
    vibratoRate: draw.log(2, 25),
    vibratoDepth: some(0.25, draw.log(0.01, 0.25)),
    flutterRate: draw.log(4, 80),
    flutterDepth: some(0.4, draw.between(0.1, 0.9)),
    lowpass: draw.log(400, 20000),
    dry: draw.gain(-26, 0),
    modes: draw.modes([80, 3500], [2, 200], [1, 12]),
  };
  const rhythm = {
    interval: duration * draw.log(1, 3) + 0.03,
    looseness: draw.log(0.01, 0.5),
    count: draw.pick([1, 1, 2, 3, 5, 20]),
  };
  return draw.repeat(rhythm, (start) => ({ ...note, start, level: draw.take.factor(0.2) }));
};

export const textures = { drips, pour, gulps, rain, fire, surge, wind, anything };
