import type { Command } from "commander";
import { PinnaError } from "../../errors.ts";
import type { Figures } from "../../evaluation/bench/bench.ts";
import { MODEL_NAMES, type ModelName } from "../../recognisers/models.ts";
import {
  type CommonOptions,
  command,
  interruption,
  modelsOption,
  numberFrom,
  openPinna,
  wholeFrom,
} from "../options.ts";
import { note, print, table } from "../terminal.ts";

interface BenchOptions extends Omit<CommonOptions, "model"> {
  model?: ModelName[];
  sounds: number;
  seconds: number;
}

function describe(figures: Figures): string {
  const n = (value: number): string => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));
  const ofPeak = (gflops: number): string =>
    `${n(gflops)} GFLOP/s, ${Math.round((100 * gflops) / figures.fmaPeakGflops)}% of the peak`;
  const { rssMb, nativeMb, csSearch } = figures;
  const latencies = Object.entries(figures.models).map(([name, { p50, p95, p99, stages, teachSeconds }]) => [
    name,
    ...[p50, p95, p99, ...Object.values(stages)].map((ms) => ms.toFixed(2)),
    n(teachSeconds),
  ]);
  const throttling =
    figures.throttled || figures.underVoltage
      ? "throttled or short of power, so these figures are low"
      : figures.throttled === false
        ? "not throttled"
        : "no word of throttling";
  return [
    `${figures.board}, ${figures.cpu}, ${figures.simd}; ${throttling}`,
    `Recognising a 1 s clip among ${figures.sounds} sounds, in ms\n${table([["model", "p50", "p95", "p99", ...Object.keys(figures.models.fused.stages), "teaching in s"], ...latencies])}`,
    table([
      ["Add one sound", `${n(figures.addSoundSeconds)} s`],
      ["Report after a sound's onset", `${n(figures.reportDelaySeconds)} s`],
      ["Listen to a file", `${n(figures.timesRealTime)} × real time`],
      ["Listen live at 48 kHz stereo", `${n(100 * figures.cpuShare)}% of a core`],
      ["pinna classify, whole process", `${n(figures.classifyProcessMs)} ms; bare node takes ${n(figures.bareNodeMs)}`],
      ["Peak resident memory", `${n(rssMb.listening)} MB listening, ${n(rssMb.teaching)} MB teaching`],
      ["Peak native memory", `${n(nativeMb.listening)} MB listening, ${n(nativeMb.teaching)} MB teaching`],
      ["FMA peak of one core", `${n(figures.fmaPeakGflops)} GFLOP/s`],
      ["Matrix product", ofPeak(figures.multiplyGflops)],
      ["Convolution, forward and backward", ofPeak(figures.convolutionGflops)],
      ["MTRNN epoch", `${n(figures.mtrnnEpochMs)} ms`],
      ["100 CD-1 updates", `${n(figures.cd1HundredBatchesMs)} ms`],
      ["Cs search, Gauss-Newton", `${n(csSearch.gaussNewton.ms)} ms to an error of ${n(csSearch.gaussNewton.error)}`],
      ["Cs search, 100 gradient steps", `${n(csSearch.gradient.ms)} ms to an error of ${n(csSearch.gradient.error)}`],
    ]),
    table(
      figures.budgets.map(({ name, budget, measured, holds }) => [
        holds ? "holds" : "OVER",
        name,
        `${n(measured)} of the board's ${budget}`,
      ]),
    ),
  ].join("\n\n");
}

async function run(options: BenchOptions): Promise<void> {
  const { store, board, threads, sounds, seconds, model: models = MODEL_NAMES } = options;
  if (store && (await openPinna({ store, board })).sounds().length === 0)
    throw new PinnaError("nothing-taught", `no sound has been taught to ${store} yet`);
  const { bench } = await import("../../evaluation/bench/bench.ts");
  const figures = await bench({
    store,
    board,
    threads,
    sounds,
    seconds,
    models,
    signal: interruption(),
    onStage: (stage) => note(`Timing ${stage}`),
  });
  print(options, figures, describe(figures));
}

export function addBench(program: Command): void {
  command(
    program,
    "bench",
    "time recognition, teaching and the kernels on this board; with --store, on your own sounds",
  )
    .addOption(modelsOption("all"))
    .option("--sounds <n>", "how many procedural sounds to teach", wholeFrom(1, 499), 20)
    .option("--seconds <n>", "how long to time each model", numberFrom(0.05, 600), 2)
    .action(run);
}
