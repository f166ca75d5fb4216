// The benchmark's figures as tables and charts, for the terminal and the HTML report.
import { lineChart } from "../report/charts.ts";
import type { Figure, Findings, Table } from "../report/findings.ts";
import type { Figures } from "./bench.ts";
import type { ListeningCost } from "./listening.ts";
import type { Percentiles } from "./timing.ts";

function n(value: number): string {
  return value >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

function measures(title: string, rows: string[][]): Table {
  return { title, rows: [["measure", "result"], ...rows], textColumns: 2 };
}

function listeningTable(figures: Figures): Table {
  const cost = ({ cpuShare, timesRealTime }: ListeningCost): string =>
    `${n(100 * cpuShare)}% of a core on 48 kHz stereo, without wake-ups; ${n(timesRealTime)} × real time from a file`;
  const { p50, p99 } = figures.models.fused;
  return measures(`With ${figures.sounds} sounds taught`, [
    ["From a sound's onset to its event", `${n(figures.onsetToEventSeconds)} s`],
    ["Listen to a busy room", cost(figures.busy)],
    ["Listen to a quiet room", cost(figures)],
    ["Recognise a 1 s clip", `${n(p50)} ms; 99% within ${n(p99)}`],
    ["Add one sound", `${n(figures.addSoundSeconds)} s`],
    ["pinna classify, whole process", `${n(figures.classifyProcessMs)} ms; bare node takes ${n(figures.bareNodeMs)}`],
    ["Peak resident memory", `${n(figures.rssMb.listening)} MB listening, ${n(figures.rssMb.teaching)} MB teaching`],
    [
      "Peak native memory",
      `${n(figures.nativeMb.listening)} MB listening, ${n(figures.nativeMb.teaching)} MB teaching`,
    ],
  ]);
}

function modelTable({ models }: Figures): Table {
  const rows = Object.entries(models).map(([name, { p50, p95, p99, stages, teachSeconds }]) => [
    name,
    ...[p50, p95, p99, ...Object.values(stages)].map((ms) => ms.toFixed(2)),
    n(teachSeconds),
  ]);
  const heading = ["model", "p50", "p95", "p99", ...Object.keys(models.fused.stages), "teaching in s"];
  return { title: "Recognising a 1 s clip, in ms", rows: [heading, ...rows] };
}

function kernelTable(figures: Figures): Table {
  const ofPeak = (gflops: number): string =>
    `${n(gflops)} GFLOP/s, ${Math.round((100 * gflops) / figures.fmaPeakGflops)}% of the peak`;
  const search = ({ ms, error }: { ms: number; error: number }): string => `${n(ms)} ms to an error of ${n(error)}`;
  const two = figures.mtrnnEpochTwoThreadsMs;
  return measures("The arithmetic", [
    ["FMA peak of one core", `${n(figures.fmaPeakGflops)} GFLOP/s`],
    ["Matrix product", ofPeak(figures.multiplyGflops)],
    ["Convolution, forward and backward", ofPeak(figures.convolutionGflops)],
    ["MTRNN epoch", `${n(figures.mtrnnEpochMs)} ms${two ? `; ${n(two)} on two threads` : ""}`],
    ["100 CD-1 updates", `${n(figures.cd1HundredBatchesMs)} ms`],
    ["Cs search, Gauss-Newton", search(figures.csSearch.gaussNewton)],
    ["Cs search, 100 gradient steps", search(figures.csSearch.gradient)],
  ]);
}

function budgetTable({ budgets }: Figures): Table {
  const rows = budgets.map(({ name, budget, measured, holds }) => [
    holds ? "holds" : "OVER",
    name,
    `${n(measured)} of the board's ${budget}`,
  ]);
  return { title: "The board's budgets", rows: [["verdict", "budget", "measured"], ...rows], textColumns: 3 };
}

function distribution(title: string, timings: Record<string, Percentiles>): Figure {
  const series = Object.entries(timings).map(([name, { percentiles }]) => ({
    name,
    points: percentiles.map((ms, percent): [number, number] => [ms, percent]),
  }));
  const longest = Math.max(...Object.values(timings).map(({ p99 }) => p99));
  const axes = { x: "milliseconds", y: "% done within that time" };
  return { title, chart: lineChart(series, { ...axes, xRange: [0, 1.05 * longest], yRange: [0, 100] }) };
}

export function findingsOf(figures: Figures): Findings {
  const throttling =
    figures.throttled || figures.underVoltage
      ? "throttled or short of power, so these figures are low"
      : figures.throttled === false
        ? "not throttled"
        : "no word of throttling";
  return {
    title: "Pinna's speed",
    summary: `${figures.board}, ${figures.cpu}, ${figures.simd}; ${throttling}`,
    tables: [listeningTable, modelTable, kernelTable, budgetTable].map((tableOf) => tableOf(figures)),
    figures: [
      distribution("The latency of a recognition", figures.models),
      distribution("The work on one chunk from the microphone", {
        "busy room": figures.busy.chunkMs,
        "quiet room": figures.chunkMs,
      }),
    ],
    results: figures,
    record: figures,
  };
}
