// Procedural sounds to time Pinna with. They say nothing about accuracy.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { excerptOf } from "../../audio/clip.ts";
import { encodeWav } from "../../engine/codecs.ts";
import { BANDS, RATE } from "../../engine/spectrum.ts";
import { scene } from "../../synth/everyday.ts";
import { renderTake } from "../../synth/sources.ts";

export const TAKES = 4;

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
export function writeLessons(folder: string, sources: number[]): string {
  for (const source of sources) {
    mkdirSync(join(folder, `sound ${source}`), { recursive: true });
    for (let take = 0; take < TAKES; take++)
      writeFileSync(join(folder, `sound ${source}`, `${take}.wav`), encodeWav(clipOf(source, take)));
  }
  return folder;
}

/** About a minute of motor noise with a sound every ten seconds. */
export function minuteOfSounds(sources: number[]): ReturnType<typeof scene> {
  return scene(
    Array.from({ length: 5 }, (_, index) => clipOf(sources[index % sources.length], TAKES)),
    15,
    9,
  );
}
