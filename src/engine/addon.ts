// The addon's functions, as binding/ exports them. Matrices are flat and row-major. A function that returns a
// promise works off the JavaScript thread on copies of its arguments, and its handle is busy until it settles.

/** A native object. Pass it to `dispose` when done. */
export type Handle<Kind extends string = string> = { readonly native: Kind };

export type Filterbank = "mel" | "gammatone" | "bins" | "hannBins";

/** Mel power [frames × 64], and the steady background [64] that it was heard over. */
export interface MelExcerpt {
  power: Float32Array;
  background: Float32Array;
}

/** See native/audio/flux.h. */
export interface FluxPeak {
  frame: number;
  /** In dB: the power of the bands that rise, how far those rise, and how far all of the weighed bands rise together. */
  level: number;
  depth: number;
  attack: number;
  /** [64] each: the amplitude that each band gains, scaled to length 1, and weights that pick out those bands. */
  spectrum: Float32Array;
  weights: Float32Array;
}

/** See native/audio/acoustics.h. */
export interface Acoustics {
  tilt: number;
  ripple: number;
  lowCut: number;
  highCut: number;
  reverbSeconds: number;
  wet: number;
}

/** See native/audio/scene.h. */
export interface Track extends Acoustics {
  power: Float32Array;
  at: number;
  decibels: number;
}

export interface SceneSpec {
  hops: number;
  tracks: Track[];
  response: Float32Array;
  hiss: number;
  compression: number;
  seed: number;
}

/** Mel power [frames × 64], and each track's audible cells and power in each hop, [tracks × hops]. */
export interface Scene {
  power: Float32Array;
  audible: Float32Array;
  loudness: Float32Array;
}

/** See native/encoder/distillation.h. */
export interface DistillationSettings {
  /** How many outputs each head has. The last head's are logits. */
  heads: number[];
  weightDecay: number;
  threads: number;
}

/** See native/audio/degrade.h. `noise` is mel power. */
export interface Conditions extends Acoustics {
  snr: number;
  depth: number;
  slack: number;
  noise: Float32Array;
  seed: number;
}

/**
 * Indices into a hop's outputs: the embedding's values, the activity logit that weighs the hop in a running average,
 * and the onset logit that resets that average.
 */
export interface Embedding {
  first: number;
  size: number;
  activity: number;
  onset: number;
}

/** An embedding averaged over hops. */
export interface Pooled {
  /** The weighted mean embedding, scaled to length 1. */
  direction: Float32Array;
  /** The mean log odds that a sound was in the foreground. */
  activity: number;
}

/** See native/encoder/scorer.h. */
export interface HeadSpec {
  embedding: Embedding;
  whitening: Float32Array;
  prototypes: Float32Array;
  bank: { handle: Handle<"network"> };
  neighbours: number;
  /** The share of its pool that lasts from one hop to the next. */
  kept: number;
  /** True for the background head, which pools the hops without activity. */
  behind: boolean;
}

/** A file as it is stored. `frames` and `rms`, of the first channel, cover what has been read. */
export interface FileSummary {
  rate: number;
  channels: number;
  frames: number;
  rms: number;
  cutShort: boolean;
}

export interface MtrnnShape {
  /** Numbers of IO, Cf and Cs nodes. */
  io: number;
  fast: number;
  slow: number;
  /** Their time scales, in steps. */
  ioTau: number;
  fastTau: number;
  slowTau: number;
  /** The share of an IO node's next input that is its own output. */
  beta: number;
}

export interface MtrnnLearning {
  optimiser: "adam" | "descent";
  weightRate: number;
  slowRate: number;
  threads: number;
}

export interface RbmShape {
  visible: number;
  hidden: number;
  /** Of the visible layer. Gaussian units have σ = 1, so standardise their data. */
  units: "bernoulli" | "gaussian";
}

export interface RbmLearning {
  gibbsSteps: number;
  rate: number;
  batch: number;
  seed: number;
}

export interface Extent {
  frames: number;
  bands: number;
}

/** See LayerSpec in native/convnet/network.h. */
interface Causality {
  causal?: boolean;
  residual?: boolean;
  dilation?: number;
}

export type Layer = { rectify?: boolean } & (
  | ({ kind: "convolution"; maps: number; size: Extent; stride?: Extent; padding?: Extent } & Causality)
  | { kind: "dense"; maps: number }
  | { kind: "maxPool"; size: Extent }
  | { kind: "summary" | "recurrence" }
);

export interface Shape extends Extent {
  maps: number;
}

/** The longest input's shape, and the layers. */
export interface NetworkSpec extends Shape {
  layers: Layer[];
}

/** See native/encoder/stream.h. Weights are packed. */
export interface StreamNetworks {
  network: NetworkSpec;
  weights: Uint8Array;
  tapped: number[];
  readout: NetworkSpec;
  readoutWeights: Uint8Array;
}

export interface PretrainSettings {
  layer: number;
  patches: number;
  epochs: number;
  batch: number;
  rate: number;
}

/** See native/convnet/contrastive.h. */
export interface ContrastiveSettings {
  pairs: number;
  headWidth: number;
  headOutputs: number;
  temperature: number;
  kinship: number;
  weightDecay: number;
  threads: number;
}

/** The excerpt encoder's feature vector, and how far the sound stands above its background, in nepers. */
export interface Description {
  values: Float32Array;
  clarity: number;
}

export interface ClassifierSettings {
  /** This many of the last spectrograms are for validation. */
  heldOut: number;
  stride: number;
  batch: number;
  threads: number;
}

/** A sound's frames from `first` up to `end`, its background [BANDS], and how far it stands out of that. */
export interface Isolated {
  first: number;
  end: number;
  background: Float32Array;
  salience: number;
}

/** "partway" means that the header promises more samples. */
export type StreamState = "header" | "samples" | "partway" | "unsuitable";

/** Mean cross-entropy and the share of patches right, with every class counting alike. */
export interface Epoch {
  loss: number;
  accuracy: number;
  validationLoss: number;
  validationAccuracy: number;
}

/** In bytes. */
export interface MemoryUse {
  budget: number;
  used: number;
  peak: number;
}

type Floats = Float32Array;

export interface Addon {
  simd(): string;
  memory(): MemoryUse;
  setMemoryBudget(bytes: number): void;
  dispose(handle: Handle): void;
  release(array: Floats): void;
  /** Gives the system back what malloc holds free, now and from now on. */
  trimHeap(): void;
  /** An exclusive flock, which the kernel drops when the descriptor closes or the process dies. */
  tryLock(descriptor: number): boolean;

  /** A decoder or converter with an `array` hears only its microphones, and fills it. */
  newFileDecoder(descriptor: number, array?: Handle<"array">): Handle<"file">;
  /** Empty at the end. */
  fileRead(decoder: Handle<"file">): Floats;
  fileSummary(decoder: Handle<"file">): FileSummary;
  newStreamDecoder(array?: Handle<"array">): Handle<"stream">;
  streamPush(decoder: Handle<"stream">, bytes: Uint8Array): Floats;
  streamFlush(decoder: Handle<"stream">): Floats;
  streamState(decoder: Handle<"stream">): StreamState;
  streamClipped(decoder: Handle<"stream">): boolean;
  newConverter(rate: number, channels: number, array?: Handle<"array">): Handle<"converter">;
  /** Without samples, flushes. */
  convert(converter: Handle<"converter">, interleaved?: Floats): Floats;
  /** The share of the power that lies below 8 kHz, where the input so far is loudest. */
  fileKeptShare(decoder: Handle<"file">): number;
  streamKeptShare(decoder: Handle<"stream">): number;
  converterKeptShare(converter: Handle<"converter">): number;
  encodeWav(samples: Floats): Buffer;

  /** Each channel's [x, y, z] in metres, or [] if it is no microphone. See native/direction/array.h. */
  newArray(positions: number[][]): Handle<"array">;
  arraySpectrum(array: Handle<"array">, from: number, end: number): Floats;
  arrayLocate(
    array: Handle<"array">,
    from: number,
    end: number,
    background: Floats,
    expected?: Floats,
  ): number | undefined;

  newSpectrum(filterbank: Filterbank): Handle<"spectrum">;
  spectrumProcess(spectrum: Handle<"spectrum">, samples: Floats): Floats;
  /** [frames × 20] */
  mfcc(power: Floats): Floats;
  smoothSequence(coefficients: Floats, first: number, width: number, span: number): Floats;
  fluxPeaks(excerpt: MelExcerpt, window: number, bands: Floats, leastDepth: number): FluxPeak[];
  strokeLengths(excerpt: MelExcerpt, peaks: FluxPeak[], fall: number, longestDip: number): Floats;
  warpedDistance(one: MelExcerpt, other: MelExcerpt): number;
  isolate(power: Floats): Isolated;
  mask(excerpt: MelExcerpt): Floats;
  /** 1 at `peak`, 0 at 60 dB below it and under. */
  levels(power: Floats, peak: number): Floats;
  maskedLevels(excerpt: MelExcerpt): Floats;
  degrade(power: Floats, conditions: Conditions): MelExcerpt;
  mixScene(scene: SceneSpec): Scene;
  renderNotes(notes: Floats, length: number, seed: number): Floats;

  newListener(encoder: Handle<"encoder">, foreground: Embedding): Handle<"listener">;
  /** Replaces the heads, and returns the width of a hop's row. */
  listenerScore(listener: Handle<"listener">, heads: HeadSpec[]): number;
  /** The input is samples if there is room for their `power`, and else mel power. Returns the number of frames. */
  listenerPush(listener: Handle<"listener">, input: Floats, taught: Int32Array, rows: Floats, power?: Floats): number;
  poolForeground(foreground: Embedding, outputs: Floats, width: number): Pooled;

  newMtrnnLearner(
    shape: MtrnnShape,
    weights: Floats,
    sequences: Floats[],
    slow: Floats,
    settings: MtrnnLearning,
  ): Handle<"mtrnn">;
  mtrnnLearn(learner: Handle<"mtrnn">, epochs: number): Promise<number>;
  mtrnnLearned(learner: Handle<"mtrnn">): { weights: Floats; slow: Floats };
  /** The error from each of up to 12 initial Cs. */
  mtrnnErrors(shape: MtrnnShape, weights: Floats, sequence: Floats, starts: Floats): Floats;
  /** Every node's output, [steps × nodes]. */
  mtrnnOutputs(shape: MtrnnShape, weights: Floats, sequence: Floats, slow: Floats): Floats;
  mtrnnRecognise(
    shape: MtrnnShape,
    weights: Floats,
    sequence: Floats,
    start: Floats,
    iterations: number,
  ): { slow: Floats; error: number };

  newRbmLearner(shape: RbmShape, parameters: Floats, data: Floats, settings: RbmLearning): Handle<"rbm">;
  rbmLearn(learner: Handle<"rbm">, epochs: number): Promise<number>;
  rbmLearned(learner: Handle<"rbm">): Floats;
  rbmApply(
    shape: RbmShape,
    parameters: Floats,
    data: Floats,
    result: "hidden" | "reconstruction" | "freeEnergy",
  ): Floats;

  /** `start` is a seed for random weights, or the parameters, or the packed weights. */
  newNetwork(spec: NetworkSpec, start: number | Floats | Uint8Array): Handle<"network">;
  /** Each layer's output, and the inputs of each of its filters. */
  networkShapes(network: Handle<"network">): (Shape & { taps: number })[];
  networkParameters(network: Handle<"network">): Floats;
  /** The weights at a byte each; see native/convnet/packing.h. */
  networkPack(network: Handle<"network">): Buffer;
  networkForward(network: Handle<"network">, example: Floats): Floats;
  /** The class probabilities of a patch every `stride` frames, [patches × classes]. */
  networkClassify(network: Handle<"network">, spectrogram: Floats, stride: number): Floats;
  /** The last `heldOut` spectrograms are for validation. */
  classifierStart(
    network: Handle<"network">,
    spectrograms: Floats[],
    labels: Int32Array,
    settings: ClassifierSettings,
  ): void;
  classifierEpoch(network: Handle<"network">, rate: number): Promise<Epoch>;
  networkPretrain(network: Handle<"network">, examples: Floats[], settings: PretrainSettings): Promise<number>;
  contrastiveStart(network: Handle<"network">, settings: ContrastiveSettings): void;
  contrastiveStep(network: Handle<"network">, batch: Floats[], families: Int32Array, rate: number): Promise<number>;
  contrastiveSave(network: Handle<"network">): Floats;
  contrastiveResume(network: Handle<"network">, state: Floats, steps: number): void;

  newExcerptEncoder(encoder: NetworkSpec, packed: Uint8Array): Handle<"excerpt">;
  /** Another encoder with the same weights, to work beside this one. */
  excerptEncoderFork(encoder: Handle<"excerpt">): Handle<"excerpt">;
  describe(encoder: Handle<"excerpt">, excerpt: MelExcerpt): Description;
  describeAll(encoder: Handle<"excerpt">, sounds: MelExcerpt[]): Promise<Description[]>;

  newStreamEncoder(networks: StreamNetworks): Handle<"encoder">;
  /** Another stream through the same weights. */
  encoderFork(encoder: Handle<"encoder">): Handle<"encoder">;
  /** The outputs [hops × outputs] of a stream that holds only this mel power. */
  encodeClip(encoder: Handle<"encoder">, power: Floats): Floats;
  /** The same for each clip. */
  encodeClips(encoder: Handle<"encoder">, clips: Floats[]): Promise<Floats[]>;

  newDistillation(network: NetworkSpec, seed: number, settings: DistillationSettings): Handle<"distillation">;
  /** `batch` holds three arrays for each scene: its power, targets and weights. Gives each head's mean loss. */
  distillationStep(trainer: Handle<"distillation">, batch: Floats[], rate: number, rounded: boolean): Promise<Floats>;
  distillationSave(trainer: Handle<"distillation">): Floats;
  distillationResume(trainer: Handle<"distillation">, state: Floats, steps: number): void;
  distillationPack(trainer: Handle<"distillation">): Buffer;

  meanOfLargest(values: Floats, count: number): number;
  /** Runs multiply-adds in registers, to measure the core's peak rate, and returns the number of operations. */
  spinFma(rounds: number): number;
  /** a [rows × depth] times b [depth × columns] */
  multiply(a: Floats, b: Floats, columns: number): Floats;
  /** sum [width × width] += rowsᵀ rows */
  addScatter(sum: Floats, rows: Floats, width: number): void;
  /** The [width × width] matrix that, multiplied from the right, makes rows of this covariance white. */
  whitening(covariance: Floats, width: number): Floats;
}
