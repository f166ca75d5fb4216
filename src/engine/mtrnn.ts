import { PinnaError } from "../errors.ts";
import { checked, wholeNumber } from "../schema.ts";
import type { MtrnnLearning, MtrnnShape } from "./addon.ts";
import { concat, rowsOf } from "./arrays.ts";
import { native } from "./load.ts";
import { NativeObject } from "./native-object.ts";
import { Random } from "./random.ts";
import { type ProgressOptions, trainInSlices } from "./training.ts";

/** Table 2 of Zhang et al. The paper does not give β. */
export const PAPER_SHAPE: MtrnnShape = { io: 12, fast: 40, slow: 5, ioTau: 2, fastTau: 5, slowTau: 10000, beta: 0.9 };

const MOST_NODES = 1792;
const DEFAULT_RATES = { adam: 0.01, descent: 0.004 };

export interface MtrnnTraining extends ProgressOptions {
  epochs: number;
  /** "descent" is the paper's plain gradient descent. The default is Adam. */
  optimiser?: MtrnnLearning["optimiser"];
  rate?: number;
  threads?: number;
  /** Each sequence's initial Cs to start from; zero by default. */
  slow?: Float32Array[];
}

export interface MtrnnFit {
  /** Each sequence's initial Cs. */
  slow: Float32Array[];
  /** E of equation 5, summed over the sequences. */
  error: number;
}

/** One run of BPTT, off the JavaScript thread, on copies of the weights, the sequences and their initial Cs. */
export class MtrnnLearner extends NativeObject<"mtrnn"> {
  constructor({ shape, weights }: Mtrnn, sequences: Float32Array[], slow: Float32Array, settings: MtrnnLearning) {
    super(native().newMtrnnLearner(shape, weights, sequences, slow, settings));
  }

  /** Returns the error before the last epoch's update. */
  learn(epochs: number): Promise<number> {
    return native().mtrnnLearn(this.handle, epochs);
  }

  learned(): { weights: Float32Array; slow: Float32Array } {
    return native().mtrnnLearned(this.handle);
  }
}

/** The outputs of the IO, Cf and Cs nodes over time, each [steps × its nodes], between 0 and 1. */
export type MtrnnStates = Record<"io" | "fast" | "slow", Float32Array>;

/** A multiple timescale recurrent network. A sequence is [steps × io], with values between 0 and 1. */
export class Mtrnn {
  readonly shape: MtrnnShape;
  /** w_ij as [nodes × nodes], with the nodes ordered IO, Cf, Cs. */
  weights: Float32Array;

  /** `start` is a seed for random weights, or the weights themselves. */
  constructor(shape: Partial<MtrnnShape> = {}, start: number | Float32Array = 0) {
    this.shape = { ...PAPER_SHAPE, ...shape };
    const nodes = this.shape.io + this.shape.fast + this.shape.slow;
    if (!(Number.isInteger(nodes) && nodes > 0 && nodes <= MOST_NODES)) {
      throw new PinnaError(
        "invalid-argument",
        `io, fast and slow must be whole numbers that add up to at most ${MOST_NODES}`,
      );
    }
    if (typeof start === "number") {
      const random = new Random(start);
      this.weights = Float32Array.from({ length: nodes * nodes }, () => random.between(-2, 2) / Math.sqrt(nodes));
    } else {
      this.weights = start;
    }
  }

  /** Learns the weights and each sequence's initial Cs by BPTT. The weights change only if it succeeds. */
  async learn(sequences: Float32Array[], training: MtrnnTraining): Promise<MtrnnFit> {
    const { weights, ...fit } = await this.#descend(sequences, training, true);
    this.weights = weights;
    return fit;
  }

  /** The paper's recognition: BPTT on the initial Cs alone. */
  async recogniseByGradient(sequences: Float32Array[], training: MtrnnTraining): Promise<MtrnnFit> {
    const { slow, error } = await this.#descend(sequences, training, false);
    return { slow, error };
  }

  /** The same search by Gauss-Newton steps, which needs far fewer passes. */
  recognise(
    sequence: Float32Array,
    start: Float32Array = new Float32Array(this.shape.slow),
    iterations = 12,
  ): { slow: Float32Array; error: number } {
    return native().mtrnnRecognise(this.shape, this.weights, sequence, start, iterations);
  }

  /** Closed-loop prediction of `steps` steps, the first of which is `first`. */
  predict(first: Float32Array, slow: Float32Array, steps: number): Float32Array {
    checked(wholeNumber(1, 1e6), steps, "steps");
    if (!(first?.length >= this.shape.io))
      throw new PinnaError("invalid-argument", `the first step needs ${this.shape.io} values`);
    const sequence = new Float32Array(steps * this.shape.io);
    sequence.set(first.subarray(0, this.shape.io));
    return this.#unroll({ ...this.shape, beta: 1 }, sequence, slow).io;
  }

  /** The nodes' outputs at each step while the network follows a sequence from the initial Cs `slow`, as in training. */
  states(sequence: Float32Array, slow: Float32Array): MtrnnStates {
    return this.#unroll(this.shape, sequence, slow);
  }

  /** The sequence's error E from each of up to 12 initial Cs, given as [starts × slow]. */
  errors(sequence: Float32Array, starts: Float32Array): Float32Array {
    return native().mtrnnErrors(this.shape, this.weights, sequence, starts);
  }

  #unroll(shape: MtrnnShape, sequence: Float32Array, start: Float32Array): MtrnnStates {
    const { io, fast, slow } = shape;
    const [outputs, nodes] = [native().mtrnnOutputs(shape, this.weights, sequence, start), io + fast + slow];
    const columns = (first: number, count: number): Float32Array => {
      const part = new Float32Array((outputs.length / nodes) * count);
      for (let at = 0, from = first; at < part.length; at += count, from += nodes)
        for (let node = 0; node < count; node++) part[at + node] = outputs[from + node];
      return part;
    };
    return { io: columns(0, io), fast: columns(io, fast), slow: columns(io + fast, slow) };
  }

  async #descend(
    sequences: Float32Array[],
    training: MtrnnTraining,
    learning: boolean,
  ): Promise<MtrnnFit & { weights: Float32Array }> {
    const { optimiser = "adam", rate = DEFAULT_RATES[optimiser], threads = 1 } = training;
    const start = training.slow ? concat(training.slow) : new Float32Array(sequences.length * this.shape.slow);
    const settings = { optimiser, weightRate: learning ? rate : 0, slowRate: rate, threads };
    const learner = new MtrnnLearner(this, sequences, start, settings);
    try {
      const error = await trainInSlices("MTRNN", training.epochs, (epochs) => learner.learn(epochs), training);
      const { weights, slow } = learner.learned();
      return { weights, slow: rowsOf(slow, this.shape.slow), error };
    } finally {
      learner.dispose();
    }
  }
}
