// What every voice shares: a buzz and breath through formants.

import { decibels, type Mode, type Note, Wave } from "../note.ts";
import type { Range, TakeSampler } from "../sampler.ts";

/** A vowel as the openness of the jaw and the frontness of the tongue, both 0 to 1. */
export type Vowel = readonly [open: number, front: number];

export interface Throat {
  pitch: number;
  formants(from: Vowel, to?: Vowel, damping?: number): Mode[];
  /** A voiced note without its start, duration and formants. */
  voice: Note;
}

export function throat(draw: TakeSampler, pitches: Range, sizes: Range = [0.85, 1.25]): Throat {
  const height = draw.between(0, 1);
  const pitch = pitches[0] * (pitches[1] / pitches[0]) ** height * draw.take.factor(0.08);
  const scale = sizes[0] * (sizes[1] / sizes[0]) ** (0.6 * height + draw.between(0, 0.4));
  const upper = [2500, 3450, 4400, 5500, 6700].map((hz) => hz * draw.log(0.92, 1.08));
  const gains = [0, -4, -10, -13, -19, -23, -26].map((gain) => decibels(gain) * draw.gain(-5, 5));
  const sharpness = draw.log(0.7, 1.6);
  const centres = ([open, front]: Vowel): number[] => [
    280 + 520 * open,
    850 + 350 * open + front * (1450 - 900 * open),
    ...upper,
  ];
  const formants = (from: Vowel, to = from, damping = 1): Mode[] => {
    const ends = centres(to);
    return centres(from).map((hz, i) => ({
      hz: hz * scale * draw.take.factor(0.03),
      bandwidth: (55 + 0.04 * hz) * damping * sharpness,
      gain: (i % 2 ? -1 : 1) * gains[i] * draw.take.factor(0.25),
      glide: ends[i] / hz - 1,
    }));
  };
  const voice: Note = {
    tone: 1,
    wave: Wave.saw,
    jitter: draw.log(0.003, 0.02),
    shimmer: draw.log(0.03, 0.15),
    noise: draw.gain(-34, -16),
    pulsing: 0.5,
    lowpass: draw.log(2500, 16000),
    highpass: draw.log(60, 900),
    dry: draw.gain(-20, -2),
  };
  return { pitch, formants, voice };
}

export function contour(pitch: number, rise: number, end: number): Note {
  return { pitch, pitchMiddle: pitch * rise, pitchEnd: pitch * end };
}
