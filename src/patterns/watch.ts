// Follows one family, from the tracker's first report of it until its sounds have stopped. Times are in seconds.
import { release } from "../engine/load.ts";
import type { Candidate } from "../listening/scores.ts";
import type { Report, Track } from "../listening/tracker.ts";
import type { Family, Lead, Outcome } from "./family.ts";

/** What a watch needs of the stream and of its follower. */
export interface Surroundings extends Pick<Lead, "isBusy"> {
  recall(start: number, end: number): Float32Array;
  startOf(track: Track): number;
  endOf(track: Track): number;
  /** Whether the tracker has heard it in the last few hops. */
  isSounding(track: Track): boolean;
  hopAt(time: number): number;
  examine(samples: Float32Array): ReturnType<Lead["examine"]>;
  /** A track's candidate, and whether it gives the name, for these odds. */
  naming(candidate: Candidate): Pick<Track, "candidate" | "named">;
  report(report: Report): void;
  /** Reports a track that was held back as the tracker gave it. */
  handBack(track: Track): void;
}

/** The longest audio that is checked, and how often it is while an event goes on. */
export const LONGEST_CHECK = 19;
export const POLL = 0.5;
/** A search also hears this much of what is accounted for. */
const CONTEXT = 1;
/** The log odds that a further round of a pattern adds. */
const ROUND_ODDS = 2;

/** An outcome, and the end of the last sound that belongs to it. Without a `track`, it is not reported. */
interface Ongoing {
  outcome: Outcome;
  end: number;
  track?: Track;
}

const NOTHING: Outcome = { candidate: { sound: -1, odds: 0 }, accepted: false, counted: false, pause: 0 };

function secondsOf({ span: [start, end] = [0, 0] }: Outcome): number {
  return end - start;
}

/** Whether `next`, which begins at `start`, is more of the same. */
function continues({ outcome, end }: Ongoing, next: Outcome, start: number): boolean {
  // The tail of a long run of strokes is no pattern of its own.
  if (!outcome.accepted) return start < end + outcome.pause;
  // One round of an alarm may be misheard.
  const same = next.accepted
    ? next.candidate.sound === outcome.candidate.sound
    : secondsOf(next) > secondsOf(outcome) / 2;
  return same && start < end + outcome.pause + POLL;
}

function reinforced(before: Outcome, next: Outcome): Outcome {
  const odds = Math.max(before.candidate.odds, next.candidate.odds) + (next.counted ? ROUND_ODDS : 0);
  return { ...next, candidate: { ...next.candidate, odds } };
}

export class Watch {
  /** The tracker's tracks that are held back and have not ended. */
  readonly open = new Set<Track>();
  /** The audio before this time is accounted for. */
  since: number;
  /** When to check next. */
  due = 0;
  readonly #family: Family;
  readonly #around: Surroundings;
  /** The tracks that wait for an outcome; the first of them, or the last that did; and their likeliest candidate. */
  #leads: Track[] = [];
  #first: Track;
  #candidate: Candidate;
  #onset: number;
  #ongoing?: Ongoing;

  /** `settled` is the time up to which an earlier watch has accounted for the audio. */
  constructor(family: Family, around: Surroundings, first: Track, candidate: Candidate, settled: number) {
    this.#family = family;
    this.#around = around;
    this.#first = first;
    this.#candidate = candidate;
    this.#onset = around.startOf(first);
    this.since = Math.max(settled, this.#onset - family.reach);
  }

  add({ state, track }: Report, candidate: Candidate): void {
    if (this.#leads.push(track) === 1) this.#first = track;
    if (this.#first === track || candidate.odds > this.#candidate.odds) this.#candidate = candidate;
    if (state === "begun") this.open.add(track);
    this.due = 0;
  }

  /** Gives up a track that has turned out to be something else. */
  drop(track: Track): void {
    this.open.delete(track);
    this.#leads = this.#leads.filter((other) => other !== track);
    this.#around.handBack(track);
  }

  /** Checks the audio up to `time`, and returns whether to go on watching. Unless it is `live`, no more will come. */
  advance(time: number, live: boolean): boolean {
    const sounding = live && [...this.open].some((track) => this.#around.isSounding(track));
    const idle = this.#leads.length === 0 && !this.#family.searches;
    const outcome = idle ? NOTHING : this.#check(time, live, sounding);
    if (!outcome) return true;
    const { span } = outcome;
    const leads = this.#leads.filter((track) => !span || this.#around.startOf(track) < span[1]);
    this.#leads = this.#leads.filter((track) => !leads.includes(track));
    if (span || leads.length > 0) this.#conclude(outcome, leads, live);

    const ongoing = this.#ongoing;
    // A sound without a count lasts for as long as the tracker hears it.
    const uncounted = ongoing?.track && !ongoing.outcome.counted;
    if (uncounted) ongoing.end = Math.max(ongoing.end, ...[...this.open].map((track) => this.#around.endOf(track)));
    if (ongoing?.track) ongoing.track.last = this.#around.hopAt(ongoing.end);
    const lapse = ongoing ? ongoing.end + ongoing.outcome.pause : 0;
    if (!(live && (time < lapse || (uncounted && this.open.size > 0)))) this.#end();
    this.since = this.#onset =
      span?.[1] ?? Math.max(this.since, this.#ongoing ? this.#ongoing.end - POLL : time - POLL);
    this.due = this.#leads.length > 0 ? time : Math.min(time + POLL, time < lapse ? lapse : Number.POSITIVE_INFINITY);
    // While the tracker holds a sound open, it reports no more of it.
    return live && (this.#ongoing !== undefined || this.#leads.length > 0 || (sounding && this.#family.searches));
  }

  /** The outcome with its span in the stream's time, or nothing if more has to be heard first. */
  #check(time: number, live: boolean, sounding: boolean): Outcome | undefined {
    const origin = Math.max(0, this.since - (this.#family.searches ? CONTEXT : 0), time - LONGEST_CHECK);
    const samples = this.#around.recall(origin, time);
    const { background, sudden } = this.#first;
    const result = this.#family.check({
      samples,
      // A sound that was found running is part of its own background.
      background: sudden ? background : background.map(() => 0),
      since: this.since - origin,
      onset: this.#onset - origin,
      candidate: this.#candidate,
      live: live && origin <= this.#onset,
      sounding,
      isBusy: () => this.#around.isBusy(),
      examine: () => this.#around.examine(samples),
    });
    release(samples);
    if (!("until" in result))
      return { ...result, span: result.span && [origin + result.span[0], origin + result.span[1]] };
    this.due = origin + result.until;
    return undefined;
  }

  /** Adds the outcome to what is going on, if it is more of the same, and otherwise reports it. */
  #conclude(given: Outcome, leads: Track[], live: boolean): void {
    const [around, ongoing] = [this.#around, this.#ongoing];
    const [start, end] = given.span ?? [around.startOf(leads[0]), around.endOf(leads[leads.length - 1])];
    const repeats = ongoing && continues(ongoing, given, start);
    // Each round of an alarm that was too doubtful to name makes it likelier.
    const doubted = repeats && given.accepted && ongoing.outcome.accepted && ongoing.track?.named === false;
    const outcome = doubted ? reinforced(ongoing.outcome, given) : given;
    if (doubted) ongoing.outcome = outcome;
    const more = repeats && !(doubted && around.naming(outcome.candidate).named);
    // A stray stroke in an alarm's pause neither ends the alarm nor makes it longer.
    if (!more && ongoing?.outcome.accepted && !outcome.accepted) return;
    // What neither the tracker nor the check has named stays as the tracker reported it.
    const silent = more ? !ongoing.track : !outcome.accepted && !leads.some(({ named }) => named);
    if (silent) for (const lead of leads.filter(({ named }) => !named)) this.drop(lead);
    if (more) {
      ongoing.end = Math.max(ongoing.end, end);
      return;
    }
    this.#end();
    const track: Track = {
      ...this.#first,
      lead: this.#first,
      ...around.naming(outcome.candidate),
      first: around.hopAt(start),
      last: around.hopAt(end),
      level: Math.max(this.#first.level, ...leads.map(({ level }) => level)),
      programme: false,
    };
    const goesOn = live && (outcome.pause > 0 || (this.open.size > 0 && !outcome.counted));
    if (goesOn) this.#ongoing = { outcome, end, track: silent ? undefined : track };
    if (!silent) around.report({ state: goesOn ? "begun" : "whole", track });
  }

  #end(): void {
    const { track, end = 0 } = this.#ongoing ?? {};
    if (track) this.#around.report({ state: "ended", track: Object.assign(track, { last: this.#around.hopAt(end) }) });
    this.#ongoing = undefined;
  }
}
