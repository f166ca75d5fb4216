// A shipped sample of the world's sounds, as the filters of one dense layer.
import type { Handle, NetworkSpec } from "../engine/addon.ts";
import { concat, transposed } from "../engine/arrays.ts";
import { native, release } from "../engine/load.ts";

export const NEIGHBOURS = 24;

export function denseNetwork(inputs: number, outputs: number): NetworkSpec {
  return { frames: 1, bands: 1, maps: inputs, layers: [{ kind: "dense", maps: outputs }] };
}

/** `weights` is [inputs × outputs]. */
export function packDense(
  weights: Float32Array,
  outputs: number,
  biases: Float32Array = new Float32Array(outputs),
): Buffer {
  const parameters = concat([weights, biases]);
  const layer = native().newNetwork(denseNetwork(weights.length / outputs, outputs), parameters);
  const packed = native().networkPack(layer);
  native().dispose(layer);
  return packed;
}

export function packBank(directions: Float32Array[]): Buffer {
  return packDense(transposed(concat(directions), directions[0].length), directions.length);
}

export class Bank {
  readonly handle: Handle<"network">;

  /** Its native object goes to `handles`, whose owner disposes of it. */
  constructor(size: number, packed: Uint8Array, handles: Handle[]) {
    // Each entry has a byte for each value, a float32 scale and a float32 bias.
    this.handle = native().newNetwork(denseNetwork(size, packed.length / (size + 8)), packed);
    handles.push(this.handle);
  }

  /** A direction's mean cosine to the nearest entries: how close other sounds come there by chance. */
  crowding(direction: Float32Array): number {
    const cosines = native().networkForward(this.handle, direction);
    const crowding = native().meanOfLargest(cosines, NEIGHBOURS);
    release(cosines);
    return crowding;
  }
}
