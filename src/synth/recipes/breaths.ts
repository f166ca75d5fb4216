// Air forced through a throat: coughs, sneezes and breathing.

import { type Note, Wave } from "../note.ts";
import type { Range, Recipe, TakeSampler } from "../sampler.ts";
import { contour, throat, type Vowel } from "./throat.ts";

/** A burst of air, then a rasp as the throat closes. */
function expulsion(draw: TakeSampler, lengths: Range, brightness: Range): (start: number, level: number) => Note[] {
  const { pitch, formants, voice } = throat(draw, [130, 420]);
  const vowel: Vowel = [draw.between(0.1, 0.9), draw.between(0.1, 0.9)];
  const [length, damping, tilt] = [draw.log(...lengths), draw.log(1.3, 4), draw.log(...brightness)];
  const [onset, tail, rough, dry] = [draw.gain(-14, 2), draw.gain(-26, 0), draw.log(0.03, 0.2), draw.gain(-22, -4)];
  const { take } = draw;
  return (start, level) => {
    const duration = length * take.factor(0.2);
    const air = formants(vowel, [vowel[0] * 0.6, vowel[1]], damping).map((mode) => ({
      ...mode,
      gain: mode.gain * (mode.hz / 1000) ** tilt,
    }));
    const rasp = { ...voice, jitter: rough, shimmer: 0.4, noise: 0.3, modes: formants(vowel, vowel, 1.5) };
    return [
      {
        start,
        duration,
        level,
        noise: 1,
        attack: take.log(0.004, 0.025),
        decay: 2.2 / duration,
        release: duration * 0.4,
        flutterRate: 70,
        flutterDepth: 0.3,
        dry,
        highpass: 120,
        modes: air,
      },
      {
        ...rasp,
        ...contour(pitch * 1.2, 0.95, 0.8),
        start,
        duration: 0.08,
        level: level * onset,
        attack: 0.008,
        release: 0.06,
      },
      {
        ...rasp,
        ...contour(pitch, 0.9, 0.7),
        start: start + duration * 0.6,
        duration: 0.1 * take.factor(0.3),
        level: level * tail * take.factor(0.6),
        jitter: rough / 3,
        attack: 0.02,
        release: 0.06,
      },
    ];
  };
}

export const cough: Recipe = (draw) => {
  const burst = expulsion(draw, [0.16, 0.4], [0.05, 0.9]);
  const count = Math.max(1, draw.count(1, 4) + draw.take.below(3) - 1);
  const fade = draw.between(0.55, 1);
  return draw.repeat({ interval: draw.log(0.22, 0.5), looseness: 0.15, count }, (start, index) =>
    burst(start, fade ** index * draw.take.factor(0.25)),
  );
};

export const sneeze: Recipe = (draw) => {
  const { pitch, formants, voice } = throat(draw, [180, 500]);
  const [lead, hz] = [draw.log(0.1, 0.6), draw.log(2200, 5500)];
  const intake = {
    ...voice,
    ...contour(pitch, 1.15, 1.3),
    duration: lead * 0.75,
    level: draw.gain(-35, -3),
    noise: 0.5,
    attack: lead / 2,
    modes: formants([0.9, 0.5]),
  };
  const spray = {
    start: lead,
    duration: draw.log(0.15, 0.45),
    level: draw.gain(-6, 6),
    noise: 1,
    attack: 0.02,
    release: 0.15,
    dry: 0.3,
    highpass: 800,
    modes: [{ hz, bandwidth: hz / 3, gain: 1 }],
  };
  return [intake, spray, ...expulsion(draw, [0.2, 0.5], [0.3, 1.2])(lead + draw.between(0, 0.12), 1)];
};

export const breath: Recipe = (draw) => {
  const { formants } = throat(draw, [90, 250]);
  const vowels = [0, 1].map((): Vowel => [draw.between(0, 1), draw.between(0, 1)]);
  const snore = draw.chance(0.4)
    ? { tone: draw.gain(-12, 6), wave: Wave.pulse, pitch: draw.log(22, 90), jitter: 0.08, pulsing: 0.9 }
    : {};
  const [interval, lowpass, out] = [draw.log(0.2, 1.4), draw.log(800, 12000), draw.gain(-14, 0)];
  return draw.repeat({ interval, looseness: 0.1 }, (start, index) => ({
    ...(index % 2 ? { level: out } : snore),
    start,
    duration: interval * 0.85,
    noise: 1,
    attack: interval * 0.3,
    release: interval * 0.4,
    lowpass,
    dry: 0.15,
    modes: formants(vowels[index % 2], undefined, 2.5),
  }));
};
