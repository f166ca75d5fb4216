// One small MTRNN for each pattern, which takes a step for each stroke. Its prediction error accepts or refuses what
// was heard, and its prediction says whether another stroke may still come.
import { argMax, concat, mean, meanRow } from "../engine/arrays.ts";
import { Mtrnn } from "../engine/mtrnn.ts";

/** What the network is told of one stroke. */
export interface Step {
  /** In seconds: since the onset before, which the first stroke lacks, and its own length. */
  gap?: number;
  length: number;
  /** The index of the pattern's voice that it is, and the log ratio of their pitches. */
  voice: number;
  detuning: number;
}

/** How a pattern's steps become values from 0 to 1. */
interface Coding {
  /** The usual log gap and log length. */
  gap: number;
  length: number;
  /** The nepers by which a gap may be off; infinite if the takes keep no rhythm. */
  gapTolerance: number;
  voices: number;
}

export interface Rhythm extends Coding {
  weights: Float32Array;
  /** The initial Cs for each tempo, [tempos × slow]. */
  starts: Float32Array;
}

/** The 32 nodes fill whole vectors on every instruction set. */
const SHAPE = { io: 5, fast: 23, slow: 4, ioTau: 1, fastTau: 1.5, slowTau: 40, beta: 1 };
/** The IO nodes are: whether there is a stroke, its gap, its length, its detuning and its voice. */
const [PRESENT, GAP] = [0, 1];
/** The distance between two values of a node that lie one tolerance apart. */
const UNIT = 0.08;
/** In nepers. A room's echo adds up to `ECHO` seconds to a stroke, so lengths are compared with that added. */
export const TOLERANCE = { person: 0.3, machine: 0.2, length: 0.6, pitch: 0.02 };
const ECHO = 0.2;
/** A person's gaps are learned at these multiples as well. */
const TEMPOS = [0.8, 0.89, 1, 1.12, 1.25];
const [EPOCHS, MOST_ROUNDS, RATE] = [200, 12, 0.02];
const START = Float32Array.of(0.1, 0.1, 0.9, 0.1, 0.9);
const SILENCE = Float32Array.of(0.1, 0.5, 0.5, 0.5, 0.5);

function valuesOf({ gap, length, voice, detuning }: Step, coding: Coding): Float32Array {
  const offsets = [
    gap === undefined ? 0 : (Math.log(gap) - coding.gap) / coding.gapTolerance,
    (Math.log(length + ECHO) - coding.length) / TOLERANCE.length,
    detuning / TOLERANCE.pitch,
    Math.min(3, 9 / coding.voices) * (voice - (coding.voices - 1) / 2),
  ];
  return Float32Array.of(0.9, ...offsets.map((offset) => 0.5 + UNIT * Math.max(-5.5, Math.min(5.5, offset))));
}

function sequenceOf(steps: Step[], coding: Coding, ended: boolean): Float32Array {
  return concat([START, ...steps.map((step) => valuesOf(step, coding)), ...(ended ? [SILENCE] : [])]);
}

/** The prediction error from each tempo's start, as a share of the most that is accepted. */
function errorsOf(rhythm: Rhythm, steps: Step[], ended: boolean): Float32Array {
  const errors = new Mtrnn(SHAPE, rhythm.weights).errors(sequenceOf(steps, rhythm, ended), rhythm.starts);
  // E is half the sum of squares. Each stroke of a true pattern adds a little to it.
  return errors.map((error) => (2 * error) / UNIT ** 2 / (0.9 + 0.17 * steps.length));
}

/** Under 1 if these strokes, followed by silence, are the pattern. */
export function predictionError(rhythm: Rhythm, steps: Step[]): number {
  return Math.min(...errorsOf(rhythm, steps, true));
}

/**
 * What the network expects after these strokes: nothing if they are not how the pattern begins, and otherwise the
 * seconds from the last onset to the next, or 0 if the pattern is complete.
 */
export function nextGap(rhythm: Rhythm, steps: Step[]): number | undefined {
  const errors = errorsOf(rhythm, steps, false);
  // The first stroke shows no tempo, so the slowest is allowed for.
  const tempo = steps.length === 1 ? errors.length - 1 : argMax(errors.map((error) => -error));
  if (errors[tempo] > 2) return undefined;
  const start = rhythm.starts.subarray(tempo * SHAPE.slow, (tempo + 1) * SHAPE.slow);
  const next = new Mtrnn(SHAPE, rhythm.weights).predict(START, start, steps.length + 2).subarray(-SHAPE.io);
  if (next[PRESENT] < 0.5) return 0;
  return Math.exp(
    rhythm.gap + (Number.isFinite(rhythm.gapTolerance) ? ((next[GAP] - 0.5) / UNIT) * rhythm.gapTolerance : 0.5),
  );
}

/** `takes` have the same number of strokes. Gives nothing if the network cannot learn to accept them all. */
export async function learnRhythm(
  takes: Step[][],
  gapTolerance: number,
  signal?: AbortSignal,
): Promise<Rhythm | undefined> {
  const steps = takes.flat();
  const coding = {
    gap: mean(steps.flatMap(({ gap }) => (gap === undefined ? [] : Math.log(gap)))) || 0,
    length: mean(steps.map(({ length }) => Math.log(length + ECHO))),
    gapTolerance,
    voices: 1 + Math.max(...steps.map(({ voice }) => voice)),
  };
  // The takes of one tempo share their initial Cs, and the least-squares fit to them all is the fit to their mean.
  const sequences = (gapTolerance === TOLERANCE.person ? TEMPOS : [1]).map((tempo) =>
    meanRow(
      takes.map((take) =>
        sequenceOf(
          take.map((step) => ({ ...step, gap: step.gap && tempo * step.gap })),
          coding,
          true,
        ),
      ),
    ),
  );
  const network = new Mtrnn(SHAPE);
  let slow: Float32Array[] = sequences.map((_, tempo) => new Float32Array(SHAPE.slow).fill(tempo / 2 - 1));
  for (let round = 0, error = 1; round < MOST_ROUNDS && error > 0.01 * UNIT ** 2 * sequences.length; round++)
    ({ slow, error } = await network.learn(sequences, { epochs: EPOCHS, rate: RATE / (1 + round / 4), slow, signal }));
  const rhythm = { ...coding, weights: network.weights, starts: concat(slow) };
  return takes.every((take) => predictionError(rhythm, take) < 1) ? rhythm : undefined;
}
