// Works out from a sound's takes what is fixed. What agrees in all of them matters, and what varies does not.
import { dot, mean, meanRow, normalise, quantile } from "../engine/arrays.ts";
import { BANDS } from "../engine/spectrum.ts";
import { LONGEST_PATTERN } from "../listening/takes/joining.ts";
import { LONGEST_SILENCE } from "../listening/takes/pieces.ts";
import { gapsOf, isPitched, type Pattern, type Sought, stepsOf, strokesOf, type Voice } from "./pattern.ts";
import { detuning, PURE } from "./pitch.ts";
import { learnRhythm, predictionError, TOLERANCE } from "./rhythm.ts";
import { type Detector, FRAME_SECONDS, type Stroke, type StrokeFinder } from "./strokes.ts";

/** Fewer takes agree too easily by chance. */
const LEAST_TAKES = 3;
/** In seconds. */
const LONGEST_BEEP = 1.2;
const MOST_STROKES = 32;
/** In frames. */
const BOUNCE = 13;
/** Finds any stroke, before anything is known of the sound. */
const OPEN: Detector = { window: 5, spacing: 9, range: 12, bands: new Float32Array(BANDS).fill(1) };
/** Takes of a machine agree within these nepers. */
const MACHINE = { pitch: 0.015, gap: 0.1 };
/** In dB: the attack of a stroke that stands apart, the margin that is left around the takes, and the strays to try. */
const [APART, MARGIN] = [3.5, 2];
const STRAYS = [7, 10, 14, 20];
/** The cosine from which two strokes are of one voice, and that a stroke must have with its place in the other takes. */
const [SAME_VOICE, SAME_PLACE] = [0.55, 0.7];
/** In seconds: the pause that an alarm may make between its rounds, and the silence that ends a sound without a pattern. */
const [ALARM_PAUSE, USUAL_PAUSE] = [3, 0.5];

/** The seconds before each stroke but the first. One that hardly raises the level had no silence before it. */
function silencesOf(strokes: Stroke[]): number[] {
  return gapsOf(strokes).map((gap, index) => (strokes[index + 1].attack > 3 * APART ? gap - strokes[index].length : 0));
}

/** The pitches of the take's strokes, if each is a tone that every take has. */
function tonesOf(take: Stroke[], takes: Stroke[][]): Voice[] | undefined {
  if (
    quantile(
      takes.flat().map(({ purity }) => purity),
      0.25,
    ) < PURE
  )
    return undefined;
  const voices: Voice[] = [];
  for (const { partials } of take) {
    const holds = (hz: number) => (stroke: Stroke) => Math.abs(detuning(stroke.partials, hz)) < MACHINE.pitch;
    const shared = partials.find((hz) => takes.every((strokes) => strokes.some(holds(hz))));
    if (shared === undefined) return undefined;
    if (voices.some(({ hz }) => Math.abs(detuning([shared], hz as number)) < 2 * MACHINE.pitch)) continue;
    const members = takes.flat().filter(holds(shared));
    const hz = shared * Math.exp(mean(members.map((stroke) => detuning(stroke.partials, shared))));
    voices.push({ hz, spectrum: meanSpectrum(members) });
  }
  // A take with another tone in it shows that the pitch varies.
  const known = (stroke: Stroke): boolean =>
    voices.some(({ hz }) => Math.abs(detuning(stroke.partials, hz as number)) < 2 * MACHINE.pitch);
  return takes.flat().filter(known).length > 0.8 * takes.flat().length ? voices : undefined;
}

function meanSpectrum(strokes: Stroke[]): Float32Array {
  return normalise(meanRow(strokes.map(({ spectrum }) => spectrum)));
}

/** The kinds of stroke in takes of equal count, if each place holds the same kind in all of them. */
function timbresOf(takes: Stroke[][]): Voice[] | undefined {
  const groups: Stroke[][] = [];
  for (const place of takes[0].keys()) {
    const strokes = takes.map((take) => take[place]);
    const spectrum = meanSpectrum(strokes);
    if (mean(strokes.map((stroke) => dot(stroke.spectrum, spectrum))) < SAME_PLACE) return undefined;
    const group = groups.find((members) => dot(meanSpectrum(members), spectrum) > SAME_VOICE);
    if (group) group.push(...strokes);
    else groups.push(strokes);
  }
  return groups.map((members) => ({ spectrum: meanSpectrum(members) }));
}

/** Suited to these strokes, so that it takes no echo or flutter within one for the next. */
function detectorFor(take: Stroke[], takes: Stroke[][], tones?: Voice[]): Detector {
  const shortest = Math.min(...gapsOf(take), 1) / FRAME_SECONDS;
  // A latch or a heel may strike twice in one stroke.
  const bounces = takes.flatMap(gapsOf).some((gap) => gap < BOUNCE * FRAME_SECONDS);
  if (!tones)
    return { ...OPEN, spacing: bounces ? BOUNCE : Math.max(OPEN.spacing, Math.min(BOUNCE - 2, 0.5 * shortest)) };
  const length = Math.min(...take.map((stroke) => stroke.length)) / FRAME_SECONDS;
  const bands = OPEN.bands.map((_, band) => Number(tones.some(({ spectrum }) => spectrum[band] > 0.15)));
  const window = Math.round(Math.max(5, Math.min(12, 0.3 * shortest, length)));
  // One beeper is as loud every time, but a room favours some notes over others.
  const range = tones.length > 1 ? OPEN.range + 3 : 7;
  return { window, range, spacing: Math.max(OPEN.spacing, Math.min(0.7 * shortest, 1.3 * length + 10)), bands };
}

/** The most by which a gap lies from its mean over the takes, in nepers. */
function timingSpread(takes: Stroke[][]): number {
  const rows = takes.map((take) => Float32Array.from(gapsOf(take), Math.log));
  const usual = meanRow(rows);
  return Math.max(0, ...rows.flatMap((row) => [...row].map((gap, place) => Math.abs(gap - usual[place]))));
}

/**
 * What to listen for in strokes without a fixed pitch, if they can be counted for sure: each stands apart from the one
 * before, and none is only just loud enough, or only just too faint, to count.
 */
function soughtIn(takes: Stroke[][], finders: StrokeFinder[], narrow: Detector): Sought | undefined {
  const count = takes[0].length;
  if (!takes.every((take) => take.length === count && take.every(({ attack }) => attack > APART))) return undefined;
  const voices = timbresOf(takes) ?? [];
  const wide = { ...narrow, range: narrow.range + 2 * MARGIN };
  // As strict as the takes allow.
  const stray = STRAYS.find((each) =>
    finders.every(
      (finder) => strokesOf({ detector: wide, voices, stray: each - MARGIN }, finder, true).length === count,
    ),
  );
  return stray === undefined ? undefined : { detector: { ...narrow, range: narrow.range + MARGIN }, voices, stray };
}

/** A recording of an alarm may hold several rounds, and parts of one at its ends. Gives the whole ones, if they agree. */
function roundsOf(takes: Stroke[][]): { rounds: Stroke[][]; pause: number } | undefined {
  const within = quantile(takes.flatMap(gapsOf), 0.4);
  const parts = takes.map((take) => {
    const starts = [...take.keys()].filter((i) => i === 0 || take[i].at - take[i - 1].at > 1.6 * within);
    return starts.map((first, index) => take.slice(first, starts[index + 1]));
  });
  const count = Math.max(...parts.flat().map(({ length }) => length));
  const rounds = parts.map((each) => each.filter(({ length }) => length === count));
  const agree = parts.every(
    (each, take) => rounds[take].length > 0 && each.slice(1, -1).every(({ length }) => length === count),
  );
  if (!agree || count < 2 || parts.every(({ length }) => length === 1)) return undefined;
  return { rounds: rounds.map(([first]) => first), pause: 1.2 * Math.max(...takes.flatMap(silencesOf)) };
}

async function countedPattern(takes: Stroke[][], sought: Sought, signal?: AbortSignal): Promise<Pattern | undefined> {
  const fits = (take: Stroke[]): boolean =>
    take.length === takes[0].length &&
    take[take.length - 1].at - take[0].at < LONGEST_PATTERN &&
    silencesOf(take).every((silence) => silence < LONGEST_SILENCE);
  // A long tone is as long as its recording happens to be.
  const steady = takes[0].length === 1 && takes.some(([{ length }]) => length > LONGEST_BEEP);
  if (steady || takes[0].length > MOST_STROKES || !takes.every(fits)) return undefined;
  const { voices } = sought;
  const machine = isPitched(sought) && timingSpread(takes) < MACHINE.gap + 0.03 / Math.min(...gapsOf(takes[0]));
  const steps = takes.map((take) => stepsOf(take, voices));
  const rhythm =
    (await learnRhythm(steps, machine ? TOLERANCE.machine : TOLERANCE.person, signal)) ??
    (await learnRhythm(steps, Number.POSITIVE_INFINITY, signal));
  const gaps = [...meanRow(takes.map((take) => Float32Array.from(gapsOf(take))))];
  // Each ring of a doorbell is an event, but three or more beeps on one note are how an alarm sounds.
  const alarm = machine && voices.length === 1 && gaps.length > 1;
  return rhythm && { ...sought, rhythm, gaps, pause: alarm ? ALARM_PAUSE : 0 };
}

export function countStrokes(finder: StrokeFinder): number {
  return finder.find(OPEN).length;
}

/** Whether a further take leaves the pattern as it is. */
export function isTakeOf(pattern: Pattern, finder: StrokeFinder): boolean {
  const strokes = strokesOf(pattern, finder);
  return pattern.rhythm ? predictionError(pattern.rhythm, stepsOf(strokes, pattern.voices)) < 1 : strokes.length > 0;
}

/** Gives nothing for a sound in which nothing is fixed, and which makes no pauses either. */
export async function inferPattern(finders: StrokeFinder[], signal?: AbortSignal): Promise<Pattern | undefined> {
  const found = finders.map((finder) => finder.find(OPEN));
  if (found.length < LEAST_TAKES || found.some(({ length }) => length === 0)) return undefined;
  // Echoes only add strokes, so the take with the fewest is the likeliest to show the true ones.
  const plainest = found.reduce((least, take) => (take.length < least.length ? take : least));
  const tones = tonesOf(plainest, found);
  const detector = detectorFor(plainest, found, tones);
  const takes = finders.map((finder) =>
    tones ? strokesOf({ detector, voices: tones, stray: 0 }, finder) : finder.find(detector),
  );
  if (takes.some(({ length }) => length === 0)) return undefined;

  const alarm = tones && new Set(takes.map(({ length }) => length)).size > 1 ? roundsOf(takes) : undefined;
  const rounds = alarm?.rounds ?? takes;
  const sought = tones ? { detector, voices: tones, stray: 0 } : soughtIn(takes, finders, detector);
  const counted = sought && (await countedPattern(rounds, sought, signal));
  if (counted) return { ...counted, pause: Math.max(counted.pause, alarm?.pause ?? 0) };

  const usualSilence = quantile(
    takes.map((take) => Math.max(0, ...silencesOf(take))),
    0.5,
  );
  const pause = usualSilence > USUAL_PAUSE ? 0.2 + 1.2 * Math.min(usualSilence, LONGEST_SILENCE) : 0;
  return tones || pause > 0 ? { detector, voices: tones ?? [], stray: 0, gaps: [], pause } : undefined;
}
