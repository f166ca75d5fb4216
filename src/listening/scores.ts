// The tracker's inputs: the encoder's outputs and the recogniser's scores for each hop.

/** A taught sound that may be the one being heard. */
export interface Candidate {
  /** Its index in the training set, or -1 while only ignored examples are taught. */
  sound: number;
  /** The log odds that this really is that sound. */
  odds: number;
  /** Whether another taught sound comes so close that only more of what is heard can tell. */
  contested?: boolean;
  /** Whether it is more like an ignored example than like any sound. */
  ignored?: boolean;
}

/** A recogniser's scores for one hop. Each is computed only when it is asked for. */
export interface Scores {
  /** The log odds that a sound is in the foreground, and that it runs in the background. */
  foreground(sound: number): number;
  background(sound: number): number;
  /** The likeliest sound in what the foreground holds besides the `open` sounds. */
  leader(open: number[]): Candidate | undefined;
  /** The likeliest sound for the background to be. */
  running(): Candidate | undefined;
}

export interface Hop {
  /** The chances that a sound is in the foreground, that one has just begun, and that someone talks or music plays. */
  activity: number;
  onset: number;
  programme: number;
  /** The log odds that the foreground is speech. */
  speech: number;
  /** Mean mel power [64]. */
  spectrum: Float32Array;
  /**
   * The cosine between its foreground embedding and the room model's reconstruction of that. Near 1, it is usual here.
   */
  familiarity(): number;
  /**
   * Ends the hop. The last `unusual` hops, this one included, held a sound that the room model must not learn.
   */
  settle(unusual: number): void;
  /** Absent for a recogniser that only judges excerpts, and while nothing is taught. */
  scores?: Scores;
}

/** Hops `first` to `last` of a stream, and the mean mel power [64] of what was there before them. */
export interface Span {
  first: number;
  last: number;
  background: Float32Array;
}

/** Judges all of a span that has just been heard. It gives nothing while nothing is taught. */
export type Examine = (span: Span) => Candidate | undefined;
