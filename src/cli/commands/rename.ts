import type { Command } from "commander";
import { type CommonOptions, command, openPinna } from "../options.ts";
import { print } from "../terminal.ts";

async function rename(from: string, to: string, options: CommonOptions): Promise<void> {
  await (await openPinna(options)).rename(from, to);
  print(options, { from, to }, `Renamed "${from}" to "${to}"`);
}

export function addRename(program: Command): void {
  command(program, "rename <old> <new>", "give a sound another label").action(rename);
}
