// Runs the streaming encoder over a clip, as listening runs it over a stream.
import type { ClipExcerpt } from "../../audio/clip.ts";
import { concat, rowsOf } from "../../engine/arrays.ts";
import { release } from "../../engine/load.ts";
import { BANDS } from "../../engine/spectrum.ts";
import { HOP_FRAMES, OUTPUTS } from "../../learning/hops.ts";
import { activityOf, programmeOf, type StreamEncoder } from "../../learning/stream-encoder.ts";

const SILENCE = new Float32Array(HOP_FRAMES * BANDS);
/** Hops of talk or music, and of a sound over them, from which a clip counts as recorded with the TV on. */
const [LEAST_PROGRAMME, LEAST_SOUND] = [3, 1.5];

export interface ClipOutputs {
  /** [hops × OUTPUTS] */
  outputs: Float32Array;
  /** Whether the sound lies over talk or music, which the second stage cannot mask. */
  busy: boolean;
}

function sumOver(outputs: Float32Array, of: (row: Float32Array, hop: number) => number): number {
  return rowsOf(outputs, OUTPUTS).reduce((sum, row, hop) => sum + of(row, hop), 0);
}

function isBusy(outputs: Float32Array): boolean {
  return (
    sumOver(outputs, (row) => programmeOf(row) * (1 - activityOf(row))) > LEAST_PROGRAMME &&
    sumOver(outputs, (row, hop) => (hop > 3 ? programmeOf(row) * activityOf(row) ** 2 : 0)) > LEAST_SOUND
  );
}

/** A clip that shows no background is heard after silence, so that even a steady sound has an onset. */
export function outputsOf({ source, background, steady }: ClipExcerpt, encoder: StreamEncoder): ClipOutputs {
  const encode = (...parts: Float32Array[]): Float32Array => {
    const power = concat(parts);
    const outputs = encoder.encode(power);
    release(power);
    return outputs;
  };
  const shown = background.some((power) => power > 0);
  const outputs = shown ? encode(source.clip) : encode(SILENCE, source.clip, SILENCE);
  if (shown && steady && sumOver(outputs, activityOf) < LEAST_SOUND)
    return { outputs: encode(SILENCE, source.clip), busy: false };
  if (shown || sumOver(outputs, programmeOf) < LEAST_PROGRAMME) return { outputs, busy: shown && isBusy(outputs) };
  const asRecorded = encode(source.clip);
  return isBusy(asRecorded) ? { outputs: asRecorded, busy: true } : { outputs, busy: false };
}
