// Calls every function of the addon with valid arguments, then with each in turn replaced by something hostile.
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { native } from "../../src/engine/load.ts";
import { Random } from "../../src/engine/random.ts";
import { PinnaError } from "../../src/index.ts";
import { DRY, randomConditions } from "../../src/learning/conditions.ts";
import { scratch, writeWav } from "../support/helpers.ts";

const test = suite("addon arguments");
const addon = native();
const floats = (length, value = 0.5) => new Float32Array(length).fill(value);

function detached() {
  const array = floats(64);
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return array;
}

const HOSTILE = [
  undefined,
  null,
  "x",
  "",
  true,
  -1,
  0,
  1,
  3,
  0.5,
  2 ** 31,
  2 ** 53,
  Number.NaN,
  {},
  [],
  [null],
  [floats(0)],
  new Uint8Array(7),
  new Float64Array(64),
  floats(0),
  floats(1),
  floats(64),
  detached(),
  addon.newSpectrum("mel"),
];

function* mutations(value) {
  yield* HOSTILE;
  if (value instanceof Float32Array) {
    for (const filler of [Number.NaN, Number.POSITIVE_INFINITY, -1e38, 1e38, 1e-42, 0])
      yield floats(value.length, filler);
  } else if (Array.isArray(value)) {
    for (const mutated of mutations(value[0])) yield [mutated, ...value.slice(1)];
  } else if (value?.constructor === Object) {
    for (const key of Object.keys(value))
      for (const mutated of mutations(value[key])) yield { ...value, [key]: mutated };
  }
}

function filledArray() {
  const array = addon.newArray([
    [0, 0, 0],
    [0.05, 0, 0],
  ]);
  const converter = addon.newConverter(16000, 2, array);
  addon.convert(converter, floats(4000));
  addon.dispose(converter);
  return array;
}

function validCalls(descriptor) {
  const heard = { power: floats(64 * 50), background: floats(64, 0.01) };
  const mtrnn = { io: 2, fast: 3, slow: 1, ioTau: 2, fastTau: 5, slowTau: 100, beta: 0.9 };
  const rbm = { visible: 2, hidden: 2, units: "gaussian" };
  const one = { frames: 1, bands: 1 };
  const layers = [
    {
      kind: "convolution",
      maps: 2,
      size: { frames: 3, bands: 3 },
      stride: { frames: 2, bands: 8 },
      padding: one,
      rectify: true,
    },
    { kind: "maxPool", size: { frames: 2, bands: 2 } },
    { kind: "summary" },
  ];
  const spec = { frames: 8, bands: 64, maps: 2, layers };
  const example = floats(8 * 128);
  const contrastive = {
    pairs: 2,
    headWidth: 4,
    headOutputs: 4,
    temperature: 0.2,
    kinship: 0,
    weightDecay: 0,
    threads: 1,
  };
  const network = () => addon.newNetwork(spec, 0);
  const training = (handle = network()) => addon.contrastiveStart(handle, contrastive) ?? handle;
  const excerptEncoder = () => addon.newExcerptEncoder(spec, addon.networkPack(network()));
  const causal = {
    frames: 16,
    bands: 64,
    maps: 3,
    layers: [
      {
        kind: "convolution",
        maps: 8,
        size: { frames: 8, bands: 64 },
        stride: { frames: 8, bands: 1 },
        causal: true,
        residual: false,
        dilation: 1,
      },
      { kind: "recurrence" },
    ],
  };
  const dense = (frames, inputs, maps) => ({
    frames,
    bands: 1,
    maps: inputs,
    layers: [{ kind: "convolution", maps, size: one }],
  });
  const packed = (of) => addon.networkPack(addon.newNetwork(of, 0));
  const readout = dense(2, 4, 4);
  const stream = { network: causal, weights: packed(causal), tapped: [1], readout, readoutWeights: packed(readout) };
  const distillation = () => addon.newDistillation(...calls.newDistillation());
  const embedding = { first: 0, size: 2, activity: 2, onset: 3 };
  const bank = { handle: addon.newNetwork(dense(6, 2, 3), 0) };
  const calls = {
    simd: () => [],
    memory: () => [],
    trimHeap: () => [],
    dispose: () => [network()],
    newFileDecoder: () => [descriptor],
    newStreamDecoder: () => [],
    streamPush: () => [addon.newStreamDecoder(), addon.encodeWav(floats(100))],
    streamFlush: () => [addon.newStreamDecoder()],
    streamState: () => [addon.newStreamDecoder()],
    streamKeptShare: () => [addon.newStreamDecoder()],
    converterKeptShare: () => [addon.newConverter(44100, 2)],
    streamClipped: () => [addon.newStreamDecoder()],
    newArray: () => [[[0, 0, 0], [], [0.05, 0, 0]]],
    arraySpectrum: () => [filledArray(), 0, 2000],
    arrayLocate: () => [filledArray(), 0, 2000, floats(128), floats(128)],
    newConverter: () => [44100, 2],
    convert: () => [addon.newConverter(44100, 2), floats(200)],
    encodeWav: () => [floats(10)],
    newSpectrum: () => ["mel"],
    spectrumProcess: () => [addon.newSpectrum("mel"), floats(1000)],
    mfcc: () => [heard.power],
    smoothSequence: () => [floats(100), 1, 12, 3],
    fluxPeaks: () => [heard, 5, floats(64), 3],
    strokeLengths: () => [heard, [{ frame: 1, level: 0, weights: floats(64) }], 8, 9],
    warpedDistance: () => [heard, heard],
    isolate: () => [heard.power],
    mask: () => [heard],
    levels: () => [heard.power, 1],
    maskedLevels: () => [heard],
    degrade: () => [heard.power, randomConditions(new Random(0), floats(640), 10)],
    renderNotes: () => [floats(91), 20000, 0],
    mixScene: () => [
      {
        hops: 2,
        tracks: [{ ...DRY, power: floats(640), at: 3, decibels: 0 }],
        response: floats(64),
        hiss: -50,
        compression: 0.5,
        seed: 0,
      },
    ],
    newStreamEncoder: () => [stream],
    encoderFork: () => [addon.newStreamEncoder(stream)],
    encodeClip: () => [addon.newStreamEncoder(stream), heard.power],
    encodeClips: () => [addon.newStreamEncoder(stream), [heard.power]],
    newListener: () => [addon.newStreamEncoder(stream), embedding],
    listenerScore: () => [
      addon.newListener(...calls.newListener()),
      [{ embedding, behind: false, kept: 0.9, neighbours: 1, whitening: floats(4), prototypes: floats(6), bank }],
    ],
    listenerPush: () => [
      addon.newListener(...calls.newListener()),
      floats(3000),
      new Int32Array(6),
      floats(6 * (4 + 64 + 1)),
      floats(48 * 64),
    ],
    poolForeground: () => [embedding, floats(8), 4],
    newDistillation: () => [causal, 0, { heads: [2, 2], weightDecay: 0, threads: 1 }],
    distillationStep: () => [distillation(), [floats(16 * 64), floats(8), floats(4)], 0.01, true],
    distillationSave: () => [distillation()],
    distillationResume: () => [distillation(), addon.distillationSave(distillation()), 1],
    distillationPack: () => [distillation()],
    newMtrnnLearner: () => [
      mtrnn,
      floats(36),
      [floats(8)],
      floats(1),
      { optimiser: "adam", weightRate: 0.1, slowRate: 0.1, threads: 1 },
    ],
    mtrnnLearn: () => [addon.newMtrnnLearner(...calls.newMtrnnLearner()), 1],
    mtrnnLearned: () => [addon.newMtrnnLearner(...calls.newMtrnnLearner())],
    mtrnnErrors: () => [mtrnn, floats(36), floats(8), floats(2)],
    mtrnnOutputs: () => [mtrnn, floats(36), floats(8), floats(1)],
    mtrnnRecognise: () => [mtrnn, floats(36), floats(8), floats(1), 3],
    newRbmLearner: () => [rbm, floats(8), floats(6), { gibbsSteps: 1, rate: 0.1, batch: 2, seed: 0 }],
    rbmLearn: () => [addon.newRbmLearner(...calls.newRbmLearner()), 1],
    rbmLearned: () => [addon.newRbmLearner(...calls.newRbmLearner())],
    rbmApply: () => [rbm, floats(8), floats(6), "freeEnergy"],
    newNetwork: () => [spec, 0],
    networkShapes: () => [network()],
    networkParameters: () => [network()],
    networkPack: () => [network()],
    networkForward: () => [network(), example],
    networkPretrain: () => [network(), [example], { layer: 0, patches: 10, epochs: 1, batch: 5, rate: 0.01 }],
    networkClassify: () => [network(), example, 5],
    classifierStart: () => [
      network(),
      [example, example],
      Int32Array.of(0, 1),
      { heldOut: 1, stride: 5, batch: 2, threads: 1 },
    ],
    classifierEpoch: (args = calls.classifierStart()) => [addon.classifierStart(...args) ?? args[0], 0.01],
    contrastiveStart: () => [network(), contrastive],
    contrastiveStep: () => [training(), Array(4).fill(example), Int32Array.of(0, 1), 0.01],
    contrastiveSave: () => [training()],
    contrastiveResume: () => [training(), addon.contrastiveSave(training()), 1],
    newExcerptEncoder: () => [spec, addon.networkPack(network())],
    excerptEncoderFork: () => [excerptEncoder()],
    describe: () => [excerptEncoder(), heard],
    describeAll: () => [excerptEncoder(), [heard]],
    meanOfLargest: () => [floats(6), 2],
    spinFma: () => [1],
    multiply: () => [floats(6), floats(6), 2],
    addScatter: () => [floats(4), floats(6), 2],
    whitening: () => [floats(4), 2],
  };
  return calls;
}

test("no argument crashes the process: each call works or throws a PinnaError", async () => {
  const descriptor = openSync(writeWav(join(scratch(), "a.wav"), floats(100)), "r");
  const calls = validCalls(descriptor);
  // These take a descriptor, set the budget or free an array, so the values here would touch the test process itself.
  const apart = ["setMemoryBudget", "release", "tryLock", "newFileDecoder", "fileRead", "fileSummary", "fileKeptShare"];
  assert.equal([...new Set([...Object.keys(calls), ...apart])].sort(), Object.keys(addon).sort());
  for (const name of apart)
    for (const value of [undefined, "x", -1, Number.NaN, {}])
      assert.throws(
        () => addon[name](value),
        (error) => error instanceof PinnaError,
      );

  const release = (values) =>
    values
      .filter((value) => !HOSTILE.includes(value))
      .map((value) =>
        Promise.resolve()
          .then(() => addon.dispose(value))
          .catch(() => {}),
      );
  for (const [name, make] of Object.entries(calls)) {
    const valid = make();
    await Promise.all(release([await addon[name](...valid), ...valid]));
    for (const [index, argument] of apart.includes(name) ? [] : valid.entries()) {
      for (const mutated of mutations(argument)) {
        if (name === "dispose" && mutated === HOSTILE.at(-1)) continue;
        const args = make();
        const result = await (async () => addon[name](...args.with(index, mutated)))().catch((error) => {
          assert.ok(
            error instanceof PinnaError && error.code !== "internal",
            `${name}, argument ${index}: ${error.stack}`,
          );
        });
        await Promise.all(release([result, ...args]));
      }
    }
  }
  closeSync(descriptor);
});

test("a getter that takes away an array's memory mid-call is an error, not a crash", () => {
  const power = floats(64 * 5000);
  const heard = {
    power,
    get background() {
      structuredClone(power.buffer, { transfer: [power.buffer] });
      return floats(64);
    },
  };
  assert.throws(
    () => addon.mask(heard),
    (error) => error.code === "invalid-argument",
  );
});

test.run();
