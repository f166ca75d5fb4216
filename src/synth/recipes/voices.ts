// Speech, laughter and grunts, and the list of all sounds from throats.

import type { Note } from "../note.ts";
import type { Recipe } from "../sampler.ts";
import { breath, cough, sneeze } from "./breaths.ts";
import { bark, calls, chirps } from "./calls.ts";
import { contour, throat, type Vowel } from "./throat.ts";

const speech: Recipe = (draw) => {
  const { pitch, formants, voice } = throat(draw, [85, 260]);
  const [pace, melody, hiss, until] = [draw.log(0.13, 0.24), draw.log(0.04, 0.16), draw.gain(-24, -8), draw.length()];
  const { take } = draw;
  const anyVowel = (): Vowel => [take.between(0, 1), take.between(0, 1)];
  const notes: Note[] = [];
  for (let start = 0; start < until - 0.1; ) {
    const consonant = take.below(5);
    if (consonant < 3) {
      const duration = consonant === 0 ? take.between(0.06, 0.13) : take.between(0.015, 0.05);
      const hz = consonant === 0 ? take.log(2800, 7200) : take.log(900, 5000);
      const modes = [hz, hz * 1.3].map((centre) => ({ hz: centre, bandwidth: hz / 4, gain: 1 }));
      if (consonant > 0) start += take.between(0.02, 0.06);
      notes.push({
        start,
        duration,
        level: hiss * take.factor(0.5),
        noise: 1,
        attack: consonant === 0 ? 0.03 : 0.002,
        release: duration / 2,
        dry: 0.08,
        modes,
      });
      start += duration * 0.8;
    }
    const duration = pace * take.factor(0.35);
    const base = pitch * take.factor(melody) * (1.1 - 0.12 * start);
    const tune = contour(base, take.factor(melody / 2), take.factor(melody));
    const level = take.factor(0.35) * (1 - 0.25 * start);
    notes.push({
      ...voice,
      ...tune,
      start,
      duration,
      level,
      attack: 0.025,
      release: duration * 0.35,
      modes: formants(anyVowel(), anyVowel()),
    });
    start += duration * 0.85;
    if (consonant >= 2 && take.chance(0.6)) {
      const hum = {
        pitch: tune.pitchEnd,
        lowpass: 700,
        attack: 0.02,
        release: 0.03,
        modes: formants([0, 0.3], [0, 0.5], 1.5),
      };
      notes.push({ ...voice, ...hum, start: Math.max(0, start - 0.02), duration: 0.1, level: level * 0.4 });
      start += 0.06;
    }
    if (take.chance(0.08)) start += take.between(0.08, 0.3);
  }
  return notes;
};

const laugh: Recipe = (draw) => {
  const { pitch, formants, voice } = throat(draw, [120, 480]);
  const vowel: Vowel = [draw.between(0.1, 1), draw.between(0.1, 0.9)];
  const [interval, duty, breath, voiced] = [
    draw.log(0.14, 0.27),
    draw.between(0.3, 0.65),
    draw.gain(-24, -2),
    draw.gain(-10, 0),
  ];
  const [fade, sink, until] = [draw.between(0, 1.5), draw.between(-0.05, 0.35), draw.length(0.5)];
  const { take } = draw;
  const gasp: Note = {
    start: until,
    duration: take.between(0.15, 0.4),
    level: 0.12 * take.factor(0.6),
    noise: 1,
    attack: 0.08,
    release: 0.08,
    dry: 0.1,
    modes: formants([0.5, 0.7], vowel, 2),
  };
  const bursts = draw.repeat({ interval, looseness: 0.12, until }, (start) => {
    const level = Math.exp(-fade * start) * take.factor(0.35);
    const tune = contour(
      pitch * Math.exp(-sink * start) * take.factor(0.1),
      take.factor(0.08),
      0.85 * take.factor(0.1),
    );
    const duration = interval * duty * take.factor(0.25);
    return [
      {
        start,
        duration: interval * 1.1,
        level: level * breath,
        noise: 1,
        attack: 0.03,
        release: interval * 0.8,
        dry: 0.1,
        modes: formants(vowel, vowel, 2),
      },
      {
        ...voice,
        ...tune,
        start: start + 0.025,
        duration,
        level: level * voiced,
        jitter: 0.025,
        noise: breath / 2,
        attack: 0.015,
        release: duration * 0.6,
        modes: formants(vowel),
      },
    ];
  });
  return take.chance(0.4) ? [...bursts, gasp] : bursts;
};

const grunt: Recipe = (draw) => {
  const { pitch, formants, voice } = throat(draw, [70, 260], [0.7, 1.25]);
  const vowel: Vowel = [draw.between(0, 0.7), draw.between(0.1, 0.7)];
  const rasp = {
    jitter: draw.log(0.03, 0.3),
    shimmer: draw.log(0.2, 0.7),
    noise: draw.gain(-20, 2),
    pulsing: 0.8,
    lowpass: draw.log(600, 9000),
    flutterRate: draw.log(25, 70),
    flutterDepth: draw.between(0.2, 0.7),
  };
  const [interval, duty] = [draw.log(0.14, 0.6), draw.between(0.65, 1)];
  const count = Math.max(1, draw.count(1, 3) + draw.take.below(3) - 1);
  const { take } = draw;
  return draw.repeat({ interval, looseness: 0.25, count }, (start, index) => {
    const duration = interval * duty * take.factor(0.25);
    const clear = index > 0 && take.chance(0.5) ? { jitter: 0.02, shimmer: 0.1, noise: 0.05, flutterDepth: 0.15 } : {};
    const tune = contour(pitch * take.factor(0.15), take.factor(0.12), 0.85 * take.factor(0.12));
    return {
      ...voice,
      ...rasp,
      ...clear,
      ...tune,
      start,
      duration,
      level: take.factor(0.4),
      attack: take.log(0.008, 0.05),
      release: duration / 2,
      modes: formants(vowel, [vowel[0] / 2, vowel[1]], 1.6),
    };
  });
};

export const voices = {
  speech,
  laugh,
  cough,
  sneeze,
  grunt,
  bark,
  breath,
  chirps,
  wail: calls([300, 750], [1.2, 2], [0.3, 1.6], 3),
  crow: calls([400, 1000], [1.1, 2.2], [0.1, 0.9], 5),
  bellow: calls([70, 330], [0.6, 1.3], [0.3, 1.6], 2),
};
