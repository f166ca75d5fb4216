// Convolutional networks and their trainers. A method that returns a promise works off the JavaScript thread.
import type {
  ClassifierSettings,
  ContrastiveSettings,
  DistillationSettings,
  Epoch,
  NetworkSpec,
  PretrainSettings,
  Shape,
} from "./addon.ts";
import { native } from "./load.ts";
import { NativeObject } from "./native-object.ts";

export class Network extends NativeObject<"network"> {
  /** `start` is a seed for random weights, or the parameters, or packed weights, which can only run forward. */
  constructor(spec: NetworkSpec, start: number | Float32Array | Uint8Array) {
    super(native().newNetwork(spec, start));
  }

  /** Each layer's output, and the inputs of each of its filters. */
  shapes(): (Shape & { taps: number })[] {
    return native().networkShapes(this.handle);
  }

  parameters(): Float32Array {
    return native().networkParameters(this.handle);
  }

  /** The weights at a byte each; see native/convnet/packing.h. */
  pack(): Buffer {
    return native().networkPack(this.handle);
  }

  forward(example: Float32Array): Float32Array {
    return native().networkForward(this.handle, example);
  }

  /** The class probabilities of a patch every `stride` frames, [patches × classes]. */
  classify(spectrogram: Float32Array, stride: number): Float32Array {
    return native().networkClassify(this.handle, spectrogram, stride);
  }

  /** Trains one layer as an RBM on patches of the examples. Returns its reconstruction error. */
  pretrain(examples: Float32Array[], settings: PretrainSettings): Promise<number> {
    return native().networkPretrain(this.handle, examples, settings);
  }

  classifierStart(spectrograms: Float32Array[], labels: Int32Array, settings: ClassifierSettings): void {
    native().classifierStart(this.handle, spectrograms, labels, settings);
  }

  classifierEpoch(rate: number): Promise<Epoch> {
    return native().classifierEpoch(this.handle, rate);
  }

  contrastiveStart(settings: ContrastiveSettings): void {
    native().contrastiveStart(this.handle, settings);
  }

  /** Returns the batch's loss. */
  contrastiveStep(batch: Float32Array[], families: Int32Array, rate: number): Promise<number> {
    return native().contrastiveStep(this.handle, batch, families, rate);
  }

  contrastiveSave(): Float32Array {
    return native().contrastiveSave(this.handle);
  }

  contrastiveResume(state: Float32Array, steps: number): void {
    native().contrastiveResume(this.handle, state, steps);
  }
}

/** Trains a streaming network to give a teacher's targets. See native/encoder/distillation.h. */
export class Distillation extends NativeObject<"distillation"> {
  constructor(spec: NetworkSpec, seed: number, settings: DistillationSettings) {
    super(native().newDistillation(spec, seed, settings));
  }

  /** `batch` holds three arrays for each scene: its power, targets and weights. Gives each head's mean loss. */
  step(batch: Float32Array[], rate: number, rounded: boolean): Promise<Float32Array> {
    return native().distillationStep(this.handle, batch, rate, rounded);
  }

  save(): Float32Array {
    return native().distillationSave(this.handle);
  }

  resume(state: Float32Array, steps: number): void {
    native().distillationResume(this.handle, state, steps);
  }

  pack(): Buffer {
    return native().distillationPack(this.handle);
  }
}
