// The first stage's encoder: causal, with an output for every hop of a stream or a clip.
import type { Pooled, StreamNetworks } from "../engine/addon.ts";
import { logistic, meanRow, normalise, rowsOf } from "../engine/arrays.ts";
import { poolForeground, StreamNetwork } from "../engine/encoders.ts";
import type { NativeObject } from "../engine/native-object.ts";
import { Bank } from "./bank.ts";
import { BACKGROUND, EMBEDDINGS, FOREGROUND, LOGIT, OUTPUTS } from "./hops.ts";

export type { Pooled };

export interface StreamParts extends StreamNetworks {
  /** Packed banks of other sounds' embeddings; see bank.ts. */
  foregroundBank: Uint8Array;
  backgroundBank: Uint8Array;
}

export function activityOf(row: Float32Array): number {
  return logistic(row[LOGIT.activity]);
}

/** The chance that someone talks or music plays. */
export function programmeOf(row: Float32Array): number {
  return logistic(Math.max(row[LOGIT.talk], row[LOGIT.music]));
}

/** The foreground of a whole clip, whose hops weigh as they do while listening. */
export function foregroundOf(outputs: Float32Array): Pooled {
  return poolForeground(EMBEDDINGS.foreground, outputs, OUTPUTS);
}

/** The mean background embedding of outputs [hops × OUTPUTS], scaled to length 1. */
export function backgroundOf(outputs: Float32Array): Float32Array {
  return normalise(meanRow(rowsOf(outputs, OUTPUTS).map((row) => row.subarray(FOREGROUND, FOREGROUND + BACKGROUND))));
}

export class StreamEncoder extends StreamNetwork {
  readonly foregroundBank: Bank;
  readonly backgroundBank: Bank;

  /** It adds itself and its banks to `owned`, whose owner disposes of them. */
  constructor({ foregroundBank, backgroundBank, ...networks }: StreamParts, owned: NativeObject[]) {
    super(networks);
    owned.push(this);
    this.foregroundBank = new Bank(FOREGROUND, foregroundBank, owned);
    this.backgroundBank = new Bank(BACKGROUND, backgroundBank, owned);
  }
}
