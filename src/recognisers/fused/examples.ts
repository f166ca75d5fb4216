// Embeds an example and its augmented copies. This is the slow part of teaching, so it is cached for each example.
import { type ClipExcerpt, excerptIn, excerptOf } from "../../audio/clip.ts";
import type { MelExcerpt } from "../../engine/addon.ts";
import { addScaled, dot, mean, normalise, quantile, rowsOf } from "../../engine/arrays.ts";
import { mask } from "../../engine/features.ts";
import { release } from "../../engine/load.ts";
import { BANDS } from "../../engine/spectrum.ts";
import {
  looped,
  noisyCopies,
  passingCopies,
  RUNNING_HOPS,
  runningCopies,
  SETTLING_HOPS,
} from "../../learning/copies.ts";
import type { Encoders } from "../../learning/encoders.ts";
import { HOP_FRAMES, OUTPUTS } from "../../learning/hops.ts";
import { backgroundOf, foregroundOf } from "../../learning/stream-encoder.ts";
import { totalOf } from "../../listening/background.ts";
import { type Example, type LearnOptions, MODEL_VERSION } from "../recogniser.ts";
import { outputsOf } from "./first-stage.ts";

/** The second stage judges a long sound by its first 1.8 s, so its copies are stretches of that length. */
const LIVE_FRAMES = 190;
/** A sound that lasts this many frames may be one that runs on. */
const LASTING_FRAMES = 140;
const LEAD_IN_FRAMES = 30;
/** The most by which its power may swing from hop to hop. */
const STEADY = 30;
const NO_SAMPLES = new Float32Array(0);

/** The settings in which the second stage has further prototypes. */
export const ELSEWHERE = ["far", "narrow"] as const;

/** Each list has the example as it was recorded, then its copies. */
export interface EmbeddedExample {
  /** Of the streaming encoder, and of the excerpt encoder. */
  foreground: Float32Array[];
  embeddings: Float32Array[];
  /** The excerpt encoder's embeddings of the copies in each of the settings `ELSEWHERE`. */
  elsewhere: Float32Array[][];
  /** Empty unless it is steady enough to run on as a background. */
  background: Float32Array[];
  /** The original's mean activity. */
  activity: number;
  /** Whether it was recorded over talk or music. */
  busy: boolean;
}

export interface EmbedOptions extends LearnOptions {
  encoders: Encoders;
}

export function seedOf({ id }: Example): number {
  return Number.parseInt(id.slice(0, 8), 16);
}

/** Copy 0, 2, 4... shows how the sound begins; the others move through the rest of it. */
function liveStretch(copy: MelExcerpt, index: number, copies: MelExcerpt[]): MelExcerpt {
  const spare = copy.power.length / BANDS - LIVE_FRAMES;
  const first = spare > 0 && index % 2 === 1 ? Math.floor((spare * index) / (copies.length - 1)) : 0;
  return { ...copy, power: copy.power.subarray(first * BANDS, (first + LIVE_FRAMES) * BANDS) };
}

/** Background embeddings of copies in which the sound has always been running. Empty unless it is long and steady. */
export async function embedRunning(power: Float32Array, seed: number, { stream }: Encoders): Promise<Float32Array[]> {
  if (power.length < LASTING_FRAMES * BANDS) return [];
  // Without its attack and its tail, which would make each round of the loop an onset.
  const edge = BANDS * Math.min(50, Math.round((0.15 * power.length) / BANDS));
  const middle = power.subarray(edge, -edge);
  const levels = rowsOf(middle, HOP_FRAMES * BANDS).map((hop) => mean(rowsOf(hop, BANDS).map(totalOf)));
  if (!(quantile(levels, 0.85) < STEADY * quantile(levels, 0.15))) return [];
  const copies = runningCopies(middle, seed);
  const outputs = await stream.encodeAll(copies);
  const embeddings = outputs.map((each) => backgroundOf(each.subarray(SETTLING_HOPS * OUTPUTS)));
  release(...copies, ...outputs);
  return embeddings;
}

/**
 * Removes part of the embedding of the noise before a take. Some of that noise passes the mask, and would otherwise
 * match the sound.
 */
async function withoutLeadIn(
  embeddings: Float32Array[],
  { power, source }: ClipExcerpt,
  { stream }: Encoders,
): Promise<Float32Array[]> {
  const leadIn = source.clip.subarray(0, (power.byteOffset - source.clip.byteOffset) / power.BYTES_PER_ELEMENT);
  if (embeddings.length === 0 || leadIn.length < LEAD_IN_FRAMES * BANDS) return embeddings;
  const [outputs] = await stream.encodeAll([looped(leadIn, RUNNING_HOPS * HOP_FRAMES)]);
  const noise = backgroundOf(outputs.subarray(SETTLING_HOPS * OUTPUTS));
  // Only in part, as the sound may be a louder one of the same kind.
  return embeddings.map((each) => normalise(addScaled(each, noise, -0.4 * Math.max(0, dot(each, noise)))));
}

async function embed(excerpt: ClipExcerpt, seed: number, encoders: Encoders): Promise<EmbeddedExample> {
  const { outputs, busy } = outputsOf(excerpt, encoders.stream);
  // If nothing stands out clearly, the example is taken to be one steady sound.
  const original = excerpt.steady ?? excerpt;
  const versions = [original, ...noisyCopies(original, seed).map(liveStretch)];
  const encoded = await encoders.excerpt.encodeAll(versions);
  const clean = mask(original);
  // Talk cannot be masked, so it stays in the copies as what was there before the sound.
  const copies = busy ? passingCopies(excerpt.source.clip, seed) : passingCopies(clean, seed, encoders.programmes);
  const scenes = copies.map(({ power }) => power);
  const passing = await encoders.stream.encodeAll(scenes);
  const elsewhere: Float32Array[][] = [];
  for (const setting of ELSEWHERE) {
    const found = copies.filter((copy) => copy.setting === setting).map(({ power }) => excerptIn(power, NO_SAMPLES));
    elsewhere.push((await encoders.excerpt.encodeAll(found)).map(({ embedding }) => embedding));
  }
  const sounding = passing.map((each, index) => each.subarray(copies[index].first * OUTPUTS));
  const embedded = {
    activity: foregroundOf(outputs).activity,
    foreground: [outputs, ...sounding].map((each) => foregroundOf(each).direction),
    embeddings: encoded.map(({ embedding }) => embedding),
    elsewhere,
    background: await withoutLeadIn(await embedRunning(clean, seed, encoders), excerpt, encoders),
    busy,
  };
  release(excerpt.samples, clean, outputs, ...scenes, ...passing, ...versions.map(({ power }) => power));
  return embedded;
}

export function embedExample(example: Example, { encoders, cache }: EmbedOptions): Promise<EmbeddedExample> {
  return cache.remember(`fused-example-${example.id}`, `${MODEL_VERSION} ${encoders.id}`, async () =>
    embed(excerptOf(await example.read()), seedOf(example), encoders),
  );
}
