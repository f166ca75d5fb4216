// The event policy: when a sound opens, holds and ends, which of two rivals wins, and what is unknown.
// It takes scores and gives reports, and knows nothing of audio, labels or clocks. Times are in hops.
import { Background, levelOf, type Plateau, totalOf } from "./background.ts";
import { Burst } from "./burst.ts";
import { T } from "./policy.ts";
import type { Candidate, Examine, Hop, Span } from "./scores.ts";

/** One sound, from its report to its end. */
export interface Track extends Span {
  /** The closest taught sound, if any is taught, and whether it gives the name. */
  candidate?: Candidate;
  named: boolean;
  /** dB above its background, as far as it has been heard. */
  level: number;
  /** Whether it is talk or music that is not taught. */
  programme: boolean;
  /** Whether it began in the foreground, and was not found running in the background. */
  sudden: boolean;
}

/** A track is reported once as "whole", or as "begun" and later as "ended". */
export interface Report {
  state: "whole" | "begun" | "ended";
  track: Track;
}

interface Open extends Track {
  reported: number;
  plateau?: Plateau;
}

export class Tracker {
  /** The log odds at which a sound is named. */
  threshold = 0;
  readonly #examine: Examine;
  readonly #background = new Background();
  readonly #reports: Report[] = [];
  #open: Open[] = [];
  #burst?: Burst;
  /** The track that accounts for the burst, once there is one. */
  #owner?: Open;
  #hop?: Hop;
  #now = -1;
  #lastOnset = -1;
  /** Hops up to this one are accounted for. */
  #settled = -1;
  #lastUnknown = Number.NEGATIVE_INFINITY;
  /** For how many hops a taught sound, and talk or music, have been in the background. */
  #running = { sound: -1, hops: 0 };
  #programmeHops = 0;

  constructor(examine: Examine) {
    this.#examine = examine;
  }

  /** The index of the last hop. */
  get now(): number {
    return this.#now;
  }

  step(hop: Hop): Report[] {
    const onset = hop.onset > T.ONSET && !(this.#hop && this.#hop.onset > T.ONSET);
    const active = hop.activity > (this.#burst ? T.ACTIVE : T.STARTS);
    this.#hop = hop;
    this.#now++;
    this.#background.learn(hop, active);
    if (onset) this.#noteOnset();
    for (const track of this.#open) if (this.#holds(track, hop, active)) track.last = this.#now;
    this.#close((track) => this.#now - track.last >= this.#hangover(track));
    if (active && !this.#burst) this.#startBurst(this.#now - this.#background.faintEdge(this.#now - this.#settled - 1));
    if (this.#burst) this.#follow(this.#burst, hop, active);
    this.#watchBackground(hop, active);
    const named = [...this.#open, ...this.#reports.map(({ track }) => track)].filter(({ named, sudden }) => named && sudden);
    hop.scores?.settle(Math.min(T.LONG + T.HANG, Math.max(0, ...named.map(({ first }) => this.#now - first + 1))));
    return this.#reports.splice(0);
  }

  /** Ends all that is open. */
  finish(): Report[] {
    if (this.#burst) this.#settle(this.#burst);
    this.#close(() => true);
    return this.#reports.splice(0);
  }

  /** After teaching, gives each sound its new index, or -1 if it is gone. */
  renumber(indexOf: (sound: number) => number): void {
    for (const track of this.#open) track.candidate &&= { ...track.candidate, sound: indexOf(track.candidate.sound) };
    if (this.#burst) Object.assign(this.#burst, { best: undefined, examined: -1 });
    this.#running.hops = 0;
  }

  #openSounds(): number[] {
    return this.#open.flatMap(({ named, candidate }) =>
      named && candidate && candidate.sound >= 0 ? candidate.sound : [],
    );
  }

  #startBurst(first: number): Burst {
    this.#owner = undefined;
    this.#burst = new Burst(first, this.#background);
    return this.#burst;
  }

  /** Another sound may be beginning, so what has been heard of this one may be all that there will be alone. */
  #noteOnset(): void {
    const burst = this.#burst;
    this.#lastOnset = this.#now;
    if (!burst || burst.hops < 3) return;
    if (this.#hop?.scores) this.#examineAll(burst);
    if (!this.#owner && burst.isFaint) this.#burst = undefined;
    else this.#decide(burst, T.PASSED);
  }

  #holds(track: Open, hop: Hop, active: boolean): boolean {
    if (track.plateau?.holds(hop.spectrum)) return true;
    if (track.programme) return hop.programme > 0.35;
    const owns = active && this.#owner === track;
    if (!track.named || !hop.scores) return owns;
    if (owns && this.#lastOnset <= track.reported && hop.activity > T.OWNS) return true;
    const { sound } = track.candidate as Candidate;
    const least = Math.min(this.threshold, 0);
    return (
      sound >= 0 &&
      ((active && hop.scores.ahead(sound) > least + T.HOLD) || hop.scores.behind(sound) > least + T.BGHOLD)
    );
  }

  /** Talk that has gone on for a while may pause for longer. */
  #hangover({ programme, sudden, first, last }: Open): number {
    return programme && (!sudden || last - first > T.LONG_TALK) ? T.TALK_PAUSE : T.HANG;
  }

  #close(isOver: (track: Open) => boolean): void {
    for (const track of this.#open.filter(isOver)) {
      this.#open = this.#open.filter((other) => other !== track);
      this.#reports.push({ state: "ended", track });
      const burst = this.#burst;
      if (!burst || this.#owner !== track) continue;
      // What began after it is another sound, and the rest is its tail.
      if (this.#lastOnset > track.last) {
        const { last, best, peak } = burst;
        Object.assign(this.#startBurst(this.#lastOnset), { last, best, peak });
      }
    }
  }

  #follow(burst: Burst, hop: Hop, active: boolean): void {
    const now = this.#now;
    const talking = burst.calm && hop.programme > 0.5 && !this.#open.some(({ programme }) => programme);
    const lasting = !this.#owner && (burst.plateau.holds(hop.spectrum) || talking);
    if (active || lasting) burst.last = now;
    if (active) {
      burst.add(hop);
      this.#weigh(burst, hop);
    }
    if (hop.scores && (burst.last === now ? T.CHECKS.includes(burst.hops) : burst.last === now - 1))
      this.#examineAll(burst);
    if (now - burst.last >= T.PAUSE) this.#settle(burst);
    else if (!this.#decide(burst, this.#caution(burst)) && !this.#owner && burst.last === now && burst.hops >= T.LONG) {
      this.#examineAll(burst);
      if (!this.#decide(burst)) this.#report(burst, false, talking);
    }
  }

  /** Offers the first stage's leader. It needs more to be a second name, and where the second stage will have a say. */
  #weigh(burst: Burst, { scores }: Hop): void {
    const leader = scores?.leader(this.#openSounds());
    if (!leader) return;
    const owner = this.#owner;
    const rivalry = !owner?.named ? 0 : this.#lastOnset > owner.first + 2 ? T.SECOND : T.SECOND_NO_ONSET;
    const unexamined = burst.calm && !owner ? T.UNEXAMINED : 0;
    const doubt = T.DOUBT * this.#background.unrest + this.#wariness(burst);
    burst.offer({ ...leader, odds: leader.odds - rivalry - unexamined - doubt }, this.#now, this.#lastOnset);
  }

  /** What follows an unknown sound closely is likely more of the same. */
  #wariness({ first }: Burst): number {
    const within = this.#owner !== undefined && !this.#owner.named && !this.#owner.programme;
    return within ? T.WITHIN : first - this.#lastUnknown < T.AFTERMATH ? T.AFTER : 0;
  }

  /** After a first stage, only what that finds plausible over a steady background is worth the second's cost. */
  #examineAll(burst: Burst): void {
    if (this.#owner || burst.examined === burst.last) return;
    const scored = this.#hop?.scores !== undefined;
    const plausible = (burst.best?.candidate.odds ?? 0) > Math.min(this.threshold, 0) + T.WORTH - T.UNEXAMINED;
    if (scored && !(burst.calm && plausible)) return;
    burst.examined = burst.last;
    const found = this.#examine(burst);
    const candidate = found && { ...found, odds: found.odds - this.#wariness(burst) - T.LATE * Number(burst.hops > T.LONGISH) };
    const single =
      !scored || this.#lastOnset <= burst.first + 2 || this.#lastOnset === this.#now || burst.best?.candidate.contested;
    if (candidate)
      burst.offer(candidate, this.#now, this.#lastOnset, T.OVERRULE ? single : burst.best?.candidate.contested);
  }

  /** The log odds to spare that a report needs now. The less has been heard, the surer it must be. */
  #caution({ best, first, last }: Burst): number {
    const age = this.#now - (this.#owner ? (best?.onset ?? first) : first) + 1;
    if (age < T.YOUNG) return Number.POSITIVE_INFINITY;
    return Math.min(T.EARLY * Math.max(0, 1 - age / T.MATURE), last < this.#now ? T.PASSED : T.EARLY);
  }

  /** Reports the best candidate if it has `spare` log odds to spare, or without that if this is its last chance. */
  #decide(burst: Burst, spare?: number): boolean {
    if (!burst.best || (T.NAMEFAINT === 0 && burst.isFaint && !this.#owner)) return false;
    const { candidate, at } = burst.best;
    if (candidate.ignored || this.#openSounds().includes(candidate.sound)) return false;
    const waiting = spare !== undefined && this.#now - at < T.STALE;
    if (
      waiting
        ? candidate.contested || candidate.odds < Math.max(this.threshold, -1) + spare
        : candidate.odds < this.threshold
    )
      return false;
    this.#report(burst, true);
    return true;
  }

  /** The burst is over, so what is left of it gets its answer. */
  #settle(burst: Burst): void {
    this.#examineAll(burst);
    this.#burst = undefined;
    if (this.#owner || !burst.isFaint) this.#settled = this.#now;
    const covered = this.#open.some(({ named, last }) => named && last >= burst.last - 2 && last < this.#now);
    if (!this.#decide(burst) && !this.#owner && !covered && !burst.isFaint)
      this.#report(burst, false);
    if (this.#owner && !this.#owner.named && !this.#owner.programme && !this.#owner.candidate?.ignored) this.#lastUnknown = burst.last;
    this.#owner = undefined;
  }

  #report(burst: Burst, named: boolean, programme = false): void {
    const { background, last, best } = burst;
    const within = this.#owner !== undefined || (named && !burst.calm);
    const track: Open = {
      first: within ? Math.min(last, Math.max(burst.first, best?.onset ?? 0)) : burst.first,
      last,
      background,
      candidate: best?.candidate,
      named,
      level: levelOf(burst.peak, background),
      programme,
      sudden: true,
      reported: this.#now,
      plateau: this.#owner ? undefined : burst.plateau,
    };
    const goesOn = this.#burst === burst;
    if (goesOn) this.#open.push(track);
    this.#reports.push({ state: goesOn ? "begun" : "whole", track });
    [this.#owner, burst.best] = [track, undefined];
  }

  /** What runs on without an onset: a taught sound that was on from the start or crept in, and talk or music. */
  #watchBackground(hop: Hop, active: boolean): void {
    const candidate = hop.scores?.running();
    const sound = candidate && !candidate.ignored && candidate.odds >= this.threshold ? candidate.sound : -1;
    this.#running = { sound, hops: sound === this.#running.sound ? this.#running.hops + 1 : 1 };
    this.#programmeHops = hop.programme > 0.7 ? this.#programmeHops + Number(!active) : 0;
    const begin = (hops: number, named: boolean): void => {
      const [now, background] = [this.#now, this.#background.spectrum.slice()];
      const first = now - hops < T.LONG ? 0 : now - hops + 1;
      const level = levelOf(totalOf(hop.spectrum), background);
      const track = {
        first,
        last: now,
        background,
        candidate,
        named,
        level,
        programme: !named,
        sudden: false,
        reported: now,
      };
      this.#open.push(track);
      this.#reports.push({ state: "begun", track });
    };
    if (sound >= 0 && this.#running.hops >= T.RUNS && !this.#openSounds().includes(sound))
      begin(this.#running.hops, true);
    const explained = this.#open.some(({ programme, plateau }) => programme || plateau?.unbroken);
    if (this.#programmeHops >= T.RUNS && !explained && !this.#burst) begin(this.#programmeHops, false);
  }
}
