// Reads a dataset's clips, with noise added if the protocol asks for it.
import { createHash } from "node:crypto";
import { readLoudest } from "../../audio/clip.ts";
import { readWhole } from "../../audio/whole.ts";
import { Random } from "../../engine/random.ts";
import { RATE } from "../../engine/spectrum.ts";
import { PinnaError } from "../../errors.ts";
import type { Example } from "../../recognisers/recogniser.ts";
import { trimmed, withNoise } from "../../synth/mixing.ts";
import type { Clip } from "./dataset.ts";
import { inputOf, noiseFrom, PROCEDURAL_NOISES } from "./recordings.ts";

/** Without `files`, procedural motor noise. */
export interface Noise {
  snr: number;
  files?: string[];
}

const MARGIN_SECONDS = 0.5;
/** The annotated recording that was read last, as its events come one after another. */
let recording: { path: string; samples: Promise<Float32Array> } | undefined;

export async function samplesOf({ path, stretch }: Clip): Promise<Float32Array> {
  if (!stretch) return readLoudest(inputOf(path));
  if (recording?.path !== path) recording = { path, samples: readWhole(inputOf(path)) };
  const samples = (await recording.samples).slice(stretch[0] * RATE, Math.max(stretch[1], stretch[0] + 0.1) * RATE);
  if (samples.length === 0)
    throw new PinnaError("invalid-argument", `${path} ends before its event at ${stretch[0]} s`);
  return samples;
}

/** A clip gets the same stretch of the same noise whenever the seed is the same. */
export function exampleOf(clip: Clip, seed: number, noise?: Noise): Example {
  const id = createHash("sha256")
    .update(JSON.stringify([clip.index, seed, noise?.snr]))
    .digest("hex")
    .slice(0, 24);
  const read = async (): Promise<Float32Array> => {
    const samples = await samplesOf(clip);
    if (!noise) return samples;
    const random = new Random(seed, clip.index);
    const source = noise.files ? random.pick(noise.files) : random.below(PROCEDURAL_NOISES);
    return withNoise(trimmed(samples), await noiseFrom(source), noise.snr, MARGIN_SECONDS, random);
  };
  return { id, read };
}
