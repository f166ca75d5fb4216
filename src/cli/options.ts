// Options and set-up that the commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { Pinna } from "../pinna.ts";
import { MODEL_NAMES, type ModelName } from "../recognisers/models.ts";
import type { PinnaOptions } from "../runtime/runtime.ts";
import { warn } from "./terminal.ts";

export interface CommonOptions extends Omit<PinnaOptions, "onWarning" | "settings"> {
  json?: boolean;
  set?: PinnaOptions["settings"];
}

export function numberFrom(low: number, high: number, whole = false): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= low && value <= high && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${whole ? "whole " : ""}number from ${low} to ${high}.`);
  };
}

export function wholeFrom(low: number, high: number): (text: string) => number {
  return numberFrom(low, high, true);
}

export function repeated(value: string, values: string[] = []): string[] {
  return [...values, value];
}

/** The flags that were given, keyed by their own names, as a settings file is. */
export function flagsOf(command: Command): Record<string, string | string[]> {
  const all = command.options.map((option) => [option.name(), command.getOptionValue(option.attributeName())]);
  return Object.fromEntries(all.filter(([, value]) => value !== undefined));
}

function addSetting(text: string, settings: CommonOptions["set"] = {}): CommonOptions["set"] {
  const [, key, value] = /^(\w+)=(.+)$/.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError("Give KEY=VALUE.");
  return { ...settings, [key]: Number.isNaN(Number(value)) ? value : Number(value) };
}

/** A command with the options that all have. */
export function command(program: Command, signature: string, summary: string): Command {
  return program
    .command(signature)
    .description(summary)
    .optionsGroup("Common options:")
    .option("--store <dir>", "the folder of taught sounds (default: $PINNA_STORE, else ~/.local/share/pinna)")
    .option("--json", "print one JSON object a line")
    .option("--board <id|file>", "the board's profile (default: $PINNA_BOARD, else detected)")
    .option("--threads <n>", "threads for teaching (default: the board's)", wholeFrom(1, 64))
    .optionsGroup("Options:");
}

export function settingsOption(): Option {
  return new Option("--set <key=value>", "one of the model's settings; repeat for more").argParser(addSetting);
}

/** A command that learns or uses a model. */
export function modelCommand(program: Command, signature: string, summary: string): Command {
  return command(program, signature, summary)
    .addOption(new Option("--model <name>", "the recogniser (default: fused)").choices(MODEL_NAMES))
    .addOption(settingsOption());
}

function addModels(text: string, models: ModelName[] = []): ModelName[] {
  const names = text.split(",") as ModelName[];
  if (!names.every((name) => MODEL_NAMES.includes(name)))
    throw new InvalidArgumentError(`Give any of: ${MODEL_NAMES.join(",")}`);
  return [...new Set([...models, ...names])];
}

export function modelsOption(byDefault: string): Option {
  return new Option(
    "--model <names>",
    `the models to compare, from ${MODEL_NAMES.join(",")} (default: ${byDefault})`,
  ).argParser(addModels);
}

export function sensitivityOption(): Option {
  return new Option(
    "--sensitivity <0..1>",
    "higher names more sounds, and more of them wrongly (default: 0.5)",
  ).argParser(numberFrom(0, 1));
}

export function deviceOption(): Option {
  return new Option(
    "--device <name>",
    "an ALSA name from `pinna doctor`, a microphone's profile, or an RTSP or HTTP stream (default: $PINNA_DEVICE, else found)",
  );
}

export function openPinna({ store, model, set, sensitivity, board, threads }: CommonOptions): Promise<Pinna> {
  return Pinna.open({ store, model, settings: set, sensitivity, board, threads, onWarning: warn });
}

const interrupted = new AbortController();

/** Aborts on the first Ctrl-C or SIGTERM, so that the command can clean up. A second one, or five seconds, kills it. */
export function interruption(): AbortSignal {
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => {
      interrupted.abort(new Error("interrupted"));
      setTimeout(() => process.kill(process.pid, signal), 5000).unref();
    });
  }
  return interrupted.signal;
}

/** The error to show. After Ctrl-C that is the interruption, and not the failures that it caused. */
export function causeOf(error: unknown): unknown {
  return interrupted.signal.reason ?? error;
}
