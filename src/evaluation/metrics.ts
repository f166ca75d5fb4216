// Scores, each from 0 to 1 unless it says otherwise.
import { mean } from "../engine/arrays.ts";
import type { Annotation } from "./data/annotations.ts";

export interface Retrieval {
  precision: number;
  recall: number;
  f: number;
}

const FRAME_SECONDS = 0.01;
/** DCASE 2013's tolerances: of an onset in seconds, and of an offset as a share of the event's length. */
const ONSET_TOLERANCE = 0.1;
const OFFSET_TOLERANCE = 0.5;

export function share<Item>(items: Item[], holds: (item: Item) => boolean): number {
  return items.filter(holds).length / items.length;
}

export function variance(values: number[]): number {
  const centre = mean(values);
  return values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / Math.max(1, values.length - 1);
}

export function standardError(values: number[]): number {
  return Math.sqrt(variance(values) / values.length);
}

export function retrieval(right: number, found: number, wanted: number): Retrieval {
  return { precision: right / (found || 1), recall: right / (wanted || 1), f: (2 * right) / (found + wanted || 1) };
}

/** Counts, by true class and then by answer. */
export function confusionOf(answers: { truth: number; sound: number }[], classes: number): number[][] {
  const counts = Array.from({ length: classes }, () => Array(classes).fill(0));
  for (const { truth, sound } of answers) counts[truth][sound]++;
  return counts;
}

export function classFs(confusion: number[][]): number[] {
  const total = (counts: number[]): number => counts.reduce((sum, count) => sum + count, 0);
  return confusion.map(
    (row, label) => retrieval(row[label], total(confusion.map((other) => other[label])), total(row)).f,
  );
}

/** How well the confidence tells taught sounds from untaught ones, at any threshold and at the one in use. */
export function unknownDetection(
  taught: { confidence: number; named: boolean }[],
  untaught: { confidence: number; named: boolean }[],
): { auroc: number; balanced: number } {
  const [known, unknown] = [taught, untaught].map((answers) => answers.map(({ confidence }) => confidence));
  return {
    auroc: areaUnder(rocCurve(known, unknown)),
    balanced: (share(taught, ({ named }) => named) + share(untaught, ({ named }) => !named)) / 2,
  };
}

export interface CalibrationBin {
  from: number;
  to: number;
  answers: number;
  /** The mean confidence of those answers, and the share of them that is right. */
  confidence: number;
  right: number;
}

const CONFIDENCE_EDGES = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1];

/** A reliability diagram. Ranges of confidence in which no answer was given are left out. */
export function calibrationOf(answers: { confidence: number; right: boolean }[]): CalibrationBin[] {
  return CONFIDENCE_EDGES.slice(1).flatMap((to, bin) => {
    const from = CONFIDENCE_EDGES[bin];
    const within = answers.filter(({ confidence }) => confidence >= from && (confidence < to || to === 1));
    if (within.length === 0) return [];
    const confidence = mean(within.map((answer) => answer.confidence));
    return [{ from, to, answers: within.length, confidence, right: share(within, ({ right }) => right) }];
  });
}

/** The pairs of classes that are ever confused, the worst first. `shares` are of each one's clips taken for the other. */
export function confusedPairs(confusion: number[][]): { pair: [number, number]; shares: [number, number] }[] {
  const takenFor = (a: number, b: number): number => confusion[a][b] / (confusion[a].reduce((x, y) => x + y) || 1);
  return confusion
    .flatMap((_, a) => Array.from({ length: a }, (_, b) => (takenFor(a, b) > takenFor(b, a) ? [a, b] : [b, a])))
    .map(([a, b]): ReturnType<typeof confusedPairs>[number] => ({
      pair: [a, b],
      shares: [takenFor(a, b), takenFor(b, a)],
    }))
    .filter(({ shares }) => shares[0] > 0)
    .sort((x, y) => y.shares[0] + y.shares[1] - x.shares[0] - x.shares[1]);
}

/** For each threshold from the top down: the shares of the unknown and of the known scores that reach it. */
export function rocCurve(known: number[], unknown: number[]): [number, number][] {
  const scores = [...known.map((score) => [score, 0]), ...unknown.map((score) => [score, 1])].sort(
    (a, b) => b[0] - a[0],
  );
  const curve: [number, number][] = [[0, 0]];
  let [falses, trues] = [0, 0];
  scores.forEach(([score, isUnknown], index) => {
    [falses, trues] = [falses + isUnknown, trues + 1 - isUnknown];
    if (scores[index + 1]?.[0] !== score) curve.push([falses / unknown.length, trues / known.length]);
  });
  return curve;
}

export function areaUnder(curve: [number, number][]): number {
  return curve.slice(1).reduce((area, [x, y], index) => area + ((x - curve[index][0]) * (y + curve[index][1])) / 2, 0);
}

/** Hubert and Arabie's: 1 when two groupings agree, about 0 by chance. */
export function adjustedRandIndex(a: unknown[], b: unknown[]): number {
  const pairsIn = (keys: unknown[]): number => {
    const counts = new Map<unknown, number>();
    for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
    return [...counts.values()].reduce((sum, count) => sum + (count * (count - 1)) / 2, 0);
  };
  const [both, inA, inB] = [a.map((key, i) => `${key} ${b[i]}`), a, b].map(pairsIn);
  const expected = (inA * inB) / ((a.length * (a.length - 1)) / 2);
  const most = (inA + inB) / 2;
  return most === expected ? 1 : (both - expected) / (most - expected);
}

/** Over frames of 10 ms: a frame is right if an annotated and a reported event of one label both cover it. */
export function frameScores(annotated: Annotation[], reported: Annotation[]): Retrieval {
  const frames = (events: Annotation[]): number => {
    const spans = events.map(({ label, start, end }) => ({
      label,
      first: Math.round(start / FRAME_SECONDS),
      last: Math.round(end / FRAME_SECONDS),
    }));
    const reached = new Map<string, number>();
    return spans
      .sort((a, b) => a.first - b.first)
      .reduce((count, { label, first, last }) => {
        const from = Math.max(first, reached.get(label) ?? 0);
        reached.set(label, Math.max(from, last));
        return count + Math.max(0, last - from);
      }, 0);
  };
  const [wanted, found] = [frames(annotated), frames(reported)];
  return retrieval(wanted + found - frames([...annotated, ...reported]), found, wanted);
}

/** Each annotated event is matched by at most one report of its label, whose onset, and offset if asked, is close. */
export function eventScores(annotated: Annotation[], reported: Annotation[], offsets: boolean): Retrieval {
  const unmatched = reported.toSorted((a, b) => a.start - b.start);
  const within = (a: number, b: number, tolerance: number): boolean => Math.abs(a - b) <= tolerance + 1e-9;
  for (const { label, start, end } of annotated.toSorted((a, b) => a.start - b.start)) {
    const match = unmatched.findIndex(
      (report) =>
        report.label === label &&
        within(report.start, start, ONSET_TOLERANCE) &&
        (!offsets || within(report.end, end, OFFSET_TOLERANCE * (end - start))),
    );
    if (match >= 0) unmatched.splice(match, 1);
  }
  return retrieval(reported.length - unmatched.length, reported.length, annotated.length);
}
