import { Plateau, totalOf } from "./background.ts";
import { CHANCES, HOPS, MARGINS } from "./policy.ts";
import type { Candidate, Examine, Hop, Span } from "./scores.ts";

/** What the tracker knows at the present hop. */
export interface Moment {
  hop: Hop;
  now: number;
  lastOnset: number;
  threshold: number;
}

/** A stretch of activity with only short pauses, and the best answer to it that has not been reported. */
export class Burst implements Span {
  readonly first: number;
  last: number;
  readonly background: Float32Array;
  /** Whether it began over steady noise alone, which the second stage can mask. */
  readonly calm: boolean;
  readonly plateau: Plateau;
  /** The highest total power, and the highest activity. */
  peak = 0;
  activity = 0;
  /** The candidate, the hop at which it was best, and the onset before it took the lead. */
  best?: { candidate: Candidate; at: number; onset: number };
  /** What has been reported of it, if anything. */
  owner?: Span & { named: boolean; programme: boolean };
  readonly #penalty: number;
  #examined = -1;
  #sureHops = 0;
  /** Summed over the sure hops. */
  #familiarity = 0;
  #speech = 0;
  /** The sure hops that were most like an ignored example, less the others. */
  #ignoredLead = 0;

  /** `penalty` is taken off the log odds of every candidate. */
  constructor(first: number, background: Float32Array, calm: boolean, penalty: number) {
    this.first = first;
    this.last = first;
    this.background = background;
    this.calm = calm;
    this.plateau = new Plateau(this.background);
    this.#penalty = penalty;
  }

  get hops(): number {
    return this.last - this.first + 1;
  }

  /** Whether too few hops had a high activity for it to count as a sound. */
  get isDoubtful(): boolean {
    return this.#sureHops < HOPS.sure;
  }

  /** Whether the room model reconstructs it well, or its activity stays low. */
  get isFamiliar(): boolean {
    return this.#familiarity > CHANCES.familiar * this.#sureHops || this.activity < CHANCES.standsOut;
  }

  /** The best candidate may be of a hop at its edge, which says little about this. */
  get isIgnored(): boolean {
    return this.#ignoredLead > 0;
  }

  get isSpeech(): boolean {
    return this.#speech > MARGINS.speech * this.#sureHops;
  }

  /** Whether it was only a thump in steady noise, and the sound itself begins with this hop. */
  yieldsTo({ activity }: Hop): boolean {
    return this.calm && !this.owner && this.activity < Math.min(CHANCES.standsOut, activity);
  }

  /** Takes an active hop, and its leader besides the `open` sounds. */
  add(moment: Moment, open: number[]): void {
    const { hop, lastOnset } = moment;
    this.peak = Math.max(this.peak, totalOf(hop.spectrum));
    this.activity = Math.max(this.activity, hop.activity);
    if (hop.activity > CHANCES.sure) {
      this.#sureHops++;
      this.#speech += hop.speech;
      this.#familiarity += hop.familiarity();
    }
    const leader = hop.scores?.leader(open);
    if (leader && hop.activity > CHANCES.sure) this.#ignoredLead += leader.ignored ? 1 : -1;
    if (leader) this.#offer(leader, this.#margin(lastOnset), moment, false);
  }

  /**
   * Asks the second stage. If there is a first stage, that is only done for a plausible candidate over steady noise.
   */
  examine(examine: Examine, moment: Moment): void {
    const { hop, now, lastOnset, threshold } = moment;
    const plausible = (this.best?.candidate.odds ?? 0) > Math.min(threshold, 0) + MARGINS.plausible;
    if (this.owner || this.#examined === this.last || (hop.scores && !(this.calm && plausible))) return;
    this.#examined = this.last;
    const candidate = examine(this);
    // A verdict on more of the same sound replaces the earlier one. After another onset, it may be two sounds.
    const single = lastOnset <= this.first + 2 || lastOnset === now;
    if (candidate) this.#offer(candidate, 0, moment, single || !hop.scores || Boolean(this.best?.candidate.contested));
  }

  /** The margin that a report needs now. The less has been heard, the surer it must be. */
  caution(now: number): number {
    const age = now - (this.owner ? (this.best?.onset ?? this.first) : this.first) + 1;
    if (age < HOPS.young) return Number.POSITIVE_INFINITY;
    return Math.min(
      MARGINS.early * Math.max(0, 1 - age / HOPS.mature),
      this.last < now ? MARGINS.paused : MARGINS.early,
    );
  }

  /** Whether the best candidate has this margin to spare. Without one, this is its last chance. */
  isDecided({ now, threshold }: Moment, margin?: number): boolean {
    if (!this.best || this.best.candidate.ignored || this.isDoubtful) return false;
    const { candidate, at } = this.best;
    if (margin === undefined || now - at >= HOPS.stale) return candidate.odds >= threshold;
    // A high sensitivity names more in the end, but is no reason to hurry.
    return !candidate.contested && candidate.odds >= Math.max(threshold, -1) + margin;
  }

  /** Drops the candidate, whose index no longer holds. */
  forget(): void {
    this.best = undefined;
    this.#examined = -1;
  }

  /** The log odds taken off the first stage's leader. They keep one sound from being given two names. */
  #margin(lastOnset: number): number {
    const { owner } = this;
    if (!owner) return this.calm ? MARGINS.unexamined : 0;
    if (!owner.named) return owner.programme ? 0 : MARGINS.withinUnknown - this.#penalty;
    return lastOnset > owner.first + 2 ? MARGINS.second : MARGINS.secondAtOnce;
  }

  #offer(given: Candidate, margin: number, { now, lastOnset }: Moment, overrules: boolean): void {
    const { best } = this;
    const candidate = { ...given, odds: given.odds - margin - this.#penalty };
    if (best && candidate.odds < best.candidate.odds && !overrules) return;
    this.best = { candidate, at: now, onset: best?.candidate.sound === candidate.sound ? best.onset : lastOnset };
  }
}
