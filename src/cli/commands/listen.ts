import { addAbortSignal } from "node:stream";
import { type Command, Option } from "commander";
import { printEvent } from "../describe.ts";
import { type CommonOptions, interruption, modelCommand, openPinna, sensitivityOption } from "../options.ts";
import { warn } from "../terminal.ts";

interface ListenOptions extends CommonOptions {
  input?: string;
  device?: string;
}

async function listen(options: ListenOptions): Promise<void> {
  const ear = await openPinna(options);
  const signal = interruption();
  if (ear.sounds().length === 0) warn(`nothing is taught in ${ear.store.folder} yet, so every sound is unknown`);
  const input = options.input === "-" ? addAbortSignal(signal, process.stdin) : options.input;
  for await (const event of ear.events({ input, device: options.device, signal })) printEvent(options, event);
}

export function addListen(program: Command): void {
  modelCommand(program, "listen", "report each sound from the microphone, a file or stdin")
    .option("--input <file>", "a recording to listen to, as fast as it can; - is stdin")
    .addOption(new Option("--device <name>", "the microphone's ALSA name").conflicts("input"))
    .addOption(sensitivityOption())
    .action(listen);
}
