import { native } from "./load.ts";

/** Coefficients in a step of the first paper's sequences: 1 to 12, without the energy. */
export const SEQUENCE_WIDTH = 12;

/** MFCCs 0 to 19 of mel power, [frames × 20], on librosa's scale. */
export function mfcc(power: Float32Array): Float32Array {
  return native().mfcc(power);
}

/** The first paper's 12 MFCCs, each averaged over `smoothing` frames: [frames × 12]. */
export function mfccSequence(power: Float32Array, smoothing = 5): Float32Array {
  return native().smoothSequence(mfcc(power), 1, SEQUENCE_WIDTH, smoothing);
}

/** Each coefficient's lowest and highest value in some sequences. */
export interface SequenceRange {
  low: Float32Array;
  high: Float32Array;
}

export function rangeOf(sequences: Float32Array[]): SequenceRange {
  const low = new Float32Array(SEQUENCE_WIDTH).fill(Number.POSITIVE_INFINITY);
  const high = new Float32Array(SEQUENCE_WIDTH).fill(Number.NEGATIVE_INFINITY);
  for (const sequence of sequences) {
    sequence.forEach((value, i) => {
      const k = i % SEQUENCE_WIDTH;
      low[k] = Math.min(low[k], value);
      high[k] = Math.max(high[k], value);
    });
  }
  return { low, high };
}

/** Maps the range to 0.1 to 0.9, where a sigmoid can follow it, and clamps what lies far outside. */
export function normalised(sequence: Float32Array, { low, high }: SequenceRange): Float32Array {
  return sequence.map((value, i) => {
    const k = i % SEQUENCE_WIDTH;
    return Math.min(0.99, Math.max(0.01, 0.1 + (0.8 * (value - low[k])) / (high[k] - low[k] + 1e-6)));
  });
}
