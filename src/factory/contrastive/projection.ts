// Fits the discriminant projection from the excerpt encoder's description to its embedding, on procedural sounds.
import { difference, meanRow } from "../../engine/arrays.ts";
import { ExcerptNetwork } from "../../engine/encoders.ts";
import { degrade } from "../../engine/features.ts";
import { Random } from "../../engine/random.ts";
import { spectrogram } from "../../engine/spectrum.ts";
import type { ProgressOptions } from "../../engine/training.ts";
import { packDense } from "../../learning/bank.ts";
import { noisePower, randomConditions } from "../../learning/conditions.ts";
import { EMBEDDING_SIZE, type ExcerptParts, excerptNetwork } from "../../learning/excerpt-encoder.ts";
import { renderTake } from "../../synth/sources.ts";
import { discriminantAxes } from "../axes.ts";

/** Numbered past any source that the encoder was trained on. */
const FIRST_SOURCE = 900_000_000;
const SPREAD = 0.15;
const NOISES = 48;
const AXES = { outputs: EMBEDDING_SIZE, shrinkage: 0.35, levelling: 0.1 };
/** The code's maxima over time are noisier than its means. */
const MAXIMA_WEIGHT = 0.5;

/** Descriptions of two takes of each source: 2i is heard in quiet and 2i + 1 in noise. */
async function describePairs(
  width: number,
  network: Uint8Array,
  sources: number,
  { signal, onProgress }: ProgressOptions,
): Promise<Float32Array[]> {
  const noises = Array.from({ length: NOISES }, (_, index) => noisePower(index, 3));
  const encoder = new ExcerptNetwork(excerptNetwork(width), network);
  const rows: Float32Array[] = [];
  try {
    for (let source = 0; source < sources; source++) {
      signal?.throwIfAborted();
      const random = new Random(source, 8);
      const takes = [50, random.between(0, 25)].map((snr, take) =>
        degrade(
          spectrogram(renderTake(FIRST_SOURCE + source, take, SPREAD)),
          randomConditions(random, random.pick(noises), snr),
        ),
      );
      rows.push(...(await encoder.describeAll(takes)).map(({ values }) => values));
      onProgress?.({ stage: "projection", done: source + 1, total: sources });
    }
  } finally {
    encoder.dispose();
  }
  return rows;
}

export async function fitProjection(
  width: number,
  network: Uint8Array,
  sources: number,
  progressOptions: ProgressOptions,
): Promise<ExcerptParts> {
  const descriptions = await describePairs(width, network, sources, progressOptions);
  const centre = meanRow(descriptions);
  const centred = descriptions.map((row) => difference(row, centre));
  const deviations = meanRow(centred.map((row) => row.map((value) => value * value))).map(Math.sqrt);
  // A code value that hardly ever fires must not be blown up.
  const codeSize = 512 * width;
  const floor = (0.2 * deviations.subarray(0, codeSize).reduce((sum, deviation) => sum + deviation)) / codeSize;
  const scale = deviations.map((deviation, i) =>
    i >= codeSize ? 1 / (deviation + 1e-6) : (i < codeSize / 2 ? 1 : MAXIMA_WEIGHT) / (deviation + floor),
  );
  const standard = centred.map((row) => row.map((value, i) => value * scale[i]));
  return {
    network: excerptNetwork(width),
    weights: network,
    centre,
    scale,
    projection: packDense(discriminantAxes(standard, AXES), EMBEDDING_SIZE),
  };
}
