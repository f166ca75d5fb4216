// Whole recordings of one sound.
import type { MelExcerpt } from "../engine/addon.ts";
import { concat, dot, peakOf } from "../engine/arrays.ts";
import { isolate } from "../engine/features.ts";
import { release } from "../engine/load.ts";
import { BANDS, FRAME, HOP, RATE, spectrogram } from "../engine/spectrum.ts";
import { PinnaError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { badAudio, type DecodeOptions } from "./file.ts";
import { type AudioInput, decode, nameOf } from "./input.ts";

/** One sound, cut out of a clip or a stream. `samples` begins where `power` does. */
export interface Excerpt extends MelExcerpt {
  samples: Float32Array;
  /**
   * If the sound hardly stands out, the clip may be one steady sound with a blip in it. This then holds the whole clip,
   * with no background.
   */
  steady?: MelExcerpt;
  /**
   * Out of a clip, the mel power of all of it. Out of a stream, the streaming encoder's outputs for the sound's hops.
   */
  source: { clip: Float32Array } | { outputs: Float32Array };
}

export type ClipExcerpt = Excerpt & { source: { clip: Float32Array } };

/** A salience under which a sound hardly stands out. */
const WEAK_SALIENCE = 2;

export const MOST_SAMPLES: number = LIMITS.clipSeconds * RATE;

/** Zeros, or dither: a step or two of 16-bit audio with nothing standing out. Gain alone never makes a clip silent. */
export function isSilent(samples: Float32Array): boolean {
  if (samples.some((sample) => Math.abs(sample) >= 1e-4)) return false;
  const peak = peakOf(samples);
  return peak < 1e-7 || peak < 6 * Math.sqrt(dot(samples, samples) / samples.length);
}

/** Concatenates the blocks, and frees them. */
function joined(blocks: Float32Array[]): Float32Array {
  const whole = concat(blocks);
  release(...blocks);
  return whole;
}

function audible(samples: Float32Array, input: AudioInput): Float32Array {
  if (isSilent(samples)) throw badAudio(nameOf(input), "is silent");
  return samples;
}

/** All of a clip, as 16 kHz mono. */
export async function readClip(input: AudioInput, options?: DecodeOptions): Promise<Float32Array> {
  const blocks: Float32Array[] = [];
  let length = 0;
  for await (const block of decode(input, options)) {
    blocks.push(block);
    length += block.length;
    if (length > MOST_SAMPLES) {
      throw new PinnaError(
        "over-limit",
        `${nameOf(input)} is longer than the ${LIMITS.clipSeconds} s that one example may be; --split cuts it into takes`,
      );
    }
  }
  return audible(joined(blocks), input);
}

/** The input in pieces of `length` samples; the last may be shorter. */
export async function* piecesOf(
  input: AudioInput,
  length: number,
  options?: DecodeOptions,
): AsyncGenerator<Float32Array> {
  let blocks: Float32Array[] = [];
  let held = 0;
  for await (const block of decode(input, options)) {
    blocks.push(block);
    for (held += block.length; held >= length; held -= length) {
      const last = blocks[blocks.length - 1];
      const rest = last.slice(last.length - (held - length));
      yield joined([...blocks.slice(0, -1), last.subarray(0, last.length - rest.length)]);
      blocks = [rest];
    }
  }
  if (held > 0) yield joined(blocks);
}

/** All of a clip, or the loudest stretch of a recording that is too long to be one. */
export async function readLoudest(input: AudioInput, options?: DecodeOptions): Promise<Float32Array> {
  const halves: Float32Array[] = [];
  let loudest: Float32Array[] = [];
  let most = -1;
  for await (const half of piecesOf(input, MOST_SAMPLES / 2, options)) {
    const pair = [...halves.slice(-1), half];
    const energy = halves.length > 0 ? pair.reduce((sum, each) => sum + dot(each, each), 0) : 0;
    if (energy >= most) [loudest, most] = [pair, energy];
    release(...halves.filter((each) => !loudest.includes(each)));
    halves.splice(0, halves.length, ...new Set([...loudest, half]));
  }
  return audible(loudest.length === 1 ? loudest[0] : joined(loudest), input);
}

/** Finds the sound in a clip. */
export function excerptOf(clip: Float32Array): ClipExcerpt {
  // A click may be shorter than a frame, or lie under the edge of its window.
  const silence = new Float32Array(clip.length < RATE / 10 ? FRAME : 0);
  const samples = silence.length > 0 ? concat([silence, clip, silence]) : clip;
  return excerptIn(spectrogram(samples), samples);
}

/** The same, given the clip's mel power. */
export function excerptIn(power: Float32Array, samples: Float32Array): ClipExcerpt {
  const { first, end, background, salience } = isolate(power);
  const steady = salience > 0 && salience < WEAK_SALIENCE ? { power, background: new Float32Array(BANDS) } : undefined;
  return {
    steady,
    source: { clip: power },
    power: power.subarray(first * BANDS, end * BANDS),
    background,
    samples: samples.subarray(first * HOP, (end - 1) * HOP + FRAME),
  };
}
