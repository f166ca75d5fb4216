import type { Command } from "commander";
import type { TaughtSound } from "../../store/listing.ts";
import { examplesText } from "../describe.ts";
import { type CommonOptions, command, openPinna } from "../options.ts";
import { localTime, note, print } from "../terminal.ts";

/** A sound's line, such as "clap: 4 examples, sensitivity 0.3, paused". A null label stands for the ignored examples. */
export function soundText(sound: Omit<TaughtSound, "label"> & { label: string | null }, withTakes = false): string {
  const { sensitivity, paused, takes } = sound;
  const notes = `${sensitivity === undefined ? "" : `, sensitivity ${sensitivity}`}${paused ? ", paused" : ""}`;
  const lines = (withTakes ? takes : []).map(
    ({ id, taught, seconds }) => `\n  ${id}  ${seconds.toFixed(1).padStart(4)} s  ${localTime(taught)}`,
  );
  return examplesText(sound) + notes + lines.join("");
}

async function sounds(options: CommonOptions & { examples?: boolean }): Promise<void> {
  const ear = await openPinna(options);
  const ignored = { id: "ignored", label: null, clips: ear.ignored(), takes: ear.ignoredTakes() };
  const rows = [...ear.sounds(), ...(ignored.clips.length > 0 ? [ignored] : [])];
  if (rows.length === 0) note(`Nothing is taught in ${ear.folder} yet. Try: pinna teach LABEL FILE...`);
  for (const sound of rows)
    print(options, { ...sound, examples: sound.clips.length }, soundText(sound, options.examples));
}

export function addSounds(program: Command): void {
  command(program, "sounds", "list what was taught")
    .alias("list")
    .option("--examples", "list each example's id, length and date too, oldest first")
    .action(sounds);
}
