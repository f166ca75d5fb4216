// Cuts a whole recording into its takes.
import type { Blocks } from "../../audio/file.ts";
import { RATE } from "../../engine/spectrum.ts";
import { grouped, joined, silencesOf } from "./joining.ts";
import { type Piece, PieceCutter } from "./pieces.ts";

/** The samples that are held while the recording shows where its takes end, and whether the TV was on. */
const MOST_WAITING = 100 * RATE;

export function countTakes(samples: Float32Array): number {
  const cutter = new PieceCutter();
  const count = grouped([...cutter.push(samples), ...cutter.finish()]).length;
  cutter.dispose();
  return count;
}

export async function* cutTakes(blocks: Blocks): AsyncGenerator<Float32Array> {
  const cutter = new PieceCutter();
  const waiting: Piece[] = [];
  const takesOf = (pieces: Piece[]): Float32Array[] =>
    grouped(pieces.filter(({ suspect }) => !(suspect && cutter.programme))).map((group) => joined(group).samples);
  try {
    for await (const block of blocks) {
      waiting.push(...cutter.push(block));
      if (waiting.reduce((sum, { samples }) => sum + samples.length, 0) < MOST_WAITING) continue;
      // The newest take may not be whole yet, so what follows the last long silence goes on waiting.
      const silences = silencesOf(waiting);
      const long = 0.8 * Math.min(3, Math.max(...silences));
      const parted = silences.findLastIndex((silence) => silence >= long) + 1;
      yield* takesOf(waiting.splice(0, parted > waiting.length / 2 ? parted : waiting.length));
    }
    waiting.push(...cutter.finish());
    yield* takesOf(waiting);
  } finally {
    cutter.dispose();
  }
}
