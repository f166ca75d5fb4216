// The factory-trained part of the default recogniser: from a heard sound to a point on a sphere.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Description, Handle, Heard, Layer, NetworkSpec } from "../engine/addon.ts";
import { normalise } from "../engine/arrays.ts";
import { native, packageRoot } from "../engine/load.ts";
import { BANDS } from "../engine/spectrum.ts";

export const EMBEDDING_SIZE = 256;
export const SHIPPED_ENCODER: string = join(packageRoot, "src", "learning", "encoder.bin");

/** Where a sound lies, and how it unfolds: an MTRNN sequence of [steps × 12]. */
export interface Encoded {
  embedding: Float32Array;
  contour: Float32Array;
}

/** What an encoder file holds. Both networks' weights are packed. */
export interface EncoderParts {
  /** 1 for the shipped encoder; 0.5 is quicker to explore with. */
  width: number;
  network: Uint8Array;
  /** A description is standardised by these, then projected. */
  centre: Float32Array;
  scale: Float32Array;
  projection: Uint8Array;
}

/** Four 3 × 3 convolutions, one across all bands and three frames, then the mean and maximum over time. */
export function encoderNetwork(width: number): NetworkSpec {
  const square = (maps: number): Layer => ({ kind: "convolution", maps: maps * width, size: { frames: 3, bands: 3 }, padding: { frames: 1, bands: 1 }, rectify: true });
  const pool: Layer = { kind: "maxPool", size: { frames: 2, bands: 2 } };
  const across: Layer = { kind: "convolution", maps: 256 * width, size: { frames: 3, bands: BANDS / 8 }, padding: { frames: 1, bands: 0 }, rectify: true };
  return { frames: 200, bands: BANDS, maps: 2, layers: [square(16), pool, square(32), pool, square(64), pool, square(64), across, { kind: "summary" }] };
}

export function projectionNetwork(size: number): NetworkSpec {
  return { frames: 1, bands: 1, maps: size, layers: [{ kind: "dense", maps: EMBEDDING_SIZE }] };
}

/** Three float32s (the width, a description's size, the network's bytes), then centre, scale, network and projection. */
export function encoderFile({ width, network, centre, scale, projection }: EncoderParts): Buffer {
  const floats = Float32Array.of(width, centre.length, network.length, ...centre, ...scale);
  return Buffer.concat([new Uint8Array(floats.buffer), network, projection]);
}

function partsOf(file: Buffer): EncoderParts {
  const [width, size, networkBytes] = new Float32Array(file.buffer, file.byteOffset, 3);
  const floats = new Float32Array(file.buffer, file.byteOffset + 12, 2 * size);
  const networks = file.subarray(12 + floats.byteLength);
  return { width, centre: floats.slice(0, size), scale: floats.slice(size), network: networks.subarray(0, networkBytes), projection: networks.subarray(networkBytes) };
}

export class Encoder {
  /** Changes with the weights, so that nothing cached from other weights is used. */
  readonly id: number;
  readonly #describer: Handle<"describer">;
  readonly #projection: Handle<"network">;
  readonly #centre: Float32Array;
  readonly #scale: Float32Array;
  readonly #helpers: Handle<"describer">[] = [];

  constructor(path = process.env.PINNA_ENCODER || SHIPPED_ENCODER) {
    const file = readFileSync(path);
    const { width, network, centre, scale, projection } = partsOf(file);
    this.id = crc32(file);
    this.#centre = centre;
    this.#scale = scale;
    this.#describer = native().newDescriber(encoderNetwork(width), network);
    try {
      this.#projection = native().newNetwork(projectionNetwork(centre.length), projection);
    } catch (error) {
      native().dispose(this.#describer);
      throw error;
    }
  }

  encode(heard: Heard): Encoded {
    return this.#project(native().describe(this.#describer, heard));
  }

  /** The same, off the JavaScript thread. Each `worker` has one call in flight at a time. */
  async encodeAll(sounds: Heard[], worker: number): Promise<Encoded[]> {
    this.#helpers[worker] ??= native().describerFork(this.#describer);
    return (await native().describeAll(this.#helpers[worker], sounds)).map((description) => this.#project(description));
  }

  /** Frees the workers' memory. */
  rest(): void {
    for (const helper of this.#helpers.splice(0)) if (helper) native().dispose(helper);
  }

  dispose(): void {
    this.rest();
    native().dispose(this.#describer);
    native().dispose(this.#projection);
  }

  #project({ values, contour }: Description): Encoded {
    for (let i = 0; i < values.length; i++) values[i] = (values[i] - this.#centre[i]) * this.#scale[i];
    return { embedding: normalise(native().networkForward(this.#projection, values)), contour };
  }
}
