// Folders of recordings, with the clutter that real ones hold.
import { existsSync, readdirSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { messageOf } from "../errors.ts";
import { badAudio, type DecodeOptions } from "./file.ts";

/** Includes formats that Pinna cannot read, so that such a file is refused and not quietly left out. */
const AUDIO =
  /^\.(wav|wave|bwf|rf64|w64|flac|ogg|oga|opus|mp3|mp2|aif|aiff|aifc|au|snd|caf|m4a|mp4|aac|wma|amr|3gp|webm|raw|mov|m4v|mkv|mka|weba|avi|wmv|flv|ogv|mpg|mpeg|mts|3gpp)$/i;
const CLUTTER = /^(\.|__MACOSX$|@eaDir$|Thumbs\.db$|desktop\.ini$)/i;

export function isNamedLikeAudio(path: string): boolean {
  return AUDIO.test(extname(path));
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !CLUTTER.test(name))
      .sort();
  } catch (error) {
    throw badAudio(folder, `is not a folder that can be read: ${messageOf(error)}`);
  }
}

/** The audio files in and below a folder. */
export function audioFilesIn(folder: string, options: DecodeOptions = {}): string[] {
  return entriesOf(folder).flatMap((name) => {
    const path = join(folder, name);
    if (isFolder(path)) return audioFilesIn(path, options);
    if (isNamedLikeAudio(name)) return [path];
    options.onWarning?.(`${path} is not named like an audio file, so it was left out`);
    return [];
  });
}

/** The audio files of each sub-folder, by its name. */
export function labelledFiles(folder: string, options: DecodeOptions = {}): Map<string, string[]> {
  const classes = new Map<string, string[]>();
  const skipped: string[] = [];
  for (const name of entriesOf(folder)) {
    const path = join(folder, name);
    const files = isFolder(path) ? audioFilesIn(path, options) : [];
    if (files.length > 0) classes.set(name, files);
    else if (isFolder(path)) skipped.push(`${path} has no audio files`);
    else if (isNamedLikeAudio(name)) skipped.push(`${path} is in no label's sub-folder`);
  }
  if (classes.size === 0)
    throw badAudio(folder, "has no sub-folder with audio files; give each label a sub-folder of its own");
  for (const cause of skipped) options.onWarning?.(`${cause}, so it was left out`);
  return classes;
}
