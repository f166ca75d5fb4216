import { createReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { type Command, InvalidArgumentError } from "commander";
import type { AudioInput } from "../../audio/input.ts";
import { asWav, PCM_FORMATS, type Pcm } from "../../audio/pcm.ts";
import { isProfile, isStream } from "../../board/microphones.ts";
import type { ServiceEvent } from "../../service/messages.ts";
import { ServiceClient } from "../../service/socket.ts";
import { printEvent } from "../describe.ts";
import {
  type CommonOptions,
  deviceOption,
  interruption,
  modelCommand,
  openPinna,
  sensitivityOption,
  wholeFrom,
} from "../options.ts";
import { note, warn } from "../terminal.ts";

interface ListenOptions extends CommonOptions, Partial<Pcm> {
  input?: string;
  device?: string;
}

/** Follows the service's events, across its restarts. */
async function follow(service: ServiceClient, options: ListenOptions, signal: AbortSignal): Promise<void> {
  if ((options.model ?? options.set ?? options.sensitivity) !== undefined) {
    throw new Error(
      "the service holds the microphone and has its own model and sensitivity; change them there, or leave them out here",
    );
  }
  note("Following the running service");
  while (!signal.aborted) {
    let connected = false;
    try {
      for await (const event of service.stream<ServiceEvent>("GET", "/api/events", undefined, signal)) {
        connected = true;
        if (event.type !== "changed" && event.type !== "spectrum") printEvent(options, event);
      }
    } catch {
      // The service has gone, which is reported below.
    }
    if (connected && !signal.aborted)
      printEvent(options, { type: "microphone", state: "deaf", message: "the service has stopped; waiting for it" });
    await sleep(500, undefined, { signal }).catch(() => {});
  }
}

function pcmFormat(text: string): Pcm["format"] {
  const format = PCM_FORMATS.find((name) => name.replace("_", "") === text.toUpperCase().replace("_", ""));
  if (format) return format;
  throw new InvalidArgumentError(`Give one of: ${PCM_FORMATS.join(", ")}`);
}

function misuseOf(words: string[], { input, device, rate, format, channels }: ListenOptions): string | undefined {
  if (words.length > 0) return "to listen to a file, give it with --input";
  if ((format ?? channels) !== undefined && !rate) return "--format and --channels need --rate";
  if (rate && (input === undefined || isStream(input)))
    return "--rate describes raw samples, and needs --input - or a file";
  if (input === undefined || !device) return undefined;
  if (isStream(input)) return "give a stream once, with --device or as the device of a profile";
  return isProfile(device)
    ? undefined
    : "with --input, --device takes only a profile, which describes the file's channels";
}

function inputOf(
  { input, rate, format = "S16_LE", channels = 1 }: ListenOptions,
  signal: AbortSignal,
): AudioInput | undefined {
  const stdin = input === "-" ? addAbortSignal(signal, process.stdin) : undefined;
  if (input === undefined || !rate) return stdin ?? input;
  return asWav(stdin ?? createReadStream(input), { rate, format, channels });
}

async function listen(options: ListenOptions, command: Command): Promise<void> {
  const misuse = misuseOf(command.args, options);
  if (misuse) command.error(`error: ${misuse}`);
  // The addon does the arithmetic, so V8's compilers would only cost 11 MB.
  setFlagsFromString("--no-opt --no-sparkplug");
  const ear = await openPinna(options);
  const signal = interruption();
  const service = options.input === undefined && !options.device ? await ServiceClient.find(ear.folder) : undefined;
  if (service) return follow(service, options, signal);
  if (ear.sounds().length === 0) warn(`nothing is taught in ${ear.folder} yet, so every sound is unknown`);
  const input = inputOf(options, signal);
  for await (const event of ear.events({ input, device: options.device, signal })) printEvent(options, event);
}

export function addListen(program: Command): void {
  modelCommand(program, "listen", "report each sound from the microphone, a file or stdin")
    .option("--input <file>", "a recording to listen to, as fast as it can; - is stdin")
    .option("--rate <hz>", "the input is raw samples at this rate", wholeFrom(1000, 768_000))
    .option("--format <name>", `of raw samples: ${PCM_FORMATS.join(", ")} (default: S16_LE)`, pcmFormat)
    .option("--channels <n>", "of raw samples (default: 1)", wholeFrom(1, 64))
    .addOption(deviceOption())
    .addOption(sensitivityOption())
    .allowExcessArguments()
    .action(listen);
}
