// Motors, and the tones that machines signal with.

import { type Note, Wave } from "../note.ts";
import { LONGEST, type Range, type Recipe, type TakeSampler } from "../sampler.ts";
import { body, MATERIALS } from "./impacts.ts";

/** A motor that fires or turns at a rate within `rates`, with its rush of air and its whine. */
export function motor(draw: TakeSampler, rates: Range, duration: number, revving: number): Note[] {
  const pitch = draw.log(...rates);
  const [middle, end] = [draw.take.factor(revving), draw.take.factor(revving)];
  const speed = (hz: number): Note => ({
    duration,
    pitch: hz,
    pitchMiddle: hz * middle,
    pitchEnd: hz * end,
    attack: 0.03,
    release: 0.03,
  });
  const wobble = { vibratoRate: draw.log(0.5, 8), vibratoDepth: draw.log(0.001, 0.03) };
  const firing = {
    tone: 1,
    wave: draw.pick([Wave.pulse, Wave.pulse, Wave.saw]),
    jitter: draw.log(0.002, 0.05),
    shimmer: draw.log(0.03, 0.5),
  };
  const casing = {
    noise: draw.gain(-24, 4),
    pulsing: draw.between(0.2, 1),
    lowpass: draw.log(400, 12000),
    dry: draw.gain(-16, 0),
  };
  const air = {
    noise: 1,
    level: draw.gain(-22, 3),
    lowpass: draw.log(300, 12000),
    dry: draw.gain(-10, 3),
    flutterRate: draw.log(2, 20),
    flutterDepth: draw.log(0.02, 0.2),
  };
  return [
    { ...speed(pitch), ...wobble, ...firing, ...casing, modes: draw.modes([50, 500], [2, 20]) },
    { ...speed(pitch), ...air, modes: draw.modes([80, 1200], [1.5, 12]) },
    {
      ...speed(draw.log(250, 5000)),
      ...wobble,
      tone: 1,
      wave: draw.pick([Wave.sine, Wave.saw]),
      jitter: 0.004,
      level: draw.gain(-40, -6),
    },
  ];
}

const engine: Recipe = (draw) => motor(draw, [12, 70], LONGEST, draw.log(0.005, 0.15));
const rotor: Recipe = (draw) => motor(draw, [5, 28], LONGEST, 0.01);
const buzz: Recipe = (draw) => motor(draw, [60, 260], draw.length(), draw.log(0.03, 0.4));
const appliance: Recipe = (draw) => motor(draw, [90, 600], LONGEST, 0.005);
const servo: Recipe = (draw) => motor(draw, [150, 1200], draw.log(0.15, 1.2), draw.log(0.02, 0.3));

const churn: Recipe = (draw) => {
  const beat = { tremoloRate: draw.log(0.7, 9), tremoloDepth: draw.between(0.2, 0.85) };
  const clunk = body(draw, [MATERIALS.heavy, MATERIALS.wood, MATERIALS.plastic], 0.05);
  const level = draw.gain(-16, 4);
  const hum = motor(draw, [25, 200], LONGEST, 0.01).map((note) => ({ ...note, ...beat }));
  return [...hum, ...draw.repeat({ interval: 1 / beat.tremoloRate, looseness: 0.05 }, (start) => clunk(start, level))];
};

/** A small loudspeaker or buzzer. */
function sounder(draw: TakeSampler): Note {
  const wave = draw.pick([Wave.sine, Wave.sine, Wave.square, Wave.square, Wave.saw, Wave.pulse]);
  return {
    tone: 1,
    wave,
    lowpass: draw.log(2000, 20000),
    highpass: draw.log(100, 2000),
    dry: draw.gain(-14, 0),
    modes: draw.modes([500, 3000], [3, 15], [2, 6]),
  };
}

const beeps: Recipe = (draw) => {
  const [voice, pitch, duration] = [sounder(draw), draw.log(400, 4500), draw.log(0.04, 0.6)];
  const [interval, group, pause] = [duration * draw.log(1.2, 3), draw.count(1, 5), draw.log(0.15, 0.7)];
  return draw.repeat({ interval: interval * group + pause, looseness: 0, until: draw.length(0.2) }, (start) =>
    Array.from({ length: group }, (_, index) => ({ ...voice, pitch, duration, start: start + index * interval })),
  );
};

const tune: Recipe = (draw) => {
  const [voice, root, interval] = [sounder(draw), draw.log(200, 2000), draw.log(0.07, 0.5)];
  const [decay, hold, chord] = [
    draw.pick([0, 1, 1]) * draw.log(2, 14),
    draw.log(0.7, 3),
    draw.pick([0, 0, 1.26, 1.5, 2.76, 4]),
  ];
  const melody = Array.from(
    { length: draw.pick([2, 2, 3, 4, 6, 8]) },
    () => root * 2 ** (draw.pick([-7, -5, -3, 0, 2, 4, 5, 7, 9, 12]) / 12),
  );
  const count = draw.chance(0.5) ? melody.length : 40;
  return draw.repeat({ interval, looseness: 0.01, count, until: draw.length() }, (start, index) => {
    const note = {
      ...voice,
      start,
      decay,
      duration: interval * (decay ? hold : Math.min(1, hold)),
      pitch: melody[index % melody.length],
    };
    return chord ? [note, { ...note, pitch: note.pitch * chord, level: 0.5 }] : note;
  });
};

const warble: Recipe = (draw) => {
  const [voice, pitch, ratio, interval] = [
    sounder(draw),
    draw.log(500, 2800),
    draw.log(1.08, 1.5),
    draw.log(0.02, 0.08),
  ];
  const [ring, pause] = [draw.log(0.3, 1.6), draw.log(0.1, 0.5)];
  return draw.repeat({ interval, looseness: 0, until: draw.length(0.6) }, (start, index) =>
    start % (ring + pause) < ring
      ? { ...voice, start, duration: interval + 0.004, release: 0.003, pitch: pitch * ratio ** (index % 2) }
      : [],
  );
};

const ringer: Recipe = (draw) => {
  const hammer = {
    tone: 1,
    wave: Wave.pulse,
    pitch: draw.log(12, 45),
    jitter: 0.03,
    shimmer: 0.3,
    noise: draw.gain(-40, -14),
    pulsing: 1,
  };
  return [
    {
      ...hammer,
      duration: draw.length(0.4),
      dry: draw.gain(-30, -8),
      modes: draw.modes([700, 3000], [150, 1500], [4, 12]),
    },
  ];
};

const siren: Recipe = (draw) => {
  const [voice, pitch] = [sounder(draw), draw.log(450, 1500)];
  const sweep = draw.chance(0.5)
    ? { vibratoRate: draw.log(0.7, 7), vibratoDepth: draw.log(0.1, 0.45) }
    : { pitchMiddle: pitch * draw.take.factor(0.25), pitchEnd: pitch * draw.take.factor(0.4) };
  return [
    { ...voice, ...sweep, pitch, duration: LONGEST, flutterRate: 10, flutterDepth: draw.log(0.03, 0.4), attack: 0.05 },
  ];
};

const horn: Recipe = (draw) => {
  const reed = {
    tone: 1,
    wave: draw.pick([Wave.saw, Wave.pulse]),
    jitter: 0.002,
    noise: draw.gain(-40, -18),
    attack: 0.015,
    release: 0.03,
    dry: 0.3,
    modes: draw.modes([400, 2200], [3, 14], [3, 8]),
  };
  const [pitch, ratio, length] = [draw.log(150, 620), draw.pick([1.003, 1.19, 1.25, 1.33]), draw.log(0.12, 1.4)];
  return draw.repeat({ interval: length * 1.5 + 0.08, looseness: 0.1, count: 1 + draw.take.below(3) }, (start) => {
    const duration = length * draw.take.factor(0.3);
    return [pitch, pitch * ratio].map((hz) => ({ ...reed, start, duration, pitch: hz }));
  });
};

export const machines = { engine, rotor, buzz, appliance, servo, churn, beeps, tune, warble, ringer, siren, horn };
