// The parts of a report that tell what is confused, and what the confidence is worth.
import { type CalibrationBin, confusedPairs } from "../metrics.ts";
import { lineChart } from "./charts.ts";
import { type Figure, percent, type Table } from "./findings.ts";

const MOST_PAIRS = 5;

const withSign = (share: number): string => `${percent(share)}%`;

export function confusedPairsTable(name: string, labels: string[], confusion: number[][]): Table {
  const pairs = confusedPairs(confusion).slice(0, MOST_PAIRS);
  const title = `Confused most: ${name}`;
  if (pairs.length === 0) return { title, rows: [], note: "No sound was taken for another." };
  return {
    title,
    rows: [
      ["Sound", "Taken for", "Share", "Reverse"],
      ...pairs.map(({ pair, shares }) => [...pair.map((label) => labels[label]), ...shares.map(withSign)]),
    ],
    textColumns: 2,
    note: "The share of a sound's clips that lay closest to the other sound, and the same in reverse. More examples of both usually help.",
  };
}

export function calibrationTable(name: string, bins: CalibrationBin[]): Table {
  return {
    title: `Calibration: ${name}`,
    rows: [
      ["Confidence", "Answers", "Mean", "Right"],
      ...bins.map(({ from, to, answers, confidence, right }) => [
        `${from} to ${to}`,
        String(answers),
        withSign(confidence),
        withSign(right),
      ]),
    ],
    note: "Taught and untaught sounds count together, and every answer for an untaught sound is wrong.",
  };
}

export function calibrationFigure(subjects: { name: string; calibration: CalibrationBin[] }[]): Figure {
  const curves = subjects.map(({ name, calibration }) => ({
    name,
    marked: true,
    points: calibration.map(({ confidence, right }): [number, number] => [confidence, right]),
  }));
  const ideal = { name: "ideal", faint: true, colour: 9, points: [0, 1].map((at): [number, number] => [at, at]) };
  return {
    title: "Calibration of the confidence",
    chart: lineChart([...curves, ideal], {
      x: "confidence",
      y: "share of answers right",
      xRange: [0, 1],
      yRange: [0, 1],
    }),
    note: "Below the diagonal the confidence is too high, and above it too low.",
  };
}
