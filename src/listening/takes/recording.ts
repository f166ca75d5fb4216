// Cuts a whole recording into its takes.
import type { Blocks } from "../../audio/file.ts";
import { RATE } from "../../engine/spectrum.ts";
import { grouped, joined, silencesOf } from "./joining.ts";
import { type Piece, PieceCutter } from "./pieces.ts";

/** The samples that are held while the recording shows where its takes end, and whether the TV was on. */
const MOST_WAITING = 100 * RATE;

/** Over talk or music, a piece that lies this many dB under the loudest few is part of those. */
const FAINTER = 7;

/** The pieces that were cut for this kind of room, in groups that are a take each. */
function takesIn(pieces: Piece[], busy: boolean): Piece[][] {
  const fitting = pieces.filter((piece) => piece.busy === busy);
  const loudest = fitting.map(({ level }) => level).sort((a, b) => b - a);
  return grouped(busy ? fitting.filter(({ level }) => level > (loudest[1] ?? level) - FAINTER) : fitting);
}

export function countTakes(samples: Float32Array): number {
  const cutter = new PieceCutter();
  const count = takesIn([...cutter.push(samples), ...cutter.finish()], cutter.programme).length;
  cutter.dispose();
  return count;
}

export async function* cutTakes(blocks: Blocks): AsyncGenerator<Float32Array> {
  const cutter = new PieceCutter();
  let waiting: Piece[] = [];
  const takesOf = (pieces: Piece[]): Float32Array[] =>
    takesIn(pieces, cutter.programme).map((group) => joined(group).samples);
  try {
    for await (const block of blocks) {
      waiting.push(...cutter.push(block));
      if (waiting.reduce((sum, { samples }) => sum + samples.length, 0) < MOST_WAITING) continue;
      // The newest take may not be whole yet, so what follows the last long silence goes on waiting.
      const pieces = waiting.filter(({ busy }) => busy === cutter.programme);
      const silences = silencesOf(pieces);
      const long = 0.8 * Math.min(3, Math.max(...silences));
      const parted = silences.findLastIndex((silence) => silence >= long) + 1;
      yield* takesOf(pieces.splice(0, parted > pieces.length / 2 ? parted : pieces.length));
      waiting = pieces;
    }
    waiting.push(...cutter.finish());
    yield* takesOf(waiting);
  } finally {
    cutter.dispose();
  }
}
