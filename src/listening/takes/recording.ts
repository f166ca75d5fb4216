// Cuts a whole recording into its takes.
import type { Blocks } from "../../audio/file.ts";
import { RATE } from "../../engine/spectrum.ts";
import { grouped, joined, silenceWithin } from "./joining.ts";
import { type Piece, PieceCutter } from "./pieces.ts";

/** The samples that are held while the recording shows where its takes end, and whether the TV was on. Each sound is held twice. */
const MOST_WAITING = 160 * RATE;

/** Over talk or music, a piece that lies this many dB under the loudest few is part of those. */
const FAINTER = 7;

/** Those that were cut for this kind of room. */
function piecesFor(pieces: Piece[], busy: boolean): Piece[] {
  const fitting = pieces.filter((piece) => piece.busy === busy);
  const loudest = fitting.map(({ level }) => level).sort((a, b) => b - a);
  return busy ? fitting.filter(({ level }) => level > (loudest[1] ?? level) - FAINTER) : fitting;
}

export function countTakes(samples: Float32Array): number {
  const cutter = new PieceCutter();
  const pieces = piecesFor([...cutter.push(samples), ...cutter.finish()], cutter.programme);
  cutter.dispose();
  return grouped(pieces, silenceWithin(pieces)).length;
}

export async function* cutTakes(blocks: Blocks): AsyncGenerator<Float32Array> {
  const cutter = new PieceCutter();
  let waiting: Piece[] = [];
  let within = Number.NEGATIVE_INFINITY;
  const groups = (): Piece[][] => {
    const pieces = piecesFor(waiting, cutter.programme);
    within = Math.max(within, silenceWithin(pieces));
    return grouped(pieces, within);
  };
  try {
    for await (const block of blocks) {
      waiting.push(...cutter.push(block));

      if (waiting.reduce((sum, { samples }) => sum + samples.length, 0) < MOST_WAITING) continue;
      // The newest take may not be whole yet, so it goes on waiting.
      const whole = groups();
      waiting = whole.length > 1 ? (whole.pop() as Piece[]) : [];
      for (const group of whole) yield joined(group).samples;
    }
    waiting.push(...cutter.finish());
    for (const group of groups()) yield joined(group).samples;
  } finally {
    cutter.dispose();
  }
}
