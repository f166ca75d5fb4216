// Recordings that many trials use, such as noise, talk and impulse responses. A worker decodes each once.
import { readFileSync } from "node:fs";
import { isSilent, piecesOf, readClip } from "../../audio/clip.ts";
import type { AudioInput } from "../../audio/input.ts";
import { addScaled, concat, peakOf, rowsOf } from "../../engine/arrays.ts";
import { RATE } from "../../engine/spectrum.ts";
import { PinnaError } from "../../errors.ts";
import { renderNoise } from "../../synth/sources.ts";
import { rawRateOf } from "./dataset.ts";

export const PROCEDURAL_NOISES = 8;
const NOISE_SECONDS = 60;
const RESPONSE_SECONDS = 2;
const LONGEST_SECONDS = 600;
const MOST_HELD_SAMPLES = 2 ** 25;

const held = new Map<string, Float32Array>();
let heldSamples = 0;

/** The result is shared, and must not be changed. The oldest ones are dropped first. */
async function cached(key: string, read: () => Promise<Float32Array>): Promise<Float32Array> {
  const known = held.get(key);
  if (known) return known;
  const samples = await read();
  held.set(key, samples);
  heldSamples += samples.length;
  for (const [oldest, { length }] of held) {
    if (heldSamples <= MOST_HELD_SAMPLES) break;
    held.delete(oldest);
    heldSamples -= length;
  }
  return samples;
}

/** A headerless file is taken as RWCP stores it: 16-bit little-endian mono. */
export function inputOf(path: string): AudioInput {
  if (!/\.raw$/i.test(path)) return path;
  const bytes = readFileSync(path);
  if (bytes.every((byte) => byte === 0)) throw new PinnaError("bad-audio", `${path} is empty or silent`);
  return {
    samples: Float32Array.from({ length: bytes.length >> 1 }, (_, i) => bytes.readInt16LE(2 * i) / 32768),
    rate: rawRateOf(path),
  };
}

async function readStart(path: string, seconds: number, use: string): Promise<Float32Array> {
  for await (const piece of piecesOf(inputOf(path), seconds * RATE)) {
    if (!isSilent(piece)) return piece;
    break;
  }
  throw new PinnaError("bad-audio", `${path} is silent for its first ${seconds} s, so it is no ${use}`);
}

/** The first ten minutes of a file. */
export function recordingAt(path: string): Promise<Float32Array> {
  return cached(`recording ${path}`, () => readStart(path, LONGEST_SECONDS, "sound to play"));
}

/**
 * An impulse response. Decoding takes a file's first sample for a DC offset, which turns a direct path that lies there
 * into a slowly fading step. A decoded impulse shows that step's shape, and the response's sum its size.
 */
export function responseAt(path: string): Promise<Float32Array> {
  return cached(`response ${path}`, async () => {
    const response = await readStart(path, RESPONSE_SECONDS, "impulse response");
    const step = await readClip({ samples: response.map((_, i) => Number(i === 0)), rate: RATE });
    const [sum, unit] = [response, step].map((samples) => samples.reduce((a, b) => a + b));
    addScaled(response, step, -sum / unit)[0] += sum / unit;
    return response;
  });
}

/** A file's first minute, or a numbered procedural noise. Silent stretches are cut, as no gain brings them to an SNR. */
export function noiseFrom(source: string | number): Promise<Float32Array> {
  return cached(`noise ${typeof source} ${source}`, async () => {
    if (typeof source === "number") return renderNoise(1000 + source, 10).subarray(RATE / 10, -RATE / 10);
    const noise = await readStart(source, NOISE_SECONDS, "noise to add");
    const floor = peakOf(noise) * 1e-4;
    return concat(rowsOf(noise, RATE / 10).filter((part) => peakOf(part) > floor));
  });
}
