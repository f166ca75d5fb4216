// What a protocol found, in a form that both the terminal and the HTML report show.
import type { Epoch } from "../../engine/addon.ts";
import { mean } from "../../engine/arrays.ts";
import { principalPlane } from "../../learning/plane.ts";
import { type CalibrationBin, standardError } from "../metrics.ts";
import { lineChart, scatterChart } from "./charts.ts";
import type { Markup } from "./markup.ts";

export interface Table {
  title: string;
  /** The first row is the heading. */
  rows: string[][];
  /** How many columns hold text before the numbers begin; 1 by default. */
  textColumns?: number;
  note?: string;
}

export interface Figure {
  title: string;
  chart: Markup;
  note?: string;
}

export interface Findings {
  title: string;
  summary: string;
  tables: Table[];
  figures: Figure[];
  /** The figures as numbers. */
  results: object;
  /** For each model, how often its answers were right at each confidence. */
  calibration?: Record<string, CalibrationBin[]>;
  /** Every setting, seed and draw, so that the run can be repeated. */
  record: object;
}

export function percent(share: number): string {
  return (100 * share).toFixed(1);
}

export function summarised(values: number[]): { mean: number; standardError: number } {
  return { mean: mean(values), standardError: standardError(values) };
}

/** Such as "96.9 ±0.5": the mean and its standard error, times `scale`. The default gives shares in percent. */
export function withError(values: number[], scale = 100): string {
  const [centre, error] = [mean(values), standardError(values)].map((value) => (scale * value).toFixed(1));
  return values.length > 1 ? `${centre} ±${error}` : values.length === 1 ? centre : "";
}

/** The points on their first two principal axes, by class. Untrained classes are hollow. */
export function spaceFigure(
  title: string,
  labels: string[],
  points: { truth: number; point: Float32Array }[],
  trained: (label: number) => boolean,
): Figure {
  const plane = principalPlane(points.map(({ point }) => point));
  const series = labels.map((name, label) => ({
    name: trained(label) ? name : `${name} (untrained)`,
    faint: !trained(label),
    points: plane.points.filter((_, index) => points[index].truth === label),
  }));
  return {
    title,
    chart: scatterChart(series, { x: "first principal component", y: "second" }),
    note: `Accumulated contribution ratio: ${percent(plane.ratio)}%.`,
  };
}

export function curveFigures(runs: { name: string; curves: Epoch[] }[]): Figure[] {
  const figure = (title: string, y: string, training: keyof Epoch, validation: keyof Epoch): Figure => {
    const series = runs.flatMap(({ name, curves }, colour) =>
      [training, validation].map((key) => ({
        name: `${name}, ${key === training ? "training" : "validation"}`,
        colour,
        faint: key === training,
        points: curves.map((epoch, index): [number, number] => [index + 1, epoch[key]]),
      })),
    );
    return { title, chart: lineChart(series, { x: "epoch", y }) };
  };
  return runs.length === 0
    ? []
    : [
        figure("Learning curves: loss", "mean cross-entropy", "loss", "validationLoss"),
        figure("Learning curves: accuracy", "share of patches right", "accuracy", "validationAccuracy"),
      ];
}
