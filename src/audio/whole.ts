import { concat } from "../engine/arrays.ts";
import { type AudioInput, decode } from "./input.ts";

/** All of a recording as 16 kHz mono, whatever its length. */
export async function readWhole(input: AudioInput): Promise<Float32Array> {
  const blocks: Float32Array[] = [];
  for await (const block of decode(input)) blocks.push(block);
  return concat(blocks);
}
