import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { isNamedLikeAudio } from "../../audio/folders.ts";
import { LIMITS } from "../../limits.ts";
import type { Pinna } from "../../pinna.ts";
import type { Notice, Recording } from "../../runtime/guided.ts";
import { ServiceClient } from "../../service/socket.ts";
import { cleanLabel } from "../../store/label.ts";
import { printReport } from "../describe.ts";
import { type CommonOptions, deviceOption, interruption, modelCommand, openPinna, wholeFrom } from "../options.ts";
import { note, progressDisplay, warn } from "../terminal.ts";

interface TeachOptions extends CommonOptions {
  from?: string;
  ignore?: boolean;
  split?: boolean;
  mic?: boolean;
  device?: string;
  takes?: number;
  seconds?: number;
}

/** Through the service if one is running, since that holds the microphone. */
async function noticesOf(
  ear: Pinna,
  recording: Recording,
  device: string | undefined,
  signal: AbortSignal,
): Promise<AsyncIterable<Notice>> {
  const service = device ? undefined : await ServiceClient.find(ear.folder);
  if (service) return service.stream("POST", "/api/record", recording, signal);
  const [{ teachFromFeed }, { microphoneFeed }] = await Promise.all([
    import("../../runtime/guided.ts"),
    import("../../runtime/live.ts"),
  ]);
  const { label } = recording;
  return teachFromFeed(microphoneFeed({ device, signal }), recording, (examples) =>
    label === null ? ear.ignore(examples, { signal }) : ear.teach(label, examples, { signal }),
  );
}

async function teachFromMicrophone(label: string | null, options: TeachOptions): Promise<void> {
  const recording = {
    label: label === null ? null : cleanLabel(label),
    takes: options.takes ?? 4,
    seconds: options.seconds ?? 20,
  };
  for await (const notice of await noticesOf(await openPinna(options), recording, options.device, interruption())) {
    if (notice.type === "taught") return printReport(options, notice);
    (notice.type === "fault" ? warn : note)(notice.message);
  }
  throw new Error("the service stopped before anything was taught");
}

function misuseOf(words: string[], { from, ignore, mic, device, takes, seconds }: TeachOptions): string | undefined {
  const labels = ignore ? 0 : 1;
  if (!mic && (device ?? takes ?? seconds) !== undefined) return "--device, --takes and --seconds need --mic";
  if (from !== undefined)
    return words.length > 0 ? "--from takes its labels and files from the folder alone" : undefined;
  if (!ignore && isNamedLikeAudio(words[0] ?? "") && existsSync(words[0]))
    return `${words[0]} is a file; give the label first`;
  if (!ignore && /^[\p{L} ]+$/u.test(words[1] ?? "") && !existsSync(words[1]))
    return `there is no file "${words[1]}"; put a label of several words in quotes`;
  if (!mic)
    return words.length > labels ? undefined : `give ${ignore ? "" : "a label and "}at least one file, or --mic`;
  if (seconds !== undefined && !ignore) return "--seconds goes with --ignore";
  return words.length === labels ? undefined : "--mic takes one label, or --ignore, and no files";
}

async function teach(words: string[], options: TeachOptions, command: Command): Promise<void> {
  const misuse = misuseOf(words, options);
  if (misuse) command.error(`error: ${misuse}`);
  const { from, ignore, split } = options;
  const label = ignore ? null : words[0];
  if (options.mic) return teachFromMicrophone(label, options);

  const ear = await openPinna(options);
  const inputs = words.slice(ignore ? 0 : 1).map((file) => (file === "-" ? process.stdin : file));
  const teaching = { split, signal: interruption(), onProgress: progressDisplay() };
  if (from !== undefined) printReport(options, await ear.teachFolder(from, teaching));
  else printReport(options, await (label === null ? ear.ignore(inputs, teaching) : ear.teach(label, inputs, teaching)));
}

export function addTeach(program: Command): void {
  modelCommand(program, "teach", "add examples to a new or existing sound")
    .usage("LABEL FILE... | LABEL --mic | --from DIR | --ignore FILE... | --ignore --mic")
    .argument("[words...]")
    .option("--from <dir>", "teach each sub-folder under its own name")
    .addOption(new Option("--ignore", "teach examples that must never be given a name").conflicts(["from", "takes"]))
    .option("--split", "cut each recording of several takes into examples")
    .addOption(new Option("--mic", "record the examples from the microphone").conflicts(["from", "split"]))
    .option("--takes <n>", "how many to record (default: 4)", wholeFrom(1, 50))
    .option("--seconds <n>", "how long to record noise to ignore (default: 20)", wholeFrom(1, LIMITS.noiseSeconds))
    .addOption(deviceOption())
    .action(teach);
}
