// A bank is a shipped sample of embeddings of other sounds, which is used to normalise scores. It is stored as the
// filters of one dense layer, so that one product gives all cosines.
import type { NetworkSpec } from "../engine/addon.ts";
import { concat, transposed } from "../engine/arrays.ts";
import { BLOCK_HOPS } from "../engine/constants.ts";
import { release } from "../engine/load.ts";
import { meanOfLargest } from "../engine/matrix.ts";
import type { NativeObject } from "../engine/native-object.ts";
import { Network } from "../engine/network.ts";

/** The nearest entries that are averaged. */
export const NEIGHBOURS = 24;

/** It takes up to `rows` inputs at once. */
export function denseNetwork(inputs: number, outputs: number, rows = 1): NetworkSpec {
  const size = { frames: 1, bands: 1 };
  return { frames: rows, bands: 1, maps: inputs, layers: [{ kind: "convolution", maps: outputs, size }] };
}

/** `weights` is [inputs × outputs]. */
export function packDense(
  weights: Float32Array,
  outputs: number,
  biases: Float32Array = new Float32Array(outputs),
): Buffer {
  const parameters = concat([weights, biases]);
  const layer = new Network(denseNetwork(weights.length / outputs, outputs), parameters);
  const packed = layer.pack();
  layer.dispose();
  return packed;
}

export function packBank(directions: Float32Array[]): Buffer {
  return packDense(transposed(concat(directions), directions[0].length), directions.length);
}

export function bankNetwork(size: number, packed: Uint8Array): NetworkSpec {
  // Each entry has a byte for each value, a float32 scale and a float32 bias.
  return denseNetwork(size, packed.length / (size + 8), BLOCK_HOPS);
}

export class Bank extends Network {
  /** It adds itself to `owned`, whose owner disposes of it. */
  constructor(size: number, packed: Uint8Array, owned: NativeObject[]) {
    super(bankNetwork(size, packed), packed);
    owned.push(this);
  }

  /** A direction's mean cosine to the nearest entries: how close other sounds come there by chance. */
  bankCosine(direction: Float32Array): number {
    const cosines = this.forward(direction);
    const bankCosine = meanOfLargest(cosines, NEIGHBOURS);
    release(cosines);
    return bankCosine;
  }
}
