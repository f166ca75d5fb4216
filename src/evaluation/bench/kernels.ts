// The arithmetic by itself.

import { availableParallelism } from "node:os";
import type { Layer } from "../../engine/addon.ts";
import { mean, meanRow } from "../../engine/arrays.ts";
import { multiply } from "../../engine/matrix.ts";
import { Mtrnn, MtrnnLearner } from "../../engine/mtrnn.ts";
import { Network } from "../../engine/network.ts";
import { Random } from "../../engine/random.ts";
import { Rbm, RbmLearner } from "../../engine/rbm.ts";
import { BANDS, spectrogram } from "../../engine/spectrum.ts";
import { spinFma } from "../../engine/system.ts";
import { featuresOf } from "../../recognisers/features.ts";
import { mtrnnSettings } from "../../recognisers/mtrnn/settings.ts";
import { CsSpace, learnSpace } from "../../recognisers/mtrnn/space.ts";
import { renderTake } from "../../synth/sources.ts";
import { fastest } from "./timing.ts";

export interface KernelFigures {
  fmaPeakGflops: number;
  multiplyGflops: number;
  convolutionGflops: number;
  mtrnnEpochMs: number;
  /** Absent if the process may use only one core. */
  mtrnnEpochTwoThreadsMs?: number;
  cd1HundredBatchesMs: number;
  /** For one sequence, by each method, with the mean error E that it reaches. */
  csSearch: Record<"gaussNewton" | "gradient", { ms: number; error: number }>;
}

const RUNS = 15;
const random = new Random(0);

function uniform(length: number, low: number, high: number): Float32Array {
  return Float32Array.from({ length }, () => random.between(low, high));
}

/** Times an epoch, and disposes of the learner. */
function epochMs(learner: MtrnnLearner | RbmLearner): Promise<number> {
  return fastest(RUNS, () => learner.learn(10))
    .then((ms) => ms / 10)
    .finally(() => learner.dispose());
}

/** 80 sequences of 150 steps on 12 + 40 + 5 nodes, forward, backward and the update. */
function mtrnnEpoch(threads: number): Promise<number> {
  const sequences = Array.from({ length: 80 }, () => uniform(150 * 12, 0.2, 0.8));
  const settings = { optimiser: "adam", weightRate: 0.001, slowRate: 0.001, threads } as const;
  return epochMs(new MtrnnLearner(new Mtrnn(), sequences, new Float32Array(80 * 5), settings));
}

/** Batches of 100 on 160 Gaussian visible and 16 hidden units. */
function cd1HundredBatches(): Promise<number> {
  const rbm = new Rbm({ visible: 160, hidden: 16, units: "gaussian" });
  const data = uniform(100 * 100 * 160, -1.7, 1.7);
  return epochMs(new RbmLearner(rbm, data, { gibbsSteps: 1, rate: 1e-4, batch: 100, seed: 0 }));
}

/** Two 3 × 3 layers of the encoder's middle size. The first needs no gradient for its input, so there are five products. */
async function convolution(): Promise<number> {
  const [frames, bands, maps, patches] = [25, 16, 64, 32];
  const layer: Layer = {
    kind: "convolution",
    maps,
    size: { frames: 3, bands: 3 },
    padding: { frames: 1, bands: 1 },
    rectify: true,
  };
  const network = new Network(
    { frames, bands, maps, layers: [layer, layer, { kind: "summary" }, { kind: "dense", maps: 2 }] },
    0,
  );
  network.classifierStart([uniform((frames + patches - 1) * bands * maps, 0, 1)], Int32Array.of(0), {
    heldOut: 0,
    stride: 1,
    batch: patches,
    threads: 1,
  });
  const ms = await fastest(RUNS, () => network.classifierEpoch(0)).finally(() => network.dispose());
  return (5 * 2 * patches * frames * bands * 9 * maps * maps) / ms / 1e6;
}

/** New takes of ten procedural sounds, each searched for from the middle of the Cs space. */
async function csSearch(): Promise<KernelFigures["csSearch"]> {
  const settings = mtrnnSettings({ epochs: 500 });
  const featuresOfTake = (take: number): Float32Array[] =>
    Array.from({ length: 10 }, (_, source) =>
      featuresOf({ power: spectrogram(renderTake(source, take, 0.03)), background: new Float32Array(BANDS) }, settings),
    );
  const learned = await learnSpace([0, 1].flatMap(featuresOfTake), settings, 1, {});
  const [network, start] = [new Mtrnn(settings, learned.weights), meanRow(learned.points)];
  const sequences = featuresOfTake(2).map((features) => new CsSpace(learned, settings).sequenceOf(features));
  const measure = async (
    search: (sequence: Float32Array) => Promise<{ error: number }> | { error: number },
  ): Promise<{ ms: number; error: number }> => {
    const errors: number[] = [];
    const ms = await fastest(3, async () => {
      for (const sequence of sequences) errors.push((await search(sequence)).error);
    });
    return { ms: ms / sequences.length, error: mean(errors) };
  };
  return {
    gaussNewton: await measure((sequence) => network.recognise(sequence, start)),
    gradient: await measure((sequence) =>
      network.recogniseByGradient([sequence], { epochs: 100, rate: 0.1, slow: [start] }),
    ),
  };
}

export async function benchKernels(): Promise<KernelFigures> {
  const [a, b] = [uniform(240 * 256, -1, 1), uniform(256 * 256, -1, 1)];
  let operations = 0;
  const peakMs = await fastest(RUNS, () => {
    operations = spinFma(1_000_000);
  });
  return {
    fmaPeakGflops: operations / peakMs / 1e6,
    multiplyGflops: (2 * a.length * 256) / (await fastest(4 * RUNS, () => multiply(a, b, 256))) / 1e6,
    convolutionGflops: await convolution(),
    mtrnnEpochMs: await mtrnnEpoch(1),
    mtrnnEpochTwoThreadsMs: availableParallelism() > 1 ? await mtrnnEpoch(2) : undefined,
    cd1HundredBatchesMs: await cd1HundredBatches(),
    csSearch: await csSearch(),
  };
}
