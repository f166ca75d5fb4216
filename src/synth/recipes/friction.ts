// Things that rub, roll, tear and leak air.

import { type Note, Wave } from "../note.ts";
import type { Recipe, TakeSampler } from "../sampler.ts";
import { body, MATERIALS } from "./impacts.ts";

const { heavy, wood, plastic, metal } = MATERIALS;

/** The timbre of two surfaces that rub: a note without its start and duration. */
function surface(draw: TakeSampler, lowest: readonly [number, number], brightness: readonly [number, number]): Note {
  return {
    noise: draw.gain(-18, 0),
    crackle: 1,
    crackleRate: draw.log(60, 3000),
    flutterRate: draw.log(10, 90),
    flutterDepth: draw.between(0.1, 0.7),
    lowpass: draw.log(...brightness),
    dry: draw.gain(-20, 0),
    modes: draw.modes(lowest, [3, 40]),
  };
}

const strokes: Recipe = (draw) => {
  const rub = surface(draw, [200, 2000], [2000, 16000]);
  const [interval, back, duty] = [draw.log(0.11, 0.6), draw.gain(-14, 0), draw.between(0.7, 1.05)];
  const teeth = {
    pitch: draw.log(60, 500),
    tone: draw.gain(-30, -4),
    wave: Wave.pulse,
    jitter: 0.1,
    pulsing: draw.between(0, 0.9),
  };
  return draw.repeat({ interval, looseness: 0.07, until: draw.length() }, (start, index) => ({
    ...rub,
    ...teeth,
    start,
    duration: interval * duty,
    pitchMiddle: teeth.pitch * 1.6,
    attack: interval * 0.3,
    release: interval * 0.35,
    level: (index % 2 ? back : 1) * draw.take.factor(0.15),
  }));
};

const slide: Recipe = (draw) => {
  const rub = surface(draw, [60, 500], [500, 9000]);
  const duration = draw.log(0.3, 1.3) * draw.take.factor(0.25);
  const rollers = {
    pitch: draw.log(12, 90),
    tone: draw.gain(-25, 0),
    wave: Wave.pulse,
    jitter: draw.log(0.05, 0.5),
    shimmer: 0.5,
  };
  const [bump, stop] = [body(draw, [wood, plastic, metal]), body(draw, [heavy, wood, wood])];
  const [bumpLevel, stopLevel] = [draw.gain(-20, 3), draw.gain(-8, 16)];
  const swell = { attack: duration * draw.between(0.1, 0.6), release: duration * draw.between(0.05, 0.4) };
  return [
    { ...rub, ...rollers, ...swell, duration, pitchMiddle: rollers.pitch * 1.7 },
    ...[0, 1].map((index) => bump(index * draw.take.between(0, duration), bumpLevel * draw.take.factor(0.6))),
    ...(draw.take.chance(0.75) ? [stop(duration * 0.95, stopLevel)] : []),
  ];
};

const creak: Recipe = (draw) => {
  const [pitch, duration] = [draw.log(18, 1200), draw.log(0.2, 1.8)];
  const stick = {
    tone: 1,
    wave: Wave.pulse,
    jitter: draw.log(0.005, 0.15),
    shimmer: 0.3,
    flutterRate: 12,
    flutterDepth: 0.5,
    noise: 0.03,
    dry: 0.1,
  };
  const drift = {
    pitchMiddle: pitch * draw.take.factor(0.35),
    pitchEnd: pitch * draw.take.factor(0.5),
    vibratoRate: draw.log(1, 7),
    vibratoDepth: draw.log(0.02, 0.2),
  };
  return [
    {
      ...stick,
      ...drift,
      pitch,
      duration,
      attack: duration / 6,
      release: duration / 5,
      modes: draw.modes([200, 1500], [8, 60]),
    },
  ];
};

const rustle: Recipe = (draw) => {
  const sheet = {
    ...surface(draw, [300, 2500], [2500, 20000]),
    dry: draw.gain(-6, 8),
    highpass: draw.log(100, 2500),
    flutterDepth: draw.between(0.4, 1),
  };
  const [interval, flap] = [draw.log(0.1, 0.45), draw.gain(-25, 0)];
  const { take } = draw;
  return draw.repeat({ interval, looseness: 0.6, until: draw.length(0.3) * 0.8 }, (start) => {
    const duration = interval * take.log(0.6, 2.2);
    const swish = {
      ...sheet,
      start,
      duration,
      level: take.factor(0.7),
      attack: duration * take.between(0.1, 0.7),
      release: duration * take.between(0.1, 0.5),
    };
    const snap = {
      start: start + duration * take.between(0.4, 0.9),
      duration: 0.1,
      level: flap * take.factor(0.7),
      strike: 3,
      noise: 1,
      decay: 70,
      lowpass: take.log(300, 6000),
    };
    return [{ ...swish, crackleRate: (sheet.crackleRate ?? 0) * take.factor(0.8) }, snap];
  });
};

const hiss: Recipe = (draw) => {
  const duration = draw.log(0.15, 2);
  const air = {
    noise: 1,
    attack: draw.log(0.003, 0.15),
    decay: draw.between(0, 4) / duration,
    release: duration * 0.3,
    highpass: draw.log(500, 6000),
    dry: draw.gain(-12, 3),
  };
  const lead = draw.log(0.01, 0.3);
  const jet = { ...air, start: lead, duration, modes: draw.modes([1200, 5000], [2, 15], [2, 5]) };
  const click = body(draw, [plastic, metal]);
  return draw.chance(0.5)
    ? [jet]
    : [click(0, draw.gain(-12, 6)), jet, click(lead + draw.log(0.02, 0.6), draw.gain(-6, 12))];
};

export const friction = { strokes, slide, creak, rustle, hiss };
