import { type Command, InvalidArgumentError, Option } from "commander";
import { type CommonOptions, command, numberFrom, openPinna } from "../options.ts";
import { print } from "../terminal.ts";
import { soundText } from "./sounds.ts";

const DEFAULT = "default";

interface AdjustFlags extends Omit<CommonOptions, "sensitivity"> {
  sensitivity?: number | typeof DEFAULT;
  pause?: boolean;
  resume?: boolean;
}

function ownSensitivity(text: string): AdjustFlags["sensitivity"] {
  try {
    return text === DEFAULT ? DEFAULT : numberFrom(0, 1)(text);
  } catch {
    throw new InvalidArgumentError(`Give a number from 0 to 1, or "${DEFAULT}".`);
  }
}

async function adjust(label: string, flags: AdjustFlags, command: Command): Promise<void> {
  const { sensitivity, pause, resume, ...options } = flags;
  if (sensitivity === undefined && !pause && !resume) command.error("error: give --sensitivity, --pause or --resume");
  const sound = await (await openPinna(options)).adjust(label, {
    sensitivity: sensitivity === DEFAULT ? null : sensitivity,
    paused: resume ? false : pause,
  });
  print(options, { ...sound, examples: sound.clips.length }, soundText(sound));
}

export function addAdjust(program: Command): void {
  command(program, "adjust <label>", "give a sound its own sensitivity, or pause it")
    .option("--sensitivity <0..1>", `for this sound alone; "${DEFAULT}" follows the general one again`, ownSensitivity)
    .addOption(new Option("--pause", "stop reporting the sound, and keep it taught").conflicts("resume"))
    .option("--resume", "report it again")
    .action(adjust);
}
