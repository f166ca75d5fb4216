// The way into every protocol that works on a folder, for `pinna eval` and for the library.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, dirname, resolve } from "node:path";
import * as v from "valibot";
import { audioFilesIn, isFolder } from "../audio/folders.ts";
import type { ProgressOptions } from "../engine/training.ts";
import { PinnaError } from "../errors.ts";
import { MODEL_NAMES, type ModelName } from "../recognisers/models.ts";
import { checked, numberWithin, wholeNumber } from "../schema.ts";
import { type Dataset, readDataset } from "./data/dataset.ts";
import { MATERIALS, type Material } from "./data/materials.ts";
import { PROTOCOL_NAMES, PROTOCOLS, type ProtocolName } from "./protocols/catalogue.ts";
import type { Plan } from "./protocols/protocol.ts";
import type { Findings } from "./report/findings.ts";

export { PROTOCOL_NAMES, type ProtocolName };

/** The flags of `pinna eval`, which docs/eval.md describes. Each kind of material is a file or a folder. */
export interface EvaluateOptions extends ProgressOptions, Partial<Record<Material, string>> {
  protocol?: ProtocolName;
  model?: ModelName[];
  settings?: Record<string, number | string>;
  sensitivity?: number;
  /** An outside program to measure in place of Pinna, with its first arguments. */
  program?: string[];
  episodes?: number;
  shots?: number;
  seed?: number;
  snr?: number;
  /** The ids of the scenarios to run. */
  only?: string[];
  /** Classes to leave out, of the sounds and of the materials. */
  without?: string[];
  test?: string;
  recording?: RegExp;
  board?: string;
  /** Worker threads; by default one for each core. */
  threads?: number;
  onWarning?(message: string): void;
}

const listOf = <Item extends v.GenericSchema>(item: Item) => v.pipe(v.array(item), v.nonEmpty());
const Options = v.partial(
  v.strictObject({
    ...v.entriesFromList([...MATERIALS, "test", "board"], v.string()),
    ...v.entriesFromList(["program", "only", "without"], listOf(v.string())),
    ...v.entriesFromList(["episodes", "shots"], wholeNumber(1, 1000)),
    ...v.entriesFromList(["settings", "signal", "onProgress", "onWarning"], v.unknown()),
    protocol: v.picklist(PROTOCOL_NAMES),
    model: listOf(v.picklist(MODEL_NAMES)),
    sensitivity: numberWithin(0, 1),
    seed: wholeNumber(0, 2 ** 30),
    snr: numberWithin(-30, 100),
    recording: v.instance(RegExp),
    threads: wholeNumber(1, 1024),
  }),
);

const invalid = (message: string): PinnaError => new PinnaError("invalid-argument", message);
const classOf = (path: string): string => basename(dirname(path)).normalize("NFC");

function filesAt(path: string): string[] {
  if (!existsSync(path)) throw invalid(`${path} does not exist`);
  const files = isFolder(path) ? audioFilesIn(path) : [path];
  if (files.length === 0) throw invalid(`${path} has no audio files`);
  return files;
}

/** The dataset and the materials, less the classes of `without`. */
function readInputs(
  input: string,
  labelled: boolean,
  options: EvaluateOptions,
): { dataset: Dataset } & Pick<Plan, "materials"> {
  const { labels, clips } = labelled
    ? readDataset(input, options, options)
    : {
        labels: [],
        clips: filesAt(input).map((path, index) => ({ index, label: classOf(path), path, recording: path })),
      };
  const given = MATERIALS.flatMap((kind) =>
    options[kind] === undefined ? [] : [{ kind, files: filesAt(options[kind]) }],
  );

  const without = options.without?.map((name) => name.normalize("NFC")) ?? [];
  const classes = [...clips.map(({ label }) => label), ...given.flatMap(({ files }) => files.map(classOf))];
  const stray = without.find((name) => !classes.includes(name));
  if (stray !== undefined) throw invalid(`there is no class "${stray}" to leave out`);
  const kept = <Item>(items: Item[], nameOf: (item: Item) => string, what: string): Item[] => {
    const rest = items.filter((item) => !without.includes(nameOf(item)));
    if (rest.length === 0) throw invalid(`--without leaves nothing of ${what}`);
    return rest;
  };
  return {
    dataset: {
      labels: labels.filter((label) => !without.includes(label)),
      clips: kept(clips, ({ label }) => label, input),
    },
    materials: Object.fromEntries(given.map(({ kind, files }) => [kind, kept(files, classOf, `--${kind}`)])),
  };
}

/** Measures accuracy on a folder of sounds, on worker threads. It touches no store of the user's. */
export async function evaluate(input: string, options: EvaluateOptions = {}): Promise<Findings> {
  checked(Options, options, "evaluate's options");
  const { protocol = "episodes", seed = 0, threads = availableParallelism(), signal, onProgress, onWarning } = options;
  const { load, labelled, takes } = PROTOCOLS[protocol];
  const unused = Object.values(PROTOCOLS)
    .flatMap((each) => each.takes)
    .find((name) => options[name] !== undefined && !takes.includes(name));
  if (unused) throw invalid(`the ${protocol} protocol has no use for --${unused}`);
  if (options.program && (options.model ?? options.settings ?? options.sensitivity) !== undefined)
    throw invalid("--model, --set and --sensitivity are Pinna's own, and cannot be given with --program");

  const { dataset, materials } = readInputs(input, labelled, options);
  const plan: Plan = {
    ...options,
    name: basename(resolve(input)),
    seed,
    models: options.model,
    materials,
    snr: options.snr ?? (materials.noise && 10),
    test: options.test === undefined ? undefined : readDataset(options.test, { annotated: true }, { onWarning }),
  };
  return (await load())(dataset, plan, { threads, signal, onProgress });
}
