// The calls of animals and infants.
import type { Range, Recipe } from "../genes.ts";
import { type Note, Wave } from "../note.ts";
import { contour, throat, type Vowel } from "./throat.ts";

/** A phrase of long, pitched calls: a wail, a mew, a crow, a moo or a bleat. */
export function calls(pitches: Range, sizes: Range, lengths: Range, most: number): Recipe {
  return (genes) => {
    const { pitch, formants, voice } = throat(genes, pitches, sizes);
    const grain = {
      jitter: genes.log(0.003, 0.05),
      shimmer: genes.log(0.03, 0.35),
      noise: genes.gain(-36, -8),
      highpass: genes.log(200, 3000),
    };
    const waver = {
      vibratoRate: genes.log(3, 14),
      vibratoDepth: genes.log(0.003, 0.06),
      flutterRate: genes.log(5, 25),
      flutterDepth: genes.between(0.05, 0.4),
    };
    const [gap, count] = [genes.log(0.02, 0.45), genes.count(1, most)];
    const notes: Note[] = [];
    for (let index = 0, start = 0; index < count && start < 1.9; index++) {
      const duration = genes.log(...lengths) * genes.take.factor(0.2);
      const tune = contour(pitch * genes.log(0.85, 1.1), genes.log(0.95, 1.45), genes.log(0.65, 1.2));
      const modes = formants(
        [genes.between(0.3, 1), genes.between(0.3, 1)],
        [genes.between(0.2, 1), genes.between(0, 0.7)],
        1.5,
      );
      notes.push({
        ...voice,
        ...grain,
        ...waver,
        ...tune,
        start,
        duration,
        attack: duration * genes.log(0.05, 0.4),
        release: duration * genes.log(0.1, 0.5),
        modes,
      });
      start += duration + gap * genes.take.factor(0.3);
    }
    return notes;
  };
}

export const bark: Recipe = (genes) => {
  const { pitch, formants, voice } = throat(genes, [160, 750], [0.7, 1.6]);
  const grain = {
    jitter: genes.log(0.01, 0.15),
    shimmer: 0.3,
    noise: genes.gain(-20, 2),
    attack: genes.log(0.008, 0.04),
  };
  const [length, rise, end] = [genes.log(0.1, 0.3), genes.log(1.05, 1.5), genes.log(0.6, 1)];
  const vowel: Vowel = [genes.between(0.4, 1), genes.between(0, 0.6)];
  return genes.repeat(
    { interval: length + genes.log(0.08, 0.7), looseness: 0.3, count: 1 + genes.take.below(5) },
    (start) => {
      const tune = contour(pitch * genes.take.factor(0.06), rise, end);
      return {
        ...voice,
        ...grain,
        ...tune,
        start,
        duration: length * genes.take.factor(0.15),
        level: genes.take.factor(0.2),
        release: length * 0.7,
        modes: formants(vowel, [0.3, 0.1], 1.6),
      };
    },
  );
};

export const chirps: Recipe = (genes) => {
  const [pitch, length, wave] = [
    genes.log(900, 6000),
    genes.log(0.025, 0.35),
    genes.pick([Wave.sine, Wave.sine, Wave.saw]),
  ];
  const trill = {
    vibratoRate: genes.log(10, 90),
    vibratoDepth: genes.log(0.002, 0.12),
    tremoloRate: genes.log(15, 90),
    tremoloDepth: genes.pick([0, 0, 0.9]),
  };
  const song = Array.from({ length: genes.pick([1, 1, 2, 4]) }, () =>
    contour(pitch * genes.log(0.8, 1.25), genes.log(0.75, 1.35), genes.log(0.55, 1.5)),
  );
  const rhythm = { interval: length * genes.log(1.2, 4), looseness: genes.log(0.03, 0.5), until: genes.length(0.3) };
  return genes.repeat(rhythm, (start, index) => ({
    ...trill,
    ...song[index % song.length],
    start,
    duration: length,
    level: genes.take.factor(0.3),
    tone: 1,
    wave,
    attack: length / 4,
    release: length / 2,
  }));
};
