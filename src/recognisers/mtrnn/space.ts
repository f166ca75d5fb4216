// The self-organised Cs space of Zhang et al., section 2.2.
import { argMax, concat, quantile, rowsOf, squaredDistance } from "../../engine/arrays.ts";
import { normalised, rangeOf, SEQUENCE_WIDTH, type SequenceRange } from "../../engine/mfcc.ts";
import { Mtrnn } from "../../engine/mtrnn.ts";
import type { ProgressOptions } from "../../engine/training.ts";
import type { MtrnnSettings } from "./settings.ts";

/** Adam's steps and rate in the search for a Cs. */
const GRADIENT_SEARCH = { epochs: 100, rate: 0.1 };
/** The most initial Cs values that one native call tries. */
const SIDE_BY_SIDE = 12;

export interface LearnedSpace {
  weights: Float32Array;
  range: SequenceRange;
  /** Each training sequence's initial Cs. */
  points: Float32Array[];
  error: number;
}

export async function learnSpace(
  features: Float32Array[],
  settings: MtrnnSettings,
  threads: number,
  progressOptions: ProgressOptions,
): Promise<LearnedSpace> {
  const range = rangeOf(features);
  const network = new Mtrnn(settings, settings.seed);
  const { epochs, optimiser, rate } = settings;
  const { slow, error } = await network.learn(
    features.map((sequence) => normalised(sequence, range)),
    { ...progressOptions, epochs, optimiser, rate, threads },
  );
  return { weights: network.weights, range, points: slow, error };
}

export class CsSpace {
  readonly #network: Mtrnn;
  readonly #learned: LearnedSpace;

  constructor(learned: LearnedSpace, settings: MtrnnSettings) {
    this.#network = new Mtrnn(settings, learned.weights);
    this.#learned = learned;
  }

  sequenceOf(features: Float32Array): Float32Array {
    return normalised(features, this.#learned.range);
  }

  /** Recognition: the Cs that predicts the sequence best. The error has many minima, so the search starts from the best taught Cs. */
  locate(sequence: Float32Array): Float32Array {
    return this.#network.recognise(sequence, this.#startFor(sequence)).slow;
  }

  /** The same by the paper's own method, BPTT on Cs. */
  async locateByGradient(sequences: Float32Array[]): Promise<Float32Array[]> {
    return (
      await this.#network.recogniseByGradient(sequences, {
        ...GRADIENT_SEARCH,
        slow: sequences.map((sequence) => this.#startFor(sequence)),
      })
    ).slow;
  }

  predict(sequence: Float32Array, point: Float32Array): Float32Array {
    return this.#network.predict(sequence, point, sequence.length / SEQUENCE_WIDTH);
  }

  /** The absolute closed-loop error of section 2.2.1, as a mean so that it does not grow with a sound's length. */
  predictionError(sequence: Float32Array, point: Float32Array): number {
    return (
      this.predict(sequence, point).reduce((sum, value, i) => sum + Math.abs(value - sequence[i]), 0) / sequence.length
    );
  }

  /**
   * How far a sequence lies from each prototype. "nearest" is the paper's Euclidean distance. "prediction" is how
   * badly the prototype predicts the sequence, which follows the space's curvature where a straight line does not.
   */
  distances(
    sequence: Float32Array,
    point: Float32Array,
    prototypes: Float32Array[],
    classifier: MtrnnSettings["classifier"],
  ): number[] {
    if (classifier === "nearest") return prototypes.map((prototype) => squaredDistance(point, prototype));
    return this.#errorsFrom(sequence, prototypes);
  }

  /**
   * The automatic threshold on `predictionError`. The training sequences' own errors are too low to go by, so each is
   * predicted from its siblings' points instead, much as a new take of the sound would be. `classes` index `points`.
   */
  threshold(sequences: Float32Array[], classes: number[][]): number {
    const { points } = this.#learned;
    const errors = classes.flatMap((members) =>
      members.map((index) => {
        const siblings = members.filter((other) => other !== index).slice(0, 8);
        const errorFrom = (other: number): number => this.predictionError(sequences[index], points[other]);
        return siblings.length > 0 ? Math.min(...siblings.map(errorFrom)) : 2 * errorFrom(index);
      }),
    );
    return quantile(errors, 0.5) + 1e-3;
  }

  #errorsFrom(sequence: Float32Array, points: Float32Array[]): number[] {
    return rowsOf(concat(points), SIDE_BY_SIDE * points[0].length).flatMap((starts) => [
      ...this.#network.errors(sequence, starts),
    ]);
  }

  #startFor(sequence: Float32Array): Float32Array {
    const { points } = this.#learned;
    return points[argMax(this.#errorsFrom(sequence, points).map((error) => -error))];
  }
}
