// The first stage's encoder: causal, with an output for every hop of a stream or a clip.
import type { Handle, StreamNetworks } from "../engine/addon.ts";
import { addScaled, logistic, meanRow, normalise, rowsOf } from "../engine/arrays.ts";
import { native } from "../engine/load.ts";
import { Bank } from "./bank.ts";
import { BACKGROUND, FOREGROUND, LOGIT, OUTPUTS } from "./hops.ts";

export interface StreamParts extends StreamNetworks {
  /** Banks of what each embedding gives for other sounds. */
  foregroundBank: Uint8Array;
  backgroundBank: Uint8Array;
}

/** An embedding averaged over hops. */
export interface Pooled {
  /** Of length 1. */
  direction: Float32Array;
  /** The mean log odds that a sound was in the foreground. */
  activity: number;
}

/** A higher logit says no more: kSure in native/encoder/scorer.cpp. */
const SURE = 7;

export function activityOf(row: Float32Array): number {
  return logistic(row[LOGIT.activity]);
}

/** The chance that someone talks or music plays. */
export function programmeOf(row: Float32Array): number {
  return logistic(Math.max(row[LOGIT.talk], row[LOGIT.music]));
}

/** The foreground of a whole clip, whose hops weigh as they do in native/encoder/scorer.cpp. */
export function foregroundOf(outputs: Float32Array): Pooled {
  const sum = new Float32Array(FOREGROUND);
  let [weight, active] = [0, 0];
  for (const row of rowsOf(outputs, OUTPUTS)) {
    const share = activityOf(row) ** 2 + 1e-4;
    addScaled(sum, row, share);
    weight += share;
    active += share * Math.min(row[LOGIT.activity], SURE);
  }
  return { direction: normalise(sum), activity: active / weight };
}

/** The direction of the mean background. */
export function backgroundOf(outputs: Float32Array): Float32Array {
  return normalise(meanRow(rowsOf(outputs, OUTPUTS).map((row) => row.subarray(FOREGROUND, FOREGROUND + BACKGROUND))));
}

export class StreamEncoder {
  readonly foregroundBank: Bank;
  readonly backgroundBank: Bank;
  readonly #encoder: Handle<"encoder">;
  /** Encoders for other threads, while they are not at work. */
  readonly #idle: Handle<"encoder">[] = [];

  /** Every native object that it makes goes to `handles`, whose owner disposes of them. */
  constructor({ foregroundBank, backgroundBank, ...networks }: StreamParts, handles: Handle[]) {
    this.#encoder = native().newStreamEncoder(networks);
    handles.push(this.#encoder);
    this.foregroundBank = new Bank(FOREGROUND, foregroundBank, handles);
    this.backgroundBank = new Bank(BACKGROUND, backgroundBank, handles);
  }

  /** A new stream, which the caller disposes of. */
  fork(): Handle<"encoder"> {
    return native().encoderFork(this.#encoder);
  }

  /** From a clip's mel power to [hops × OUTPUTS]. */
  encode(power: Float32Array): Float32Array {
    return native().encodeClip(this.#encoder, power);
  }

  /** The same, off the JavaScript thread. */
  async encodeAll(clips: Float32Array[]): Promise<Float32Array[]> {
    const encoder = this.#idle.pop() ?? this.fork();
    try {
      return await native().encodeClips(encoder, clips);
    } finally {
      this.#idle.push(encoder);
    }
  }

  /** Frees what `encodeAll` needed. */
  rest(): void {
    for (const encoder of this.#idle.splice(0)) native().dispose(encoder);
  }
}
