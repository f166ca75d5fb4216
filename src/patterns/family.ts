// Sounds that an embedding cannot tell apart, and the check on the audio itself that can.
import type { Excerpt } from "../audio/clip.ts";
import type { Candidate } from "../listening/scores.ts";

/** Audio in which the embedding has found one of a family. Times are seconds from its first sample. */
export interface Lead {
  samples: Float32Array;
  /** The mean mel power [64] of what was there before it. */
  background: Float32Array;
  /** What begins before this time is accounted for. It only shows how loud a stroke has to be. */
  since: number;
  /** Where the embedding's sound begins, and what the embedding takes it for. */
  onset: number;
  candidate: Candidate;
  /** Whether the sound may go on after the samples, and whether the embedding still hears it. */
  live: boolean;
  sounding: boolean;
  /** Whether someone talks or music plays. */
  isBusy(): boolean;
  /** The samples as an excerpt, with every sound's score. */
  examine(): { excerpt: Excerpt; scores?: Float32Array };
}

/** Nothing can be said before this time. */
export interface Wait {
  until: number;
}

export interface Outcome {
  /** Its odds are low if the check refuses. */
  candidate: Candidate;
  accepted: boolean;
  /** When it began and ended, if the check could tell. */
  span?: [start: number, end: number];
  /** Whether its strokes say when it ends, and not the embedding. */
  counted: boolean;
  /** The seconds after its end within which more of the same belongs to the same event. */
  pause: number;
}

export interface Family {
  /** The seconds before a lead at which one of its patterns may have begun. */
  readonly reach: number;
  /** Whether its check finds a sound in the audio by itself. If not, it only judges what the tracker has found. */
  readonly searches: boolean;
  check(lead: Lead): Wait | Outcome;
}

/** The log odds of what a check has refused. */
export const REFUSED = -3;
