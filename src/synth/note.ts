import { NOTE_MODES } from "../engine/constants.ts";
import { RATE } from "../engine/spectrum.ts";
import { renderNotes } from "../engine/synth.ts";

export const Wave = { sine: 0, saw: 1, square: 2, pulse: 3 } as const;

/** A resonance. `glide` is the share by which its frequency changes over the note. */
export interface Mode {
  hz: number;
  bandwidth: number;
  gain: number;
  glide?: number;
}

/** Every field of a note and its default, in the order of native/synth/note.h. Times in seconds, rates in Hz. */
const DEFAULTS = {
  start: 0,
  duration: 0.1,
  /** RMS of the note's loudest 10 ms. */
  level: 1,
  attack: 0.002,
  /** Nepers a second, after the attack. */
  decay: 0,
  release: 0.01,
  tremoloRate: 0,
  tremoloDepth: 0,
  /** Random swings of loudness; the depth is in nepers. */
  flutterRate: 0,
  flutterDepth: 0,
  /** Amount of the oscillator. */
  tone: 0,
  wave: Wave.sine as number,
  pitch: 440,
  /** Both default to `pitch`. */
  pitchMiddle: 0,
  pitchEnd: 0,
  vibratoRate: 0,
  vibratoDepth: 0,
  /** Random change of each period's length and height. */
  jitter: 0,
  shimmer: 0,
  /** Amount of white noise, and how far it is chopped at the pitch. */
  noise: 0,
  pulsing: 0,
  /** Amount and rate of random clicks. */
  crackle: 0,
  crackleRate: 0,
  /** Amount of one click at the start. */
  strike: 0,
  lowpass: 20000,
  highpass: 20,
  /** Amount that bypasses the modes. */
  dry: 1,
};

export type Note = Partial<typeof DEFAULTS> & { modes?: Mode[] };

const FIELDS = Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[];
const NOTE_SIZE = FIELDS.length + 4 * NOTE_MODES;

/** Mixes the notes into `seconds` of 16 kHz audio. */
export function render(notes: Note[], seconds: number, seed: number): Float32Array {
  const packed = new Float32Array(notes.length * NOTE_SIZE);
  notes.forEach((note, index) => {
    let at = index * NOTE_SIZE;
    for (const field of FIELDS) {
      const follows = field === "pitchMiddle" || field === "pitchEnd";
      packed[at++] = note[field] ?? (follows ? (note.pitch ?? DEFAULTS.pitch) : DEFAULTS[field]);
    }
    for (const mode of note.modes?.filter(({ hz }) => hz < RATE / 2).slice(0, NOTE_MODES) ?? []) {
      packed.set([mode.hz, mode.bandwidth, mode.gain, mode.glide ?? 0], at);
      at += 4;
    }
  });
  return renderNotes(packed, Math.round(seconds * RATE), seed);
}

/** The amplitude ratio of a gain in dB. */
export function decibels(gain: number): number {
  return 10 ** (gain / 20);
}

/** The same notes, later and at another level. */
export function placed(notes: Note[], delay: number, gain = 1): Note[] {
  return notes.map((note) => ({ ...note, start: (note.start ?? 0) + delay, level: (note.level ?? 1) * gain }));
}

/** When the last note stops being driven; it may ring on. */
export function endOf(notes: Note[]): number {
  return Math.max(0, ...notes.map((note) => (note.start ?? 0) + (note.duration ?? DEFAULTS.duration)));
}
