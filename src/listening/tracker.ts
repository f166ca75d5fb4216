// The event policy: when a sound opens, holds and ends, which of two rivals wins, and what is unknown.
// It takes scores and gives reports, and knows nothing of audio, labels or clocks. Times are in hops.
import { Background, contrastOf, levelOf, type Plateau, totalOf } from "./background.ts";
import { Burst, type Moment } from "./burst.ts";
import { CHANCES, HOPS, MARGINS } from "./policy.ts";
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
  /** Whether it began as speech. */
  speech: boolean;
  /** Whether it began in the foreground, and was not found running in the background. */
  sudden: boolean;
  /** For a pattern that was put together from several tracks, the first of them. */
  lead?: Track;
}

/** A track is reported once as "whole", or as "begun" and later as "ended". */
export interface Report {
  state: "whole" | "begun" | "ended";
  track: Track;
}

interface Open extends Track {
  reported: number;
  /** The last hop at which the background was like it. */
  scored?: number;
  plateau?: Plateau;
}

/** Talk that has gone on for a while may pause for longer. */
function hangoverOf({ programme, sudden, first, last }: Track): number {
  return programme && (!sudden || last - first > HOPS.longTalk) ? HOPS.talkPause : HOPS.hangover;
}

export class Tracker {
  /** The log odds at which a sound is named. */
  threshold = 0;
  readonly #examine: Examine;
  readonly #background = new Background();
  readonly #reports: Report[] = [];
  #open: Open[] = [];
  #burst?: Burst;
  #moment?: Moment;
  /** The last hop that is accounted for, and the last of an unknown sound. */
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
    return this.#moment?.now ?? -1;
  }

  step(hop: Hop): Report[] {
    const [before, now] = [this.#moment, this.now + 1];
    const onset = hop.onset > CHANCES.onset && !(before && before.hop.onset > CHANCES.onset);
    const active = hop.activity > (this.#burst ? CHANCES.goesOn * this.#burst.activity : CHANCES.starts);
    const moment = { hop, now, lastOnset: onset ? now : (before?.lastOnset ?? -1), threshold: this.threshold };
    this.#moment = moment;
    this.#background.learn(hop, active);
    if (onset && this.#burst) this.#interrupt(this.#burst, moment);
    for (const track of this.#open) if (this.#holds(track, moment, active)) track.last = now;
    this.#close((track) => now - track.last >= hangoverOf(track));
    if (active) this.#burst ??= this.#newBurst(moment);
    if (this.#burst) this.#follow(this.#burst, moment, active);
    this.#watchBackground(moment, active);
    hop.settle(this.#taughtHops(now));
    return this.#reports.splice(0);
  }

  /** Ends all that is open. */
  finish(): Report[] {
    if (this.#burst && this.#moment) this.#settle(this.#burst, this.#moment);
    this.#close(() => true);
    return this.#reports.splice(0);
  }

  /** After teaching, gives each sound its new index, or -1 if it is gone. */
  renumber(indexOf: (sound: number) => number): void {
    for (const track of this.#open) track.candidate &&= { ...track.candidate, sound: indexOf(track.candidate.sound) };
    this.#burst?.forget();
    this.#running.hops = 0;
  }

  #openSounds(): number[] {
    return this.#open.flatMap(({ named, candidate }) =>
      named && candidate && candidate.sound >= 0 ? candidate.sound : [],
    );
  }

  #isProgrammeOn(): boolean {
    return this.#open.some(({ programme }) => programme);
  }

  /** How many of the last hops held a named sound. */
  #taughtHops(now: number): number {
    let first = now + 1;
    for (const track of [...this.#open, ...this.#reports.map(({ track }) => track)])
      if (track.named && track.sudden) first = Math.min(first, track.first);
    return Math.min(now + 1 - first, HOPS.long + HOPS.hangover);
  }

  #newBurst({ hop, now }: Moment): Burst {
    const first = this.#background.beganWith(hop) ? 0 : now - this.#background.faintEdge(now - this.#settled - 1);
    const { spectrum, unrest } = this.#background;
    const calm = unrest < CHANCES.unrest && !this.#isProgrammeOn();
    return new Burst(first, spectrum.slice(), calm, first - this.#lastUnknown < HOPS.aftermath ? MARGINS.aftermath : 0);
  }

  /** At a new onset another sound may be beginning, so the burst is judged on what has been heard of it alone. */
  #interrupt(burst: Burst, moment: Moment): void {
    if (burst.hops < 3) return;
    const over = burst.owner && !this.#open.includes(burst.owner as Open);
    if (over || burst.owner?.programme || (!burst.owner && burst.isSpeech && this.#isProgrammeOn()))
      this.#settle(burst, moment);
    else if (burst.isDoubtful || burst.yieldsTo(moment.hop)) this.#burst = undefined;
    else if (moment.hop.scores) {
      burst.examine(this.#examine, moment);
      this.#decide(burst, moment, MARGINS.paused);
    }
  }

  #holds(track: Open, { hop, now, lastOnset, threshold }: Moment, active: boolean): boolean {
    const owns = active && this.#burst?.owner === track;
    if (owns) track.level = Math.max(track.level, levelOf(totalOf(hop.spectrum), track.background));
    // Talk and music begin like any sound, and only show what they are as they go on.
    if (!track.named && hop.programme > CHANCES.likelyProgramme && !this.#isProgrammeOn()) track.programme = true;
    if (track.plateau?.holds(hop.spectrum)) return true;
    if (track.programme)
      return owns || hop.programme > CHANCES.lingeringProgramme || (active && this.#burst?.isSpeech === true);
    if (!track.named || !hop.scores) return owns;
    if (owns && lastOnset <= track.reported) return true;
    const [{ sound }, least] = [track.candidate as Candidate, Math.min(threshold, 0)];
    if (sound < 0) return false;
    if (active && hop.scores.foreground(sound) > least + MARGINS.holdAhead) return true;
    // The background's score lingers, so the level says when the sound has stopped. One that was found running is
    // part of its own background.
    const stopped = contrastOf(hop.spectrum, track.background) < (track.sudden ? 2 : 0.25);
    if (hop.scores.background(sound) > least + MARGINS.holdBehind) track.scored = now;
    return !stopped && now - (track.scored ?? Number.NEGATIVE_INFINITY) <= (track.sudden ? 0 : HOPS.unscored);
  }

  #close(isOver: (track: Open) => boolean): void {
    for (const track of this.#open.filter(isOver)) {
      this.#open = this.#open.filter((other) => other !== track);
      this.#reports.push({ state: "ended", track });
      if (track.named && track.candidate?.sound === this.#running.sound) this.#running.hops = -HOPS.lingering;
    }
  }

  #follow(burst: Burst, moment: Moment, active: boolean): void {
    const { hop, now } = moment;
    const talking = burst.calm && hop.programme > CHANCES.likelyProgramme && !this.#isProgrammeOn();
    const lasting = !burst.owner && (burst.plateau.holds(hop.spectrum) || talking);
    if (active || lasting) burst.last = now;
    if (active) burst.add(moment, this.#openSounds());
    const due = burst.last === now ? HOPS.examined.includes(burst.hops) : burst.last === now - 1;
    if (due && hop.scores) burst.examine(this.#examine, moment);
    if (now - burst.last >= HOPS.pause) this.#settle(burst, moment);
    else if (!this.#decide(burst, moment, burst.caution(now)) && burst.last === now && burst.hops >= HOPS.long)
      this.#conclude(burst, moment, talking);
  }

  #decide(burst: Burst, moment: Moment, margin?: number): boolean {
    const decided =
      burst.isDecided(moment, margin) && !this.#openSounds().includes(burst.best?.candidate.sound as number);
    if (decided) this.#report(burst, moment, true, false);
    return decided;
  }

  /** Gives the burst its answer, unless it has one, or is only the background or more of a sound that is open. */
  #conclude(burst: Burst, moment: Moment, talking: boolean): void {
    burst.examine(this.#examine, moment);
    if (this.#decide(burst, moment) || burst.owner) return;
    const covered = this.#open.some(({ named, last }) => named && last >= burst.last - 2 && last < moment.now);
    const programme = this.#isProgrammeOn() || moment.hop.programme > CHANCES.lingeringProgramme;
    const usual = (burst.isFamiliar && programme) || (burst.isSpeech && this.#isProgrammeOn());
    // A word is a sound like any other, but speech that goes on is talk.
    const talk = talking || (burst.isSpeech && burst.hops >= HOPS.long && !this.#isProgrammeOn());
    // At the start of a stream, the encoder cannot tell a sound from what was always there.
    const faint = burst.isDoubtful || (burst.activity < CHANCES.noticed && burst.first >= HOPS.young);
    if (talk || !(covered || usual || faint)) this.#report(burst, moment, false, talk);
  }

  #settle(burst: Burst, moment: Moment): void {
    this.#burst = undefined;
    this.#conclude(burst, moment, false);
    if (!burst.owner) return;
    if (burst.plateau.unbroken) this.#background.adopt();
    this.#settled = Math.min(moment.now, burst.last + 1);
    const { named, programme, candidate } = burst.owner as Track;
    if (!named && !programme && !candidate?.ignored) this.#lastUnknown = burst.last;
  }

  #report(burst: Burst, { now }: Moment, named: boolean, programme: boolean): void {
    const { last, best, owner } = burst;
    // Among other sounds, a burst's beginning says little about this one's.
    const among = owner !== undefined || (named && !burst.calm);
    const background = among ? this.#background.spectrum.slice() : burst.background;
    const track: Open = {
      first: among ? Math.min(last, Math.max(burst.first, best?.onset ?? 0)) : burst.first,
      last,
      background,
      candidate: best && !named && burst.isIgnored ? { ...best.candidate, ignored: true } : best?.candidate,
      named,
      level: levelOf(burst.peak, background),
      programme,
      speech: burst.isSpeech,
      sudden: true,
      reported: now,
      plateau: owner ? undefined : burst.plateau,
    };
    this.#begin(track, this.#burst === burst);
    [burst.owner, burst.best] = [track, undefined];
  }

  #begin(track: Open, goesOn: boolean): void {
    if (goesOn) this.#open.push(track);
    this.#reports.push({ state: goesOn ? "begun" : "whole", track });
  }

  /** Reports sounds that have no onset: a taught sound that was on from the start or crept in, and talk or music. */
  #watchBackground({ hop, now, threshold }: Moment, active: boolean): void {
    const candidate = hop.scores?.running();
    const sound = candidate && !candidate.ignored && candidate.odds >= threshold ? candidate.sound : -1;
    this.#running = { sound, hops: sound === this.#running.sound ? this.#running.hops + 1 : 1 };
    this.#programmeHops = hop.programme > CHANCES.programme ? this.#programmeHops + Number(!active) : 0;
    const found = (hops: number, named: boolean): void => {
      const background = this.#background.spectrum.slice();
      const span = { first: now - hops < HOPS.long ? 0 : now - hops + 1, last: now, background };
      const level = levelOf(totalOf(hop.spectrum), background);
      const kind = { named, programme: !named, speech: false, sudden: false, candidate: named ? candidate : undefined };
      this.#begin({ ...span, ...kind, level, reported: now }, true);
    };
    if (sound >= 0 && this.#running.hops >= HOPS.running && !this.#openSounds().includes(sound))
      found(this.#running.hops, true);
    const explained = this.#burst || this.#open.some(({ programme, plateau }) => programme || plateau?.unbroken);
    if (this.#programmeHops >= HOPS.running && !explained) found(this.#programmeHops, false);
  }
}
