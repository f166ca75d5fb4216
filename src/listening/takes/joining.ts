// Decides which pieces make one take. A slow pattern is several pieces, and so are takes that follow each other
// closely.
import { RATE } from "../../engine/spectrum.ts";
import { MARGIN } from "../audio-stream.ts";
import { LONGEST_SILENCE, type Piece } from "./pieces.ts";

/** In seconds. */
export const LONGEST_PATTERN = 16;
/** A piece that lies this many dB under the loudest of its take is some other sound. */
const STRAY = 15;
/**
 * The silences between takes are this many times those within, if the takes are alike in length and if they are not.
 */
const APART = { alike: 1.2, unlike: 1.8 };
const ALIKE = 1.6;
const LEAST_TAKES = 3;

export interface Take {
  samples: Float32Array;
  /** The second of the stream at which its sound began. */
  start: number;
}

/** The seconds between each piece and the next. A word is never part of a pattern. */
export function silencesOf(pieces: Piece[]): number[] {
  return pieces
    .slice(1)
    .map(({ start, speech }, i) => (speech || pieces[i].speech ? Number.POSITIVE_INFINITY : start - pieces[i].end));
}

export function secondsOf(pieces: Piece[]): number {
  return pieces[pieces.length - 1].end - pieces[0].start;
}

export function joined(given: Piece[]): Take {
  const least = Math.max(...given.map(({ level }) => level)) - STRAY;
  const loud = ({ level }: Piece): boolean => level >= least;
  const pieces = given.slice(given.findIndex(loud), given.findLastIndex(loud) + 1);
  // Pieces may overlap, and come in the order of their ends.
  const [start, offset] = (["start", "offset"] as const).map((key) => Math.min(...pieces.map((piece) => piece[key])));
  const samples = new Float32Array(Math.max(...pieces.map((piece) => piece.offset + piece.samples.length)) - offset);
  for (const piece of pieces) samples.set(piece.samples, piece.offset - offset);
  return { samples: samples.slice(Math.max(0, Math.round((start - MARGIN) * RATE) - offset)), start };
}

/** Splits the pieces into groups at each silence of more than `within` seconds. */
export function grouped(pieces: Piece[], within: number): Piece[][] {
  const firsts = [0, ...silencesOf(pieces).flatMap((silence, i) => (silence > within ? i + 1 : []))];
  return pieces.length > 0 ? firsts.map((first, i) => pieces.slice(first, firsts[i + 1])) : [];
}

/**
 * The longest silence that lies within a take. There is one only where the silences fall into two kinds, and the longer
 * ones part several like takes. Otherwise it is minus infinity, and each piece is a take.
 */
export function silenceWithin(pieces: Piece[]): number {
  const silences = silencesOf(pieces);
  for (const within of silences.filter((silence) => silence <= LONGEST_SILENCE).sort((a, b) => b - a)) {
    const groups = grouped(pieces, within);
    const lengths = groups.map(secondsOf);
    const alike = Math.max(...lengths) < ALIKE * Math.min(...lengths);
    const mostlyJoined = groups.filter(({ length }) => length === 1).length <= 1;
    const between = Math.min(...silences.filter((silence) => silence > within));
    const clear = alike ? between > APART.alike * within : mostlyJoined && between > APART.unlike * within;
    if (clear && groups.length >= LEAST_TAKES && Math.max(...lengths) < LONGEST_PATTERN)
      return Math.max(within, within * APART.alike);
  }
  return Number.NEGATIVE_INFINITY;
}
