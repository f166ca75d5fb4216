// Procedural sounds to time Pinna with. They say nothing about accuracy.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { excerptOf, piecesOf } from "../../audio/clip.ts";
import { badAudio } from "../../audio/file.ts";
import { encodeWav } from "../../engine/codecs.ts";
import { BANDS, RATE } from "../../engine/spectrum.ts";
import { scene } from "../../synth/everyday.ts";
import { atLevel, mixInto, rmsOf, trimmed } from "../../synth/mixing.ts";
import { decibels } from "../../synth/note.ts";
import { renderTake } from "../../synth/sources.ts";

export const TAKES = 4;
/** Sources from this one on are never taught. */
const UNTAUGHT = 1e6;

export function clipOf(source: number, take: number): Float32Array {
  return renderTake(source, take, 0.03).slice(0, RATE);
}

/** Sources that sound for the whole second, so that no time is saved on silence. */
export function fullSources(count: number): number[] {
  const sources: number[] = [];
  for (let source = 0; sources.length < count; source++) {
    if (excerptOf(clipOf(source, TAKES)).power.length / BANDS >= 95) sources.push(source);
  }
  return sources;
}

/** A sub-folder of takes for each source. */
export function writeTakes(folder: string, sources: number[]): string {
  for (const source of sources) {
    mkdirSync(join(folder, `sound ${source}`), { recursive: true });
    for (let take = 0; take < TAKES; take++)
      writeFileSync(join(folder, `sound ${source}`, `${take}.wav`), encodeWav(clipOf(source, take)));
  }
  return folder;
}

/** Samples, the onsets of the sounds in them in seconds, and how long each lasts. */
export interface Scene {
  samples: Float32Array;
  starts: number[];
  soundSeconds: number;
}

/** About a minute of motor noise with a sound every ten seconds. */
export function quietRoom(sources: number[]): Scene {
  const clips = Array.from({ length: 5 }, (_, index) => clipOf(sources[index % sources.length], TAKES));
  return { ...scene(clips, 15, 9), soundSeconds: 1 };
}

/** The same room while voices, tunes and clatter follow one another without a pause, 10 dB above its noise. */
export function busyRoom({ samples }: Scene): Float32Array {
  const families = ["speech", "tune", "speech", "anything"] as const;
  const [mix, level] = [samples.slice(), rmsOf(samples.subarray(0, RATE)) * decibels(10)];
  for (let index = 0, at = 0; at < mix.length; index++) {
    const sound = trimmed(renderTake(UNTAUGHT + index, 0, 0, families[index % families.length]));
    mixInto(mix, atLevel(sound, level), at);
    at += sound.length;
  }
  return mix;
}

/** The first minute of a recording. */
export async function recordedRoom(path: string, signal: AbortSignal): Promise<Float32Array> {
  for await (const minute of piecesOf(path, 60 * RATE, { signal })) if (minute.length >= RATE) return minute;
  throw badAudio(path, "is shorter than a second");
}
