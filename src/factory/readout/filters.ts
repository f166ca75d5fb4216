// The readout as a list of filters on the tapped layers' values.
import type { NetworkSpec, StreamNetworks } from "../../engine/addon.ts";
import { concat, transposed } from "../../engine/arrays.ts";
import { packDense } from "../../learning/bank.ts";
import * as student from "../distillation/student.ts";

/** The most hops that the encoder works on at once. */
const HOPS = 6;
export const WIDTH: number = student.TAPPED.width;
/** Where the trained outputs lie among the tapped values, and the values that the foreground is made of. */
export const HEADS_AT: number = WIDTH - student.OUTPUTS;
export const FEATURES: number = HEADS_AT + student.HEADS.foreground;

/** An output of the readout: its weight on each of the first tapped values, and its bias. */
export interface Filter {
  weights: Float32Array;
  bias: number;
}

export function networksWith(weights: Uint8Array, filters: Filter[]): StreamNetworks {
  const layer = { kind: "convolution", maps: filters.length, size: { frames: 1, bands: 1 } } as const;
  const readout: NetworkSpec = { frames: HOPS, bands: 1, maps: WIDTH, layers: [layer] };
  const rows = filters.flatMap(({ weights }) => [weights, new Float32Array(WIDTH - weights.length)]);
  const biases = Float32Array.from(filters, ({ bias }) => bias);
  const readoutWeights = packDense(transposed(concat(rows), WIDTH), filters.length, biases);
  return { network: student.streamNetwork(HOPS), weights, tapped: student.TAPPED.layers, readout, readoutWeights };
}

/** A filter that passes one tapped value through unchanged. */
export function passing(input: number): Filter {
  return { weights: new Float32Array(input + 1).fill(1, input), bias: 0 };
}
