import { accessSync, constants, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { isFolder } from "../../audio/folders.ts";
import { MATERIALS } from "../../evaluation/data/materials.ts";
import type { EvaluateOptions } from "../../evaluation/evaluate.ts";
import { PROTOCOL_NAMES } from "../../evaluation/protocols/catalogue.ts";
import type { Findings } from "../../evaluation/report/findings.ts";
import {
  type CommonOptions,
  command,
  interruption,
  modelsOption,
  numberFrom,
  openPinna,
  repeated,
  sensitivityOption,
  settingsOption,
  wholeFrom,
} from "../options.ts";
import { note, print, progressDisplay, table, warn } from "../terminal.ts";

interface EvalFlags extends Omit<CommonOptions, "model">, Omit<EvaluateOptions, "program" | "settings"> {
  program?: string;
  arg?: string[];
  annotations?: string;
  report: string;
}

function pattern(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch {
    throw new InvalidArgumentError("Give a regular expression.");
  }
}

function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((name) => name.trim())];
}

async function onFolder(folder: string, flags: EvalFlags): Promise<Findings> {
  const { store, json, report, annotations, set, program, arg = [], ...options } = flags;
  await openPinna({ board: options.board, store }); // for the board's memory budget
  return (await import("../../evaluation/evaluate.ts")).evaluate(folder, {
    ...options,
    settings: set,
    program: program === undefined ? undefined : [program, ...arg],
    signal: interruption(),
    onProgress: progressDisplay(),
    onWarning: warn,
  });
}

async function onRecording(recording: string, annotations: string, options: EvalFlags): Promise<Findings> {
  const { readAnnotations } = await import("../../evaluation/data/annotations.ts");
  const { scoreListening } = await import("../../evaluation/protocols/events.ts");
  const ears = await Promise.all(
    (options.model ?? ["fused" as const]).map(
      async (model) => [model, await openPinna({ ...options, model })] as const,
    ),
  );
  return scoreListening(new Map(ears), recording, readAnnotations(annotations), interruption());
}

async function evaluate(input: string, options: EvalFlags, command: Command): Promise<void> {
  if (options.arg && options.program === undefined) command.error("error: --arg needs --program");
  // A run may take an hour, so find out now if its report could not be written.
  if (isFolder(options.report)) command.error("error: --report names a file, not a folder");
  if (!isFolder(dirname(options.report)))
    throw new Error(`${options.report} cannot be written: its folder does not exist`);
  accessSync(dirname(options.report), constants.W_OK);

  const findings = await (options.annotations
    ? onRecording(input, options.annotations, options)
    : onFolder(input, options));
  const { title, summary, tables, results, calibration, record } = findings;
  print(
    options,
    { results, calibration, ...record },
    [
      `${title}\n${summary}`,
      ...tables.map((each) => `${each.title}\n${each.rows.length > 0 ? table(each.rows) : each.note}`),
    ].join("\n\n"),
  );
  writeFileSync(options.report, (await import("../../evaluation/report/page.ts")).reportPage(findings));
  note(`\nThe report is in ${options.report}`);
}

export function addEval(program: Command): void {
  const forFolders = [
    "protocol",
    "episodes",
    "shots",
    "seed",
    "snr",
    "test",
    "recording",
    "only",
    "without",
    "program",
    ...MATERIALS,
  ];
  command(program, "eval <dir|recording>", "measure accuracy on a folder of labelled sounds, and write an HTML report")
    .addOption(
      new Option("--protocol <name>", "what to measure; docs/eval.md describes each")
        .choices(PROTOCOL_NAMES)
        .default("episodes"),
    )
    .addOption(modelsOption("fused"))
    .addOption(settingsOption())
    .option("--episodes <n>", "draws of examples (default: the protocol's)", wholeFrom(1, 1000))
    .option("--shots <n>", "examples taught of each class (default: the protocol's)", wholeFrom(1, 1000))
    .option("--seed <n>", "of the draws and the noise", wholeFrom(0, 2 ** 30), 0)
    .option("--snr <dB>", "add noise at this level", numberFrom(-30, 100))
    .option("--noise <file|dir>", "the noise to add (default: procedural motors)")
    .option("--rooms <file|dir>", "impulse responses (default: simulated rooms)")
    .option("--talk <file|dir>", "recordings of talk, to play the sounds over")
    .option("--music <file|dir>", "recordings of music, to play the sounds over")
    .option("--clatter <file|dir>", "other sounds, played without a pause behind the sounds")
    .option("--strangers <file|dir>", "other sounds, played one by one, that should get no name")
    .option("--only <ids>", "run only these of the protocol's scenarios", commaList)
    .option("--without <classes>", "leave out these classes, of the sounds and of the other folders", commaList)
    .option("--program <command>", "measure another program, which has teach, classify and listen")
    .option("--arg <text>", "an argument that the program is given first; repeat for more", repeated)
    .option("--test <dir>", "a separate test set of classes, or of annotated recordings")
    .option(
      "--recording <pattern>",
      "keep files on one side of a split if this finds the same text in their names",
      pattern,
    )
    .addOption(
      new Option(
        "--annotations <file>",
        "listen to a recording with the store's sounds, and score against this file",
      ).conflicts(forFolders),
    )
    .addOption(sensitivityOption())
    .option("--report <file>", "where to write the report", "pinna-report.html")
    .action(evaluate);
}
