// The network of Niwa et al., Table 1, and its training.
import * as v from "valibot";
import type { Epoch, NetworkSpec } from "../../engine/addon.ts";
import { release } from "../../engine/load.ts";
import { Network } from "../../engine/network.ts";
import { Random } from "../../engine/random.ts";
import { checked, numberWithin, wholeNumber } from "../../schema.ts";
import type { LearnOptions } from "../recogniser.ts";

/** A patch is 100 ms long, and one starts every 50 ms. */
export const PATCH_FRAMES = 10;
export const PATCH_STRIDE = 5;
const BATCH = 100;
/** Each RBM learns from this many patches of its filter's size, which are cut from `RBM_SOURCES` of the network's inputs. */
const RBM_PATCHES = 5000;
const RBM_SOURCES = 250;

const Schema = v.strictObject({
  input: v.optional(v.picklist(["gammatone", "stft"]), "gammatone"),
  rbmEpochs: v.optional(wholeNumber(0, 10000), 100),
  rbmRate: v.optional(numberWithin(0, 1), 0.0001),
  rate: v.optional(numberWithin(1e-7, 1), 0.001),
  epochs: v.optional(wholeNumber(1, 10000), 100),
  patience: v.optional(wholeNumber(1, 10000), 8),
  copies: v.optional(wholeNumber(0, 8), 2),
  strangers: v.optional(wholeNumber(0, 200), 48),
  seed: v.optional(wholeNumber(0, 2 ** 31), 0),
});

export type NetworkSettings = v.InferOutput<typeof Schema>;

export function networkSettings(given: object = {}): NetworkSettings {
  return checked(Schema, given, "the network's settings");
}

export function bandsOf(input: NetworkSettings["input"]): number {
  return input === "stft" ? 257 : 64;
}

export function paperNetwork(bands: number, classes: number): NetworkSpec {
  const convolution = { kind: "convolution", maps: 16, size: { frames: 2, bands: 5 } } as const;
  const pool = { kind: "maxPool", size: { frames: 2, bands: 2 }, rectify: true } as const;
  return {
    frames: PATCH_FRAMES,
    bands,
    maps: 1,
    layers: [convolution, pool, convolution, pool, convolution, { kind: "dense", maps: classes }],
  };
}

/** Log power, [frames × bands], all of one class. One that is `heldOut` serves only for early stopping. */
export interface LabelledSpectrogram {
  levels: Float32Array;
  label: number;
  heldOut: boolean;
}

export interface Trained {
  parameters: Float32Array;
  curves: Epoch[];
}

function samplePatches(spectrograms: LabelledSpectrogram[], size: number, random: Random): Float32Array[] {
  const width = size / PATCH_FRAMES;
  return Array.from({ length: RBM_SOURCES }, () => {
    const { levels } = random.pick(spectrograms);
    const at = width * random.below((levels.length - size) / width + 1);
    return levels.subarray(at, at + size);
  });
}

/**
 * With `pretrain`, CD-1 on each convolution in turn. Then Adam, keeping the epoch with the lowest validation loss.
 * The spectrograms' buffers are freed.
 */
export async function trainNetwork(
  spec: NetworkSpec,
  spectrograms: LabelledSpectrogram[],
  pretrain: boolean,
  settings: NetworkSettings,
  { threads, signal, onProgress }: Omit<LearnOptions, "cache">,
): Promise<Trained> {
  const training = spectrograms.filter(({ heldOut }) => !heldOut);
  const ordered = [...training, ...spectrograms.filter(({ heldOut }) => heldOut)];
  const heldOut = ordered.length - training.length;
  const network = new Network(spec, settings.seed);
  try {
    const patches = samplePatches(training, spec.frames * spec.bands, new Random(settings.seed));
    for (const [layer, { kind }] of spec.layers.entries()) {
      signal?.throwIfAborted();
      if (!pretrain || kind !== "convolution") continue;
      await network.pretrain(patches, {
        layer,
        patches: RBM_PATCHES,
        epochs: settings.rbmEpochs,
        batch: BATCH,
        rate: settings.rbmRate,
      });
    }
    const labels = Int32Array.from(ordered, ({ label }) => label);
    network.classifierStart(
      ordered.map(({ levels }) => levels),
      labels,
      { heldOut, stride: PATCH_STRIDE, batch: BATCH, threads },
    );
    release(...ordered.map(({ levels }) => levels));
    const curves: Epoch[] = [];
    let best = { epoch: 0, loss: Number.POSITIVE_INFINITY, parameters: network.parameters() };
    for (let epoch = 1; epoch <= settings.epochs && epoch <= best.epoch + settings.patience; epoch++) {
      signal?.throwIfAborted();
      const scores = await network.classifierEpoch(settings.rate);
      const loss = heldOut > 0 ? scores.validationLoss : scores.loss;
      if (loss < best.loss) best = { epoch, loss, parameters: network.parameters() };
      curves.push(scores);
      onProgress?.({ stage: "network", done: epoch, total: settings.epochs, error: loss });
    }
    return { parameters: best.parameters, curves };
  } finally {
    network.dispose();
  }
}
