// Turns the inputs of `teach` into takes for the store, and the learned model's review into a report.
import { dirname, join, relative } from "node:path";
import { isSilent, piecesOf, readClip } from "../audio/clip.ts";
import { badAudio, type DecodeOptions } from "../audio/file.ts";
import { audioFilesIn, isFolder } from "../audio/folders.ts";
import { type AudioInput, decode, nameOf } from "../audio/input.ts";
import { release } from "../engine/load.ts";
import { RATE } from "../engine/spectrum.ts";
import { PinnaError } from "../errors.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import { countTakes, cutTakes } from "../listening/takes/recording.ts";
import type { KeptTake, Take } from "../store/adding.ts";
import type { TrainedModel } from "./model-manager.ts";

/** A recording to ignore may be minutes of driving, so it is kept in pieces this long. */
const IGNORED_PIECE = 10 * RATE;
const ODD_CONFIDENCE = 0.1;

export interface TeachReport {
  /**
   * The sounds that were given examples; `label` is null for the ignored ones. `understood` says what is fixed in a
   * sound that has a pattern or is a word.
   */
  taught: { label: string | null; added: number; examples: number; understood?: string }[];
  /** Of the examples that have siblings, how many are closest to their own sound when left out. */
  separation?: { right: number; of: number };
  /** Pairs that will be confused, takes that are unlike their siblings, and taught sounds in what is to be ignored. */
  advice: string[];
  /** The ids of the new takes that are unlike their siblings, if there are any. */
  odd?: string[];
  /** Present if something that was just given to ignore holds a taught sound, which is still named. */
  overruled?: true;
}

/** Whether a reviewed example is unlike the others of its sound, which has `count` in all. */
export function isOdd({ confidence }: { confidence: number }, count: number): boolean {
  return confidence < ODD_CONFIDENCE && count >= 3;
}

function filesOf(input: AudioInput, decodeOptions: DecodeOptions): AudioInput[] {
  if (typeof input !== "string" || !isFolder(input)) return [input];
  const files = audioFilesIn(input, decodeOptions);
  if (files.length === 0) throw badAudio(input, "has no audio files");
  // Taught as one sound, a folder of labels would take every example from the sounds that have them.
  const parts = new Set(files.map((path) => relative(input, dirname(path)).split("/")[0]));
  if (parts.size > 1 && !parts.has(""))
    throw new PinnaError(
      "invalid-argument",
      `${input} holds only sub-folders: teach them as a label each with --from, or as one sound with ${join(input, "*")}`,
    );
  return files;
}

async function* clipsOf(
  input: AudioInput,
  ignoring: boolean,
  split: boolean,
  given: DecodeOptions,
): AsyncGenerator<Float32Array> {
  const decodeOptions = { ...given, asTake: !ignoring };
  if (!split && !ignoring) return yield await readClip(input, decodeOptions);
  let count = 0;
  for await (const clip of split
    ? cutTakes(decode(input, decodeOptions))
    : piecesOf(input, IGNORED_PIECE, decodeOptions)) {
    const scrap = !split && count > 0 && clip.length < RATE;
    if (scrap || isSilent(clip)) continue;
    count++;
    yield clip;
  }
  if (count === 0)
    throw badAudio(nameOf(input), split ? "has no sound that stands out from its background" : "is silent");
}

/** Reads the inputs one clip at a time; each lasts until the next. A null label means examples to ignore. */
export async function* takesOf(
  inputsByLabel: Map<string | null, AudioInput[]>,
  split: boolean,
  decodeOptions: DecodeOptions,
): AsyncGenerator<Take> {
  const listed = [...inputsByLabel].map(([label, given]) => ({
    label,
    given,
    inputs: given.flatMap((each) => filesOf(each, decodeOptions)),
  }));
  requireAtMost(listed.length, LIMITS.sounds, "sounds in a store");
  requireAtMost(listed.flatMap(({ inputs }) => inputs).length, LIMITS.examples, "examples in a store");
  for (const { label, given, inputs } of listed) {
    if (given.length === 0) throw new PinnaError("invalid-argument", "teaching needs at least one example");
    for (const [index, input] of inputs.entries()) {
      const source = typeof input === "string" ? input : `take ${index + 1}`;
      let count = 0;
      for await (const samples of clipsOf(input, label === null, split, decodeOptions)) {
        const takes = given.length === 1 && source === given[0] && label !== null && !split ? countTakes(samples) : 1;
        if (takes > 2)
          decodeOptions.onWarning?.(
            `${source} is taught as one example, but seems to hold ${takes} takes; --split cuts them apart`,
          );
        yield { label, name: split ? `take ${++count} of ${source}` : source, samples };
        release(samples);
      }
    }
  }
}

/** `sizes` gives the number of examples that a label now has. */
export function reportOn(
  takes: KeptTake[],
  { recogniser, labels }: TrainedModel,
  sizes: (label: string | null) => number,
): TeachReport {
  const touched = new Set(takes.map(({ label }) => label));
  const { examples = [], confusable = [], overruled = [], understood = [] } = recogniser?.review ?? {};
  const taught = [...touched].map((label) => {
    const summary = label === null ? undefined : understood[labels.indexOf(label)];
    const added = takes.filter((take) => take.label === label && take.added).length;
    return { label, added, examples: sizes(label), ...(summary && { understood: summary }) };
  });
  const advice = confusable
    .map((pair) => pair.map((sound) => labels[sound]).sort())
    .filter((pair) => pair.some((label) => touched.has(label)))
    .map(([a, b]) => `"${a}" and "${b}" sound alike and will be confused at times`);
  const names = new Map(takes.map(({ id, name }) => [id, name]));
  const odd = examples.filter((each) => names.has(each.id) && isOdd(each, sizes(labels[each.sound])));
  for (const { id, sound, closest } of odd) {
    const likeness = closest === sound ? "" : `, and more like "${labels[closest]}"`;
    advice.push(
      `${names.get(id)} is unlike the other examples of "${labels[sound]}"${likeness} (its id is ${id.slice(0, 8)})`,
    );
  }
  for (const { id, sound } of overruled) {
    if (!names.has(id) && !touched.has(labels[sound])) continue;
    const name = names.get(id) ?? `the ignored example ${id.slice(0, 8)}`;
    advice.push(
      `${name} holds "${labels[sound]}", which is still named; if that is another sound, teach it under a label of its own`,
    );
  }
  const right = examples.filter(({ sound, closest }) => sound === closest).length;
  return {
    taught,
    separation: labels.length > 1 && examples.length > 0 ? { right, of: examples.length } : undefined,
    advice: [...new Set(advice)],
    ...(odd.length > 0 && { odd: odd.map(({ id }) => id) }),
    ...(overruled.some(({ id }) => names.has(id)) && { overruled: true }),
  };
}
