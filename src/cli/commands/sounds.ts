import type { Command } from "commander";
import { examplesText } from "../describe.ts";
import { type CommonOptions, command, openPinna } from "../options.ts";
import { note, print } from "../terminal.ts";

async function sounds(options: CommonOptions & { examples?: boolean }): Promise<void> {
  const ear = await openPinna(options);
  const ignored = ear.ignored();
  const rows = [...ear.sounds(), ...(ignored.length > 0 ? [{ id: "ignored", label: null, clips: ignored }] : [])];
  if (rows.length === 0) note(`Nothing is taught in ${ear.store.folder} yet. Try: pinna teach LABEL FILE...`);
  for (const sound of rows)
    print(options, { ...sound, examples: sound.clips.length }, examplesText(sound, options.examples));
}

export function addSounds(program: Command): void {
  command(program, "sounds", "list what was taught")
    .alias("list")
    .option("--examples", "list each example's id too")
    .action(sounds);
}
