// The second stage's encoder: from all of a sound, lifted out of a steady background, to a point on a sphere.
import type { Description, Handle, Heard, Layer, NetworkSpec } from "../engine/addon.ts";
import { normalise } from "../engine/arrays.ts";
import { native } from "../engine/load.ts";
import { BANDS } from "../engine/spectrum.ts";
import { Bank, denseNetwork } from "./bank.ts";

export const EMBEDDING_SIZE = 256;

/** An embedding [256] of length 1, and the level and spectral shape every 30 ms as an MTRNN sequence [steps × 12]. */
export interface Encoded {
  embedding: Float32Array;
  contour: Float32Array;
  /** How far it stands above its background, in nepers. */
  clarity: number;
}

/** Four 3 × 3 convolutions, one across all bands and three frames, then the mean and maximum over time. */
export function excerptNetwork(width: number): NetworkSpec {
  const square = (maps: number): Layer => ({
    kind: "convolution",
    maps: maps * width,
    size: { frames: 3, bands: 3 },
    padding: { frames: 1, bands: 1 },
    rectify: true,
  });
  const pool: Layer = { kind: "maxPool", size: { frames: 2, bands: 2 } };
  const across: Layer = {
    kind: "convolution",
    maps: 256 * width,
    size: { frames: 3, bands: BANDS / 8 },
    padding: { frames: 1, bands: 0 },
    rectify: true,
  };
  return {
    frames: 200,
    bands: BANDS,
    maps: 2,
    layers: [square(16), pool, square(32), pool, square(64), pool, square(64), across, { kind: "summary" }],
  };
}

/** Weights are packed. */
export interface ExcerptParts {
  network: NetworkSpec;
  weights: Uint8Array;
  /** A description is standardised by these, then projected. */
  centre: Float32Array;
  scale: Float32Array;
  projection: Uint8Array;
  /** A bank of procedural sounds. */
  cohort: Uint8Array;
}

export class ExcerptEncoder {
  readonly cohort: Bank;
  readonly #describer: Handle<"describer">;
  readonly #projection: Handle<"network">;
  readonly #centre: Float32Array;
  readonly #scale: Float32Array;
  /** Describers for other threads, while they are not at work. */
  readonly #idle: Handle<"describer">[] = [];

  /** Every native object that it makes goes to `handles`, whose owner disposes of them. */
  constructor({ network, weights, centre, scale, projection, cohort }: ExcerptParts, handles: Handle[]) {
    [this.#centre, this.#scale] = [centre, scale];
    this.#describer = native().newDescriber(network, weights);
    handles.push(this.#describer);
    this.#projection = native().newNetwork(denseNetwork(centre.length, EMBEDDING_SIZE), projection);
    handles.push(this.#projection);
    this.cohort = new Bank(EMBEDDING_SIZE, cohort, handles);
  }

  encode(heard: Heard): Encoded {
    return this.#project(native().describe(this.#describer, heard));
  }

  /** The same, off the JavaScript thread. */
  async encodeAll(sounds: Heard[]): Promise<Encoded[]> {
    const describer = this.#idle.pop() ?? native().describerFork(this.#describer);
    try {
      return (await native().describeAll(describer, sounds)).map((description) => this.#project(description));
    } finally {
      this.#idle.push(describer);
    }
  }

  /** Frees what `encodeAll` needed. */
  rest(): void {
    for (const describer of this.#idle.splice(0)) native().dispose(describer);
  }

  #project({ values, contour, clarity }: Description): Encoded {
    for (let i = 0; i < values.length; i++) values[i] = (values[i] - this.#centre[i]) * this.#scale[i];
    return { embedding: normalise(native().networkForward(this.#projection, values)), contour, clarity };
  }
}
