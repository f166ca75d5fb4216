import { PinnaError } from "../errors.ts";
import type { RbmLearning, RbmShape } from "./addon.ts";
import { native } from "./load.ts";
import { NativeObject } from "./native-object.ts";
import { Random } from "./random.ts";
import { type ProgressOptions, trainInSlices } from "./training.ts";

const MOST_WEIGHTS = 2 ** 24;

/** The defaults are those of Niwa et al.: CD-1, a rate of 0.0001 and batches of 100. */
export interface RbmTraining extends Partial<RbmLearning>, ProgressOptions {
  epochs: number;
}

/** One run of CD-k, off the JavaScript thread, on copies of the parameters and the data. */
export class RbmLearner extends NativeObject<"rbm"> {
  constructor({ shape, parameters }: Rbm, data: Float32Array, settings: RbmLearning) {
    super(native().newRbmLearner(shape, parameters, data, settings));
  }

  /** Returns the last epoch's mean squared reconstruction error. */
  learn(epochs: number): Promise<number> {
    return native().rbmLearn(this.handle, epochs);
  }

  parameters(): Float32Array {
    return native().rbmLearned(this.handle);
  }
}

/** A restricted Boltzmann machine with binary hidden units. Data is [rows × visible]. */
export class Rbm {
  readonly shape: RbmShape;
  /** W [visible × hidden], then the visible biases, then the hidden biases. */
  parameters: Float32Array;

  /** `start` is a seed for small random weights, or the parameters themselves. */
  constructor(shape: RbmShape, start: number | Float32Array = 0) {
    const { visible, hidden } = shape;
    if (
      !([visible, hidden].every((units) => Number.isInteger(units) && units > 0) && visible * hidden <= MOST_WEIGHTS)
    ) {
      throw new PinnaError(
        "invalid-argument",
        `visible and hidden must be whole numbers whose product is at most ${MOST_WEIGHTS}`,
      );
    }
    this.shape = shape;
    if (typeof start === "number") {
      const random = new Random(start);
      this.parameters = new Float32Array(visible * hidden + visible + hidden);
      for (let i = 0; i < visible * hidden; i++) this.parameters[i] = random.between(-0.02, 0.02);
    } else {
      this.parameters = start;
    }
  }

  /** CD-k over the rows in order. Returns the last epoch's mean squared reconstruction error. */
  async learn(data: Float32Array, training: RbmTraining): Promise<number> {
    const { gibbsSteps = 1, rate = 1e-4, batch = 100, seed = 0 } = training;
    const learner = new RbmLearner(this, data, { gibbsSteps, rate, batch, seed });
    try {
      const error = await trainInSlices("RBM", training.epochs, (epochs) => learner.learn(epochs), training);
      this.parameters = learner.parameters();
      return error;
    } finally {
      learner.dispose();
    }
  }

  /** p(h = 1 | v), [rows × hidden]. */
  hidden(data: Float32Array): Float32Array {
    return native().rbmApply(this.shape, this.parameters, data, "hidden");
  }

  /** The visible means given the hidden means. */
  reconstruct(data: Float32Array): Float32Array {
    return native().rbmApply(this.shape, this.parameters, data, "reconstruction");
  }

  /** One value a row; the lower, the likelier. */
  freeEnergy(data: Float32Array): Float32Array {
    return native().rbmApply(this.shape, this.parameters, data, "freeEnergy");
  }
}
