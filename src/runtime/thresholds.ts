// The log odds at which each sound is named. The tracker knows one threshold, so a sound with a sensitivity of its own
// has its odds shifted on their way in, and shifted back for its event.
import { logit } from "../engine/arrays.ts";
import type { Candidate, Scores } from "../listening/scores.ts";

/** Beyond any odds that a recogniser gives. */
const FURTHEST = 50;

function thresholdAt(sensitivity: number): number {
  return Math.max(-FURTHEST, Math.min(FURTHEST, logit(1 - sensitivity)));
}

export class Thresholds {
  readonly general: number;
  readonly #shifts: number[];
  readonly #anyShift: boolean;

  /** `own` has each sound's own sensitivity, if it has one. */
  constructor(sensitivity: number, own: (number | undefined)[]) {
    this.general = thresholdAt(sensitivity);
    this.#shifts = own.map((each) => this.general - thresholdAt(each ?? sensitivity));
    this.#anyShift = this.#shifts.some(Boolean);
  }

  shiftOf(sound: number): number {
    return this.#shifts[sound] ?? 0;
  }

  shifted(candidate?: Candidate): Candidate | undefined {
    return candidate && { ...candidate, odds: candidate.odds + this.shiftOf(candidate.sound) };
  }

  shiftedScores(scores?: Scores): Scores | undefined {
    if (!scores || !this.#anyShift) return scores;
    return {
      foreground: (sound) => scores.foreground(sound) + this.shiftOf(sound),
      background: (sound) => scores.background(sound) + this.shiftOf(sound),
      leader: (open) => this.shifted(scores.leader(open)),
      running: () => this.shifted(scores.running()),
    };
  }
}
