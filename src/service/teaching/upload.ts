// Takes out of a file from the phone, which may hold one sound or a whole series.
import { isSilent, MOST_SAMPLES, piecesOf } from "../../audio/clip.ts";
import { badAudio } from "../../audio/file.ts";
import { type AudioInput, decode } from "../../audio/input.ts";
import { concat } from "../../engine/arrays.ts";
import { RATE } from "../../engine/spectrum.ts";
import { LIMITS, requireAtMost } from "../../limits.ts";
import { cutTakes } from "../../listening/takes/recording.ts";

/** A file with fewer separate sounds is one take, as a doorbell's two notes are. */
const LEAST_SERIES = 3;
export const MOST_TAKES = 50;

/** Refuses more takes, given by their `seconds`, than are held in memory for one teaching. */
export function requireFewTakes(seconds: number[]): void {
  requireAtMost(seconds.length, MOST_TAKES, "takes at a time");
  requireAtMost(
    Math.floor(seconds.reduce((sum, each) => sum + each, 0)),
    LIMITS.noiseSeconds,
    "seconds of audio at a time",
  );
}

/** The file as one take, or cut into its takes if it is too long to be one or, unless `keepWhole`, holds a series. */
export async function* takesInFile(
  file: AudioInput,
  signal: AbortSignal,
  keepWhole: boolean,
): AsyncGenerator<Float32Array> {
  const whole: Float32Array[] = [];
  let length = 0;
  async function* copied(): AsyncGenerator<Float32Array> {
    for await (const block of decode(file, { signal, asTake: true })) {
      length += block.length;
      if (length <= MOST_SAMPLES) whole.push(block.slice());
      yield block;
    }
  }
  const waiting: Float32Array[] = [];
  let count = 0;
  const isSeries = (): boolean => count >= LEAST_SERIES && (!keepWhole || length > MOST_SAMPLES);
  for await (const take of cutTakes(copied())) {
    waiting.push(take);
    count++;
    if (isSeries()) yield* waiting.splice(0);
  }
  if (isSeries()) return yield* waiting;
  const takes = length > MOST_SAMPLES ? waiting : [concat(whole)].filter((samples) => !isSilent(samples));
  if (takes.length === 0) throw badAudio("the file", "has no sound that stands out from its background");
  yield* takes;
}

/** Noise to ignore is kept whole, in pieces that can each be played or dropped. */
export async function* noiseInFile(file: AudioInput, signal: AbortSignal): AsyncGenerator<Float32Array> {
  let count = 0;
  for await (const piece of piecesOf(file, MOST_SAMPLES, { signal })) {
    if (isSilent(piece) || (count > 0 && piece.length < RATE)) continue;
    count++;
    yield piece;
  }
  if (count === 0) throw badAudio("the file", "is silent");
}
