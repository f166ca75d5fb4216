import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { messageOf, PinnaError } from "../../errors.ts";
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
  room?: string;
  report?: string;
}

const REPORT = "pinna-bench.html";

async function run(options: BenchOptions): Promise<void> {
  const { store, board, threads, sounds, seconds, room, report, model: models = MODEL_NAMES } = options;
  if (store && (await openPinna({ store, board })).sounds().length === 0)
    throw new PinnaError("nothing-taught", `no sound has been taught to ${store} yet`);
  const { bench } = await import("../../evaluation/bench/bench.ts");
  const figures = await bench({
    store,
    board,
    threads,
    sounds,
    seconds,
    room,
    models,
    signal: interruption(),
    onStage: (stage) => note(`Timing ${stage}`),
  });
  const findings = (await import("../../evaluation/bench/findings.ts")).findingsOf(figures);
  const tables = findings.tables.map(
    ({ title, rows, textColumns }) => `${title}\n${table(rows.slice(textColumns ? 1 : 0))}`,
  );
  print(options, figures, [findings.summary, ...tables].join("\n\n"));
  const page = (await import("../../evaluation/report/page.ts")).reportPage(findings);
  try {
    writeFileSync(report ?? REPORT, page);
    note(`\nThe report is in ${report ?? REPORT}`);
  } catch (error) {
    // A board's working folder may be read-only. That fails the run only if a report was asked for.
    const message = `the report cannot be written: ${messageOf(error)}`;
    if (report !== undefined) throw new PinnaError("invalid-argument", message);
    note(`\nThe figures are complete, but ${message}`);
  }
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
    .option("--room <file>", "a recording of your own to take for the busy room; its first minute is used")
    .option("--report <file>", `where to write the HTML report (default: ${REPORT})`)
    .action(run);
}
