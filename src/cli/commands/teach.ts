import { type Command, Option } from "commander";
import { printReport } from "../describe.ts";
import { type CommonOptions, interruption, modelCommand, openPinna } from "../options.ts";
import { progressDisplay } from "../terminal.ts";

interface TeachOptions extends CommonOptions {
  from?: string;
  ignore?: boolean;
  split?: boolean;
}

async function teach(words: string[], options: TeachOptions, command: Command): Promise<void> {
  const { from, ignore, split } = options;
  const label = ignore ? null : words[0];
  const files = words.slice(ignore ? 0 : 1);
  if (from !== undefined && words.length > 0) command.error("error: --from takes its labels and files from the folder alone");
  if (from === undefined && files.length === 0) command.error(`error: give ${ignore ? "" : "a label and "}at least one file`);

  const ear = await openPinna(options);
  const teaching = { split, signal: interruption(), onProgress: progressDisplay() };
  if (from !== undefined) printReport(options, await ear.teachFolder(from, teaching));
  else printReport(options, await (label === null ? ear.ignore(files, teaching) : ear.teach(label, files, teaching)));
}

export function addTeach(program: Command): void {
  modelCommand(program, "teach", "add examples to a new or existing sound")
    .usage("LABEL FILE... | --from DIR | --ignore FILE...")
    .argument("[words...]")
    .option("--from <dir>", "teach each sub-folder under its own name")
    .addOption(new Option("--ignore", "teach examples that must never be given a name").conflicts("from"))
    .option("--split", "cut each recording of several takes into examples")
    .action(teach);
}
