// Stands between the tracker and the events. It holds back what is reported of a family until the family's check has
// heard enough, and gives one event for one pattern. Reports of other sounds pass at once.
import { CHANCES, HOPS } from "../listening/policy.ts";
import type { Candidate } from "../listening/scores.ts";
import type { Report, Track } from "../listening/tracker.ts";
import type { Family } from "./family.ts";
import { POLL, type Surroundings, Watch } from "./watch.ts";

/** The stream that the tracker hears. */
export interface Timeline extends Pick<Surroundings, "recall" | "startOf" | "endOf"> {
  /** The second at which a hop was complete. */
  readAt(hop: number): number;
}

/** A sound is named from the log odds `general` on, once its own shift has been added. The tracker's odds have it. */
export interface Thresholds {
  general: number;
  shiftOf(sound: number): number;
}

export interface Checks extends Pick<Surroundings, "examine"> {
  familyOf(sound: number): Family | undefined;
}

/** The log odds from which an unknown sound is worth a check, which can add to them. */
export const PLAUSIBLE = -4;
/** Hops without activity after which a sound is over. */
const QUIET_HOPS = 3;

export class PatternFollower {
  /** Change it only after `finish`, as the families are new. */
  checks?: Checks;
  thresholds: Thresholds = { general: 0, shiftOf: () => 0 };
  readonly #timeline: Timeline;
  readonly #around: Surroundings;
  readonly #watches = new Map<Family, Watch>();
  /** The tracks that were held back, each with whether it has ended. */
  readonly #held = new WeakMap<Track, boolean>();
  /** For each family, the time up to which the audio is accounted for. */
  readonly #settled = new WeakMap<Family, number>();
  readonly #reports: Report[] = [];
  #now = 0;
  #lastProgramme = Number.NEGATIVE_INFINITY;

  constructor(timeline: Timeline) {
    const [zero, one] = [timeline.readAt(0), timeline.readAt(1)];
    this.#timeline = timeline;
    this.#around = {
      recall: (start, end) => timeline.recall(start, end),
      startOf: (track) => timeline.startOf(track),
      endOf: (track) => timeline.endOf(track),
      isSounding: ({ last }) => last > this.#now - QUIET_HOPS,
      isBusy: () => this.#now - this.#lastProgramme < HOPS.talkPause,
      hopAt: (time) => Math.max(0, Math.min(this.#now, Math.ceil((time - zero) / (one - zero) + 0.25))),
      examine: (samples) => (this.checks as Checks).examine(samples),
      naming: (given) => {
        const candidate = this.#shifted(given, 1);
        return { candidate, named: !candidate.ignored && candidate.odds >= this.thresholds.general };
      },
      report: (report) => this.#reports.push(report),
      handBack: (track) => {
        this.#reports.push({ state: this.#held.get(track) ? "whole" : "begun", track });
        this.#held.delete(track);
      },
    };
  }

  /** Takes the tracker's reports of hop `now`, and the chance that someone talks or music plays. */
  step(reports: Report[], now: number, programme: number): Report[] {
    this.#now = now;
    if (programme > CHANCES.likelyProgramme) this.#lastProgramme = now;
    return this.#advance(reports, true);
  }

  /** Takes the tracker's last reports, and decides all that is held back on what has been heard. */
  finish(reports: Report[] = []): Report[] {
    return this.#advance(reports, false);
  }

  #advance(reports: Report[], live: boolean): Report[] {
    for (const report of reports) this.#take(report);
    const time = this.#timeline.readAt(this.#now);
    for (const [family, watch] of this.#watches) {
      // Talk and music only show what they are as they go on.
      for (const track of watch.open) if (track.programme) watch.drop(track);
      if ((live && time < watch.due) || watch.advance(time, live)) continue;
      this.#settled.set(family, watch.since);
      this.#watches.delete(family);
    }
    return this.#reports.splice(0);
  }

  #take(report: Report): void {
    const { state, track } = report;
    if (this.#held.has(track)) {
      this.#held.set(track, true);
      for (const { open } of this.#watches.values()) open.delete(track);
      return;
    }
    const candidate = track.candidate && this.#shifted(track.candidate, -1);
    const family = state !== "ended" && !track.programme && candidate && this.checks?.familyOf(candidate.sound);
    const current = family ? this.#watches.get(family) : undefined;
    if (!family || !(track.named || (!track.speech && (current || candidate.odds > PLAUSIBLE)))) {
      this.#reports.push(report);
      return;
    }
    this.#held.set(track, state === "whole");
    const settled = current?.since ?? this.#settled.get(family);
    // The tracker can be slower than a check, and report what is already accounted for.
    if (settled !== undefined && family.searches && this.#timeline.endOf(track) < settled + POLL / 2) return;
    const watch = current ?? new Watch(family, this.#around, track, candidate, settled ?? 0);
    this.#watches.set(family, watch);
    watch.add(report, candidate);
  }

  #shifted(candidate: Candidate, sign: number): Candidate {
    return { ...candidate, odds: candidate.odds + sign * this.thresholds.shiftOf(candidate.sound) };
  }
}
