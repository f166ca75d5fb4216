// What is fixed in a sound's takes, and how to hear its strokes again.
import { argMax, dot } from "../engine/arrays.ts";
import { detuning } from "./pitch.ts";
import type { Rhythm, Step } from "./rhythm.ts";
import type { Detector, Stroke, StrokeFinder, Timbre } from "./strokes.ts";

/** One kind of stroke: a tone, or a knock on one surface. */
export interface Voice {
  /** As in `Timbre`. */
  spectrum: Float32Array;
  /** Present if every take has it at this pitch. */
  hz?: number;
}

/** What to listen for. */
export interface Sought {
  detector: Detector;
  voices: Voice[];
  /** Over talk or music: how far a stroke may fall short of the most typical one, in dB and in likeness, and still count. */
  stray: number;
}

export interface Pattern extends Sought {
  /** Present if every take has the same number of strokes. */
  rhythm?: Rhythm;
  /** With a `rhythm`, the usual seconds from each onset to the next. */
  gaps: number[];
  /** In seconds, the longest silence that does not end one event: between an alarm's rounds, or between loose strokes. */
  pause: number;
}

/** The log ratio of pitches, and the cosine of spectra, at which a stroke is not of a voice at all. */
const [OTHER_PITCH, OTHER_SPECTRUM] = [0.03, 0.5];
/** A shortfall in cosine under which a stroke always counts, and the dB that a whole one is worth. */
const [ALIKE, COSINE_DB] = [0.1, 25];
/** The dB by which a stroke may stray further while there is no talk or music. */
const QUIET_SLACK = 5;

/** Above 0 if the stroke is of this voice. */
function likeness({ partials, spectrum }: Timbre, voice: Voice): number {
  const cosine = dot(spectrum, voice.spectrum);
  if (voice.hz === undefined) return cosine - OTHER_SPECTRUM;
  return Math.abs(detuning(partials, voice.hz)) < OTHER_PITCH ? 1 + cosine : -1;
}

export function isPitched({ voices }: Pick<Pattern, "voices">): boolean {
  return voices[0]?.hz !== undefined;
}

/** The strokes of the pattern's voices. A syllable or a click may pass for one, but is fainter and less alike. */
export function strokesOf({ detector, voices, stray }: Sought, finder: StrokeFinder, busy = false): Stroke[] {
  const likenessOf = (stroke: Timbre): number => Math.max(...voices.map((voice) => likeness(stroke, voice)));
  const strokes = finder.find(detector, (stroke) => likenessOf(stroke) > 0);
  if (isPitched({ voices }) || strokes.length === 0) return strokes;
  const best = strokes[argMax(strokes.map(likenessOf))];
  return strokes.filter((stroke) => {
    const shortfall = likenessOf(best) - likenessOf(stroke);
    return shortfall < ALIKE || COSINE_DB * shortfall + best.level - stroke.level < stray + (busy ? 0 : QUIET_SLACK);
  });
}

export function stepsOf(strokes: Stroke[], voices: Voice[]): Step[] {
  return strokes.map((stroke, index) => {
    const voice = argMax(voices.map((each) => likeness(stroke, each)));
    const { hz } = voices[voice];
    return {
      gap: index > 0 ? stroke.at - strokes[index - 1].at : undefined,
      length: stroke.length,
      voice,
      detuning: hz === undefined ? 0 : detuning(stroke.partials, hz),
    };
  });
}

/** Whether the check would refuse the one for the other. */
export function differ(a: Pattern, b: Pattern): boolean {
  if (!a.rhythm !== !b.rhythm || a.gaps.length !== b.gaps.length || a.voices.length !== b.voices.length) return true;
  const apart = (x = 1, y = 1, nepers: number): boolean => Math.abs(Math.log(x / y)) > nepers;
  return (
    a.gaps.some((gap, index) => apart(gap, b.gaps[index], 0.5)) ||
    a.voices.some(({ hz }, index) => apart(hz, b.voices[index].hz, OTHER_PITCH))
  );
}

export function gapsOf(strokes: Stroke[]): number[] {
  return strokes.slice(1).map(({ at }, index) => at - strokes[index].at);
}
