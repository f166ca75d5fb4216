// The second stage's encoder: from a whole sound, with its steady background masked, to an embedding of length 1.
import type { Description, Layer, MelExcerpt, NetworkSpec } from "../engine/addon.ts";
import { normalise } from "../engine/arrays.ts";
import { ExcerptNetwork } from "../engine/encoders.ts";
import type { NativeObject } from "../engine/native-object.ts";
import { Network } from "../engine/network.ts";
import { BANDS } from "../engine/spectrum.ts";
import { denseNetwork } from "./bank.ts";

export const EMBEDDING_SIZE = 256;

export interface Encoded {
  /** [EMBEDDING_SIZE], of length 1. */
  embedding: Float32Array;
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
}

export class ExcerptEncoder extends ExcerptNetwork {
  readonly #projection: Network;
  readonly #centre: Float32Array;
  readonly #scale: Float32Array;

  /** It adds every native object that it makes to `owned`, whose owner disposes of them. */
  constructor({ network, weights, centre, scale, projection }: ExcerptParts, owned: NativeObject[]) {
    super(network, weights);
    owned.push(this);
    [this.#centre, this.#scale] = [centre, scale];
    this.#projection = new Network(denseNetwork(centre.length, EMBEDDING_SIZE), projection);
    owned.push(this.#projection);
  }

  encode(excerpt: MelExcerpt): Encoded {
    return this.#project(this.describe(excerpt));
  }

  /** The same, off the JavaScript thread. */
  async encodeAll(sounds: MelExcerpt[]): Promise<Encoded[]> {
    return (await this.describeAll(sounds)).map((description) => this.#project(description));
  }

  #project({ values, clarity }: Description): Encoded {
    for (let i = 0; i < values.length; i++) values[i] = (values[i] - this.#centre[i]) * this.#scale[i];
    return { embedding: normalise(this.#projection.forward(values)), clarity };
  }
}
