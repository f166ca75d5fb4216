import { native } from "./load.ts";

/** Mixes notes, laid out as native/synth/note.h says, into `length` samples. */
export function renderNotes(notes: Float32Array, length: number, seed: number): Float32Array {
  return native().renderNotes(notes, length, seed);
}
