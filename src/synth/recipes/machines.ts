// Motors, and the tones that machines signal with.
import { type Genes, LONGEST, type Range, type Recipe } from "../genes.ts";
import { type Note, Wave } from "../note.ts";
import { body, MATERIALS } from "./impacts.ts";

/** A motor that fires or turns at a rate within `rates`, with its rush of air and its whine. */
export function motor(genes: Genes, rates: Range, duration: number, revving: number): Note[] {
  const pitch = genes.log(...rates);
  const [middle, end] = [genes.take.factor(revving), genes.take.factor(revving)];
  const speed = (hz: number): Note => ({
    duration,
    pitch: hz,
    pitchMiddle: hz * middle,
    pitchEnd: hz * end,
    attack: 0.03,
    release: 0.03,
  });
  const wobble = { vibratoRate: genes.log(0.5, 8), vibratoDepth: genes.log(0.001, 0.03) };
  const firing = {
    tone: 1,
    wave: genes.pick([Wave.pulse, Wave.pulse, Wave.saw]),
    jitter: genes.log(0.002, 0.05),
    shimmer: genes.log(0.03, 0.5),
  };
  const casing = {
    noise: genes.gain(-24, 4),
    pulsing: genes.between(0.2, 1),
    lowpass: genes.log(400, 12000),
    dry: genes.gain(-16, 0),
  };
  const air = {
    noise: 1,
    level: genes.gain(-22, 3),
    lowpass: genes.log(300, 12000),
    dry: genes.gain(-10, 3),
    flutterRate: genes.log(2, 20),
    flutterDepth: genes.log(0.02, 0.2),
  };
  return [
    { ...speed(pitch), ...wobble, ...firing, ...casing, modes: genes.modes([50, 500], [2, 20]) },
    { ...speed(pitch), ...air, modes: genes.modes([80, 1200], [1.5, 12]) },
    {
      ...speed(genes.log(250, 5000)),
      ...wobble,
      tone: 1,
      wave: genes.pick([Wave.sine, Wave.saw]),
      jitter: 0.004,
      level: genes.gain(-40, -6),
    },
  ];
}

const engine: Recipe = (genes) => motor(genes, [12, 70], LONGEST, genes.log(0.005, 0.15));
const rotor: Recipe = (genes) => motor(genes, [5, 28], LONGEST, 0.01);
const buzz: Recipe = (genes) => motor(genes, [60, 260], genes.length(), genes.log(0.03, 0.4));
const appliance: Recipe = (genes) => motor(genes, [90, 600], LONGEST, 0.005);
const servo: Recipe = (genes) => motor(genes, [150, 1200], genes.log(0.15, 1.2), genes.log(0.02, 0.3));

const churn: Recipe = (genes) => {
  const beat = { tremoloRate: genes.log(0.7, 9), tremoloDepth: genes.between(0.2, 0.85) };
  const clunk = body(genes, [MATERIALS.heavy, MATERIALS.wood, MATERIALS.plastic], 0.05);
  const level = genes.gain(-16, 4);
  const hum = motor(genes, [25, 200], LONGEST, 0.01).map((note) => ({ ...note, ...beat }));
  return [...hum, ...genes.repeat({ interval: 1 / beat.tremoloRate, looseness: 0.05 }, (start) => clunk(start, level))];
};

/** A small loudspeaker or buzzer. */
function sounder(genes: Genes): Note {
  const wave = genes.pick([Wave.sine, Wave.sine, Wave.square, Wave.square, Wave.saw, Wave.pulse]);
  return {
    tone: 1,
    wave,
    lowpass: genes.log(2000, 20000),
    highpass: genes.log(100, 2000),
    dry: genes.gain(-14, 0),
    modes: genes.modes([500, 3000], [3, 15], [2, 6]),
  };
}

const beeps: Recipe = (genes) => {
  const [voice, pitch, duration] = [sounder(genes), genes.log(400, 4500), genes.log(0.04, 0.6)];
  const [interval, group, pause] = [duration * genes.log(1.2, 3), genes.count(1, 5), genes.log(0.15, 0.7)];
  return genes.repeat({ interval: interval * group + pause, looseness: 0, until: genes.length(0.2) }, (start) =>
    Array.from({ length: group }, (_, index) => ({ ...voice, pitch, duration, start: start + index * interval })),
  );
};

const tune: Recipe = (genes) => {
  const [voice, root, interval] = [sounder(genes), genes.log(200, 2000), genes.log(0.07, 0.5)];
  const [decay, hold, chord] = [
    genes.pick([0, 1, 1]) * genes.log(2, 14),
    genes.log(0.7, 3),
    genes.pick([0, 0, 1.26, 1.5, 2.76, 4]),
  ];
  const melody = Array.from(
    { length: genes.pick([2, 2, 3, 4, 6, 8]) },
    () => root * 2 ** (genes.pick([-7, -5, -3, 0, 2, 4, 5, 7, 9, 12]) / 12),
  );
  const count = genes.chance(0.5) ? melody.length : 40;
  return genes.repeat({ interval, looseness: 0.01, count, until: genes.length() }, (start, index) => {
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

const warble: Recipe = (genes) => {
  const [voice, pitch, ratio, interval] = [
    sounder(genes),
    genes.log(500, 2800),
    genes.log(1.08, 1.5),
    genes.log(0.02, 0.08),
  ];
  const [ring, pause] = [genes.log(0.3, 1.6), genes.log(0.1, 0.5)];
  return genes.repeat({ interval, looseness: 0, until: genes.length(0.6) }, (start, index) =>
    start % (ring + pause) < ring
      ? { ...voice, start, duration: interval + 0.004, release: 0.003, pitch: pitch * ratio ** (index % 2) }
      : [],
  );
};

const ringer: Recipe = (genes) => {
  const hammer = {
    tone: 1,
    wave: Wave.pulse,
    pitch: genes.log(12, 45),
    jitter: 0.03,
    shimmer: 0.3,
    noise: genes.gain(-40, -14),
    pulsing: 1,
  };
  return [
    {
      ...hammer,
      duration: genes.length(0.4),
      dry: genes.gain(-30, -8),
      modes: genes.modes([700, 3000], [150, 1500], [4, 12]),
    },
  ];
};

const siren: Recipe = (genes) => {
  const [voice, pitch] = [sounder(genes), genes.log(450, 1500)];
  const sweep = genes.chance(0.5)
    ? { vibratoRate: genes.log(0.7, 7), vibratoDepth: genes.log(0.1, 0.45) }
    : { pitchMiddle: pitch * genes.take.factor(0.25), pitchEnd: pitch * genes.take.factor(0.4) };
  return [
    { ...voice, ...sweep, pitch, duration: LONGEST, flutterRate: 10, flutterDepth: genes.log(0.03, 0.4), attack: 0.05 },
  ];
};

const horn: Recipe = (genes) => {
  const reed = {
    tone: 1,
    wave: genes.pick([Wave.saw, Wave.pulse]),
    jitter: 0.002,
    noise: genes.gain(-40, -18),
    attack: 0.015,
    release: 0.03,
    dry: 0.3,
    modes: genes.modes([400, 2200], [3, 14], [3, 8]),
  };
  const [pitch, ratio, length] = [genes.log(150, 620), genes.pick([1.003, 1.19, 1.25, 1.33]), genes.log(0.12, 1.4)];
  return genes.repeat({ interval: length * 1.5 + 0.08, looseness: 0.1, count: 1 + genes.take.below(3) }, (start) => {
    const duration = length * genes.take.factor(0.3);
    return [pitch, pitch * ratio].map((hz) => ({ ...reed, start, duration, pitch: hz }));
  });
};

export const machines = { engine, rotor, buzz, appliance, servo, churn, beeps, tune, warble, ringer, siren, horn };
