// Throats of people and animals: a buzz and breath through formants.
import type { Genes, Range, Recipe } from "../genes.ts";
import { decibels, type Mode, type Note, Wave } from "../note.ts";

/** A vowel as the openness of the jaw and the frontness of the tongue, both 0 to 1. */
type Vowel = readonly [open: number, front: number];

interface Throat {
  pitch: number;
  formants(from: Vowel, to?: Vowel, damping?: number): Mode[];
  /** A voiced note, still without its time and formants. */
  voice: Note;
}

function throat(genes: Genes, pitches: Range, sizes: Range = [0.85, 1.25]): Throat {
  const height = genes.between(0, 1);
  const pitch = pitches[0] * (pitches[1] / pitches[0]) ** height * genes.take.factor(0.08);
  const scale = sizes[0] * (sizes[1] / sizes[0]) ** (0.6 * height + genes.between(0, 0.4));
  const upper = [2500, 3450, 4400, 5500, 6700].map((hz) => hz * genes.log(0.92, 1.08));
  const gains = [0, -4, -10, -13, -19, -23, -26].map((gain) => decibels(gain) * genes.gain(-5, 5));
  const sharpness = genes.log(0.7, 1.6);
  const centres = ([open, front]: Vowel): number[] => [
    280 + 520 * open,
    850 + 350 * open + front * (1450 - 900 * open),
    ...upper,
  ];
  const formants = (from: Vowel, to = from, damping = 1): Mode[] => {
    const ends = centres(to);
    return centres(from).map((hz, i) => ({
      hz: hz * scale * genes.take.factor(0.03),
      bandwidth: (55 + 0.04 * hz) * damping * sharpness,
      gain: (i % 2 ? -1 : 1) * gains[i] * genes.take.factor(0.25),
      glide: ends[i] / hz - 1,
    }));
  };
  const voice: Note = {
    tone: 1,
    wave: Wave.saw,
    jitter: genes.log(0.003, 0.02),
    shimmer: genes.log(0.03, 0.15),
    noise: genes.gain(-34, -16),
    pulsing: 0.5,
    lowpass: genes.log(2500, 16000),
    highpass: genes.log(60, 900),
    dry: genes.gain(-20, -2),
  };
  return { pitch, formants, voice };
}

function contour(pitch: number, rise: number, end: number): Note {
  return { pitch, pitchMiddle: pitch * rise, pitchEnd: pitch * end };
}

const speech: Recipe = (genes) => {
  const { pitch, formants, voice } = throat(genes, [85, 260]);
  const [pace, melody, hiss, until] = [
    genes.log(0.13, 0.24),
    genes.log(0.04, 0.16),
    genes.gain(-24, -8),
    genes.length(),
  ];
  const { take } = genes;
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

const laugh: Recipe = (genes) => {
  const { pitch, formants, voice } = throat(genes, [120, 480]);
  const vowel: Vowel = [genes.between(0.1, 1), genes.between(0.1, 0.9)];
  const [interval, duty, breath, voiced] = [
    genes.log(0.14, 0.27),
    genes.between(0.3, 0.65),
    genes.gain(-24, -2),
    genes.gain(-10, 0),
  ];
  const [fade, sink, until] = [genes.between(0, 1.5), genes.between(-0.05, 0.35), genes.length(0.5)];
  const { take } = genes;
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
  const bursts = genes.repeat({ interval, looseness: 0.12, until }, (start) => {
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

/** A burst of air, then a rasp as the throat closes. */
function expulsion(genes: Genes, lengths: Range, brightness: Range): (start: number, level: number) => Note[] {
  const { pitch, formants, voice } = throat(genes, [130, 420]);
  const vowel: Vowel = [genes.between(0.1, 0.9), genes.between(0.1, 0.9)];
  const [length, damping, tilt] = [genes.log(...lengths), genes.log(1.3, 4), genes.log(...brightness)];
  const [onset, tail, rough, dry] = [genes.gain(-14, 2), genes.gain(-26, 0), genes.log(0.03, 0.2), genes.gain(-22, -4)];
  const { take } = genes;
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

const cough: Recipe = (genes) => {
  const burst = expulsion(genes, [0.16, 0.4], [0.05, 0.9]);
  const count = Math.max(1, genes.count(1, 4) + genes.take.below(3) - 1);
  const fade = genes.between(0.55, 1);
  return genes.repeat({ interval: genes.log(0.22, 0.5), looseness: 0.15, count }, (start, index) =>
    burst(start, fade ** index * genes.take.factor(0.25)),
  );
};

const sneeze: Recipe = (genes) => {
  const { pitch, formants, voice } = throat(genes, [180, 500]);
  const [lead, hz] = [genes.log(0.1, 0.6), genes.log(2200, 5500)];
  const intake = {
    ...voice,
    ...contour(pitch, 1.15, 1.3),
    duration: lead * 0.75,
    level: genes.gain(-35, -3),
    noise: 0.5,
    attack: lead / 2,
    modes: formants([0.9, 0.5]),
  };
  const spray = {
    start: lead,
    duration: genes.log(0.15, 0.45),
    level: genes.gain(-6, 6),
    noise: 1,
    attack: 0.02,
    release: 0.15,
    dry: 0.3,
    highpass: 800,
    modes: [{ hz, bandwidth: hz / 3, gain: 1 }],
  };
  return [intake, spray, ...expulsion(genes, [0.2, 0.5], [0.3, 1.2])(lead + genes.between(0, 0.12), 1)];
};

const grunt: Recipe = (genes) => {
  const { pitch, formants, voice } = throat(genes, [70, 260], [0.7, 1.25]);
  const vowel: Vowel = [genes.between(0, 0.7), genes.between(0.1, 0.7)];
  const rasp = {
    jitter: genes.log(0.03, 0.3),
    shimmer: genes.log(0.2, 0.7),
    noise: genes.gain(-20, 2),
    pulsing: 0.8,
    lowpass: genes.log(600, 9000),
    flutterRate: genes.log(25, 70),
    flutterDepth: genes.between(0.2, 0.7),
  };
  const [interval, duty] = [genes.log(0.14, 0.6), genes.between(0.65, 1)];
  const count = Math.max(1, genes.count(1, 3) + genes.take.below(3) - 1);
  const { take } = genes;
  return genes.repeat({ interval, looseness: 0.25, count }, (start, index) => {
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

/** A phrase of long, pitched calls: a wail, a mew, a crow, a moo or a bleat. */
function calls(pitches: Range, sizes: Range, lengths: Range, most: number): Recipe {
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

const bark: Recipe = (genes) => {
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

const breath: Recipe = (genes) => {
  const { formants } = throat(genes, [90, 250]);
  const vowels = [0, 1].map((): Vowel => [genes.between(0, 1), genes.between(0, 1)]);
  const snore = genes.chance(0.4)
    ? { tone: genes.gain(-12, 6), wave: Wave.pulse, pitch: genes.log(22, 90), jitter: 0.08, pulsing: 0.9 }
    : {};
  const [interval, lowpass, out] = [genes.log(0.2, 1.4), genes.log(800, 12000), genes.gain(-14, 0)];
  return genes.repeat({ interval, looseness: 0.1 }, (start, index) => ({
    ...(index % 2 ? { level: out } : snore),
    ...{
      start,
      duration: interval * 0.85,
      noise: 1,
      attack: interval * 0.3,
      release: interval * 0.4,
      lowpass,
      dry: 0.15,
    },
    modes: formants(vowels[index % 2], undefined, 2.5),
  }));
};

const chirps: Recipe = (genes) => {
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
