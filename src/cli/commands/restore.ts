import type { Command } from "commander";
import type { Pinna } from "../../pinna.ts";
import { differenceLines } from "../../service/difference.ts";
import { examplesText } from "../describe.ts";
import { type CommonOptions, command, interruption, openPinna } from "../options.ts";
import { note, print, progressDisplay } from "../terminal.ts";

interface RestoreOptions extends CommonOptions {
  ignored?: boolean;
  examples?: boolean;
}

function list(ear: Pinna, options: RestoreOptions): void {
  const trash = ear.trash();
  if (trash.length === 0) note("The trash is empty.");
  for (const sound of trash) {
    const text = `${new Date(sound.time).toLocaleString()}  ${examplesText(sound, options.examples)}`;
    print(options, { ...sound, examples: sound.clips.length }, text);
  }
}

async function restore(label: string | undefined, options: RestoreOptions, command: Command): Promise<void> {
  if (label !== undefined && options.ignored) command.error("error: give a label or --ignored, not both");
  const ear = await openPinna(options);
  if (label === undefined && !options.ignored) return list(ear, options);
  const difference = await ear.restore(label ?? null, { signal: interruption(), onProgress: progressDisplay() });
  print(options, difference, differenceLines(difference).join("\n"));
  if (ear.trash().some((sound) => sound.label === difference.added[0]?.label))
    note("More of it was forgotten earlier; the same command brings that back too.");
}

export function addRestore(program: Command): void {
  command(program, "restore [label]", "list the trash, or bring a forgotten sound back")
    .option("--ignored", "bring back the ignored examples that were forgotten last")
    .option("--examples", "list each example's id too")
    .action(restore);
}
