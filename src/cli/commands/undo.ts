import type { Command } from "commander";
import { differenceLines } from "../../service/difference.ts";
import { type CommonOptions, command, interruption, openPinna } from "../options.ts";
import { print, progressDisplay } from "../terminal.ts";

async function undo(options: CommonOptions): Promise<void> {
  const difference = await (await openPinna(options)).undo({ signal: interruption(), onProgress: progressDisplay() });
  print(options, difference, differenceLines(difference).join("\n"));
}

export function addUndo(program: Command): void {
  command(program, "undo", "take back the last change, whoever made it; repeat to go further back").action(undo);
}
