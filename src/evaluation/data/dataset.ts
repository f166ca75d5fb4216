// Labelled clips on disk: a folder for each class, RWCP's tree, DCASE's flat folder, or annotated recordings.
import { readdirSync } from "node:fs";
import { basename, dirname, extname, join, relative } from "node:path";
import type { DecodeOptions } from "../../audio/file.ts";
import { audioFilesIn, isFolder, labelledFiles } from "../../audio/folders.ts";
import { PinnaError } from "../../errors.ts";
import { readAnnotations } from "./annotations.ts";

export interface Clip {
  /** Its place in the dataset, which seeds what is drawn for it. */
  index: number;
  label: string;
  path: string;
  /** Clips with the same recording are never on both sides of a split. */
  recording: string;
  /** For an event in a longer recording, in seconds. */
  stretch?: [start: number, end: number];
}

type Found = Omit<Clip, "index">;

export interface Dataset {
  labels: string[];
  clips: Clip[];
}

/** Tables 3 and 4 of Zhang et al. */
export const RWCP_GROUPS = [
  ["candybwl", "coffmill", "crumple", "dryer", "horn"],
  ["coin1", "file", "pump", "punch", "ring"],
  ["saw2", "spray", "stapler", "string", "whistle1"],
  ["shaver", "tear", "toy", "trashbox", "whistle2"],
];

/** RWCP keeps each class as GROUP/CLASS/16khz/000.raw, with the same sounds again under 48khz. */
const RWCP_RATE = /^(16|48)khz$/i;
/** As in alert01.wav. */
const NUMBERED = /^(\D+?)[-_ ]?\d+$/;

function stem(path: string): string {
  return basename(path, extname(path));
}

export function rawRateOf(path: string): number {
  return 1000 * Number(RWCP_RATE.exec(basename(dirname(path)))?.[1] ?? 16);
}

function rwcpFiles(files: string[]): [string, string][] {
  const raw = files.filter((path) => /\.raw$/i.test(path) && RWCP_RATE.test(basename(dirname(path))));
  const lowest = raw.some((path) => rawRateOf(path) === 16000) ? 16000 : 48000;
  const labelled = raw
    .filter((path) => rawRateOf(path) === lowest)
    .map((path): [string, string] => [basename(dirname(dirname(path))), path]);
  const papers = RWCP_GROUPS.flat();
  return papers.every((name) => labelled.some(([label]) => label === name))
    ? labelled.filter(([label]) => papers.includes(label))
    : labelled;
}

/** A recording's NAME.txt or NAME_WHO.txt: from the folder that is nearest to its own, and there the first. */
function annotationsOf(recording: string, texts: string[]): string | undefined {
  const named = texts.filter((path) => stem(path) === stem(recording) || stem(path).startsWith(`${stem(recording)}_`));
  const climbs = (path: string): number =>
    relative(dirname(recording), path)
      .split("/")
      .filter((step) => step === "..").length;
  return named.sort((a, b) => climbs(a) - climbs(b) || Number(a > b) - Number(a < b))[0];
}

/** The events of each recording that has annotations under the folder. */
function annotatedClips(folder: string, files: string[]): Found[] {
  const texts = (readdirSync(folder, { recursive: true }) as string[])
    .filter((name) => /\.txt$/i.test(name))
    .map((name) => join(folder, name));
  const [owners, stems] = [new Map<string, string>(), new Set(files.map(stem))];
  return files.flatMap((path) => {
    // rec_2.txt is rec_2.wav's, not a second opinion on rec.wav.
    const text = annotationsOf(
      path,
      texts.filter((each) => stem(each) === stem(path) || !stems.has(stem(each))),
    );
    if (!text) return [];
    if (owners.has(text))
      throw new PinnaError(
        "invalid-argument",
        `${text} could annotate ${owners.get(text)} or ${path}; give each its own`,
      );
    owners.set(text, path);
    return readAnnotations(text).map(
      ({ label, start, end }): Found => ({ label, path, recording: path, stretch: [start, end] }),
    );
  });
}

function labelled(folder: string, files: string[], decodeOptions: DecodeOptions): [string, string][] {
  const rwcp = rwcpFiles(files);
  if (rwcp.length > 0) return rwcp;
  if (new Set(files.map(dirname)).size === 1 && files.every((path) => NUMBERED.test(stem(path)))) {
    const flat = files.map((path): [string, string] => [NUMBERED.exec(stem(path))?.[1] as string, path]);
    if (new Set(flat.map(([label]) => label)).size > 1) return flat;
  }
  return [...labelledFiles(folder, decodeOptions)].flatMap(([label, paths]) =>
    paths.map((path): [string, string] => [label, path]),
  );
}

/** `recording` picks from a file's name, by its first group or its whole match, the recording that it was cut from. */
export function readDataset(
  folder: string,
  { recording, annotated }: { recording?: RegExp; annotated?: boolean },
  decodeOptions: DecodeOptions = {},
): Dataset {
  if (!isFolder(folder)) throw new PinnaError("invalid-argument", `${folder} is not a folder`);
  const files = audioFilesIn(folder);
  const events = annotated ? annotatedClips(folder, files) : [];
  const clips =
    events.length > 0
      ? events
      : labelled(folder, files, decodeOptions).map(([label, path]): Found => {
          const match = recording?.exec(basename(path));
          return { label: label.normalize("NFC"), path, recording: match?.[1] ?? match?.[0] ?? path };
        });
  if (recording && clips.every((clip) => clip.recording === clip.path)) {
    throw new PinnaError("invalid-argument", `the pattern ${recording} matches no file's name in ${folder}`);
  }
  return {
    labels: [...new Set(clips.map(({ label }) => label))].sort(),
    clips: clips.map((clip, index) => ({ ...clip, index })),
  };
}
