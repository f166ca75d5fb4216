// The calls of animals and infants.

import { type Note, Wave } from "../note.ts";
import type { Range, Recipe } from "../sampler.ts";
import { contour, throat, type Vowel } from "./throat.ts";

/** A phrase of long, pitched calls: a wail, a mew, a crow, a moo or a bleat. */
export function calls(pitches: Range, sizes: Range, lengths: Range, most: number): Recipe {
  return (draw) => {
    const { pitch, formants, voice } = throat(draw, pitches, sizes);
    const grain = {
      jitter: draw.log(0.003, 0.05),
      shimmer: draw.log(0.03, 0.35),
      noise: draw.gain(-36, -8),
      highpass: draw.log(200, 3000),
    };
    const waver = {
      vibratoRate: draw.log(3, 14),
      vibratoDepth: draw.log(0.003, 0.06),
      flutterRate: draw.log(5, 25),
      flutterDepth: draw.between(0.05, 0.4),
    };
    const [gap, count] = [draw.log(0.02, 0.45), draw.count(1, most)];
    const notes: Note[] = [];
    for (let index = 0, start = 0; index < count && start < 1.9; index++) {
      const duration = draw.log(...lengths) * draw.take.factor(0.2);
      const tune = contour(pitch * draw.log(0.85, 1.1), draw.log(0.95, 1.45), draw.log(0.65, 1.2));
      const modes = formants(
        [draw.between(0.3, 1), draw.between(0.3, 1)],
        [draw.between(0.2, 1), draw.between(0, 0.7)],
        1.5,
      );
      notes.push({
        ...voice,
        ...grain,
        ...waver,
        ...tune,
        start,
        duration,
        attack: duration * draw.log(0.05, 0.4),
        release: duration * draw.log(0.1, 0.5),
        modes,
      });
      start += duration + gap * draw.take.factor(0.3);
    }
    return notes;
  };
}

export const bark: Recipe = (draw) => {
  const { pitch, formants, voice } = throat(draw, [160, 750], [0.7, 1.6]);
  const grain = {
    jitter: draw.log(0.01, 0.15),
    shimmer: 0.3,
    noise: draw.gain(-20, 2),
    attack: draw.log(0.008, 0.04),
  };
  const [length, rise, end] = [draw.log(0.1, 0.3), draw.log(1.05, 1.5), draw.log(0.6, 1)];
  const vowel: Vowel = [draw.between(0.4, 1), draw.between(0, 0.6)];
  return draw.repeat(
    { interval: length + draw.log(0.08, 0.7), looseness: 0.3, count: 1 + draw.take.below(5) },
    (start) => {
      const tune = contour(pitch * draw.take.factor(0.06), rise, end);
      return {
        ...voice,
        ...grain,
        ...tune,
        start,
        duration: length * draw.take.factor(0.15),
        level: draw.take.factor(0.2),
        release: length * 0.7,
        modes: formants(vowel, [0.3, 0.1], 1.6),
      };
    },
  );
};

export const chirps: Recipe = (draw) => {
  const [pitch, length, wave] = [
    draw.log(900, 6000),
    draw.log(0.025, 0.35),
    draw.pick([Wave.sine, Wave.sine, Wave.saw]),
  ];
  const trill = {
    vibratoRate: draw.log(10, 90),
    vibratoDepth: draw.log(0.002, 0.12),
    tremoloRate: draw.log(15, 90),
    tremoloDepth: draw.pick([0, 0, 0.9]),
  };
  const song = Array.from({ length: draw.pick([1, 1, 2, 4]) }, () =>
    contour(pitch * draw.log(0.8, 1.25), draw.log(0.75, 1.35), draw.log(0.55, 1.5)),
  );
  const rhythm = { interval: length * draw.log(1.2, 4), looseness: draw.log(0.03, 0.5), until: draw.length(0.3) };
  return draw.repeat(rhythm, (start, index) => ({
    ...trill,
    ...song[index % song.length],
    start,
    duration: length,
    level: draw.take.factor(0.3),
    tone: 1,
    wave,
    attack: length / 4,
    release: length / 2,
  }));
};
