// Sounds that are made of like strokes, and differ in count, rhythm, pitch or order.
import { quantile } from "../engine/arrays.ts";
import { RATE } from "../engine/spectrum.ts";
import type { Candidate } from "../listening/scores.ts";
import { type Family, type Lead, type Outcome, REFUSED, type Wait } from "./family.ts";
import { gapsOf, isPitched, type Pattern, stepsOf, strokesOf } from "./pattern.ts";
import { nextGap, predictionError } from "./rhythm.ts";
import { FRAME_SECONDS, type Stroke, StrokeFinder } from "./strokes.ts";

/** A stroke may come this many times later than it is expected. */
const SLACK = 1.45;
/** The seconds by which two detectors, or a detector and the embedding, may place one onset apart. */
const [SAME_ONSET, SAME_SOUND] = [0.15, 0.4];
/** The log odds that an accepted pattern adds for each stroke after the first, and at most. A pitch doubles them. */
const EVIDENCE = { stroke: 1.5, most: 6 };

/** What one pattern makes of the audio. */
interface Match {
  sound: number;
  pattern: Pattern;
  /** All strokes up to a silence that is too long for the family. */
  run: Stroke[];
  /** The first of them, as far as they are how the pattern goes. */
  followed: Stroke[];
  /** Its prediction error, if they are all of it and silence follows. */
  error?: number;
  /** The time up to which it has to hear before it can say. */
  until: number;
}

export interface Members {
  patterns: Map<number, Pattern>;
  /** Sounds like these that have no fixed pattern, such as any knocking, with the pause that each may make. */
  loose: Map<number, number>;
  /** The stroke counts of the ignored examples, and whether one of those is a look-alike of this family. */
  ignoredCounts: Set<number>;
  ignoresLookAlikes: boolean;
}

function endOf(strokes: Stroke[]): number {
  const { at, length } = strokes[strokes.length - 1];
  return at + length;
}

function lastOnset({ followed }: Match): number {
  return followed.at(-1)?.at ?? Number.NEGATIVE_INFINITY;
}

export class StrokeFamily implements Family {
  readonly reach: number;
  readonly searches: boolean;
  readonly #members: Members;

  constructor(members: Members) {
    const spans = [...members.patterns.values()].map(({ gaps }) => gaps.reduce((sum, gap) => sum + gap, 0));
    this.#members = members;
    this.searches = members.patterns.size > 0;
    this.reach = 0.3 + SLACK * Math.max(0, ...spans);
  }

  check(lead: Lead): Wait | Outcome {
    const { patterns } = this.#members;
    const finder = this.searches && new StrokeFinder(lead.samples, lead.background);
    const busy = this.searches && lead.isBusy();
    const views = [...patterns]
      .map(([sound, pattern]) => {
        const strokes = finder ? strokesOf(pattern, finder, busy) : [];
        // Without a count to keep, a stroke that is still going on counts again.
        const isNew = ({ at, length }: Stroke): boolean =>
          (pattern.rhythm ? at : at + length - SAME_ONSET) >= lead.since;
        return { sound, pattern, strokes: strokes.filter(isNew) };
      })
      .filter(({ strokes }) => strokes.length > 0);
    if (finder) finder.dispose();
    const gaps = views.flatMap(({ pattern }) => pattern.gaps);
    const longest = SLACK * Math.max(0, ...gaps);
    const matches = views.flatMap(({ sound, pattern, strokes }) => {
      const run = runAround(strokes, lead.onset, Math.max(longest, pattern.rhythm ? 0 : pattern.pause));
      return run.length > 0 ? { sound, pattern, run, ...follow(pattern, run, gaps) } : [];
    });
    const until = Math.max(...matches.map((match) => match.until));
    if (lead.live && until > lead.samples.length / RATE) return { until };

    // A pattern that ends early does not count if the strokes went on as another one does.
    const furthest = Math.max(...matches.map(lastOnset));
    const [best] = matches
      .filter((match) => (match.error ?? 1) < 1 && lastOnset(match) > furthest - SAME_ONSET)
      .sort((a, b) => b.followed.length - a.followed.length || this.#rank(a, lead) - this.#rank(b, lead));
    return best ? this.#accepted(best, lead.candidate) : this.#unmatched(matches, lead.candidate, longest);
  }

  /** Patterns with the same strokes on other surfaces are for the embedding to tell apart. */
  #rank({ sound, error = 1 }: Match, { candidate }: Lead): number {
    return error - (sound === candidate.sound ? 0.5 : 0);
  }

  #accepted({ sound, pattern, followed, error = 1 }: Match, candidate: Candidate): Outcome {
    const evidence = Math.min(
      EVIDENCE.most,
      EVIDENCE.stroke * (isPitched(pattern) ? Math.max(1, 2 * (followed.length - 1)) : followed.length - 1),
    );
    const ignored = candidate.ignored && (followed.length === 1 || this.#members.ignoredCounts.has(followed.length));
    return {
      candidate: { sound, odds: candidate.odds + evidence * (1 - error), ignored },
      accepted: true,
      span: [followed[0].at, endOf(followed)],
      counted: followed.length > 1,
      pause: pattern.pause,
    };
  }

  /** Strokes of no fixed count may still be a sound of which only the pitch is fixed, or nothing. */
  #unmatched(matches: Match[], candidate: Candidate, longestGap: number): Outcome {
    const { loose, ignoresLookAlikes } = this.#members;
    const pitched = matches
      .filter(({ pattern }) => !pattern.rhythm)
      .map(({ sound, pattern }) => [sound, pattern.pause]);
    const options = [...pitched, ...loose];
    const [sound, pause = 0] = options.find(([each]) => each === candidate.sound) ?? options[0] ?? [];
    const { run = [] } = matches.toSorted((a, b) => b.run.length - a.run.length)[0] ?? {};
    const heard = {
      span: run.length > 0 ? ([run[0].at, endOf(run)] as [number, number]) : undefined,
      counted: sound === undefined && run.length > 0,
      pause: Math.max(pause, longestGap - (run.at(-1)?.length ?? 0)),
    };
    if (sound !== undefined) return { ...heard, candidate: { ...candidate, sound }, accepted: true };
    const ignored = candidate.ignored || ignoresLookAlikes;
    return { ...heard, candidate: { ...candidate, odds: Math.min(candidate.odds, REFUSED), ignored }, accepted: false };
  }
}

/** The first strokes that reach up to `onset` with no gap longer than `longestGap`. */
function runAround(strokes: Stroke[], onset: number, longestGap: number): Stroke[] {
  const starts = [0, ...gapsOf(strokes).flatMap((gap, index) => (gap > longestGap ? index + 1 : []))];
  const runs = starts.map((first, index) => strokes.slice(first, starts[index + 1]));
  return runs.find((run) => endOf(run) > onset - SAME_SOUND) ?? [];
}

/** Takes the strokes one by one, for as long as each comes when the pattern's network expects it. */
function follow(pattern: Pattern, run: Stroke[], familyGaps: number[]): Pick<Match, "followed" | "error" | "until"> {
  const { rhythm, detector } = pattern;
  const latency = (detector.window + 4) * FRAME_SECONDS;
  const steps = stepsOf(run, pattern.voices);
  for (let count = 1; rhythm; count++) {
    const [followed, { at, length }] = [run.slice(0, count), run[count - 1]];
    const expected = nextGap(rhythm, steps.slice(0, count));
    // The newest stroke may not be over yet, so it is given until its end.
    const open = count === run.length && length < SLACK * Math.max(1.2, ...pattern.gaps);
    if (expected === undefined) return { followed: followed.slice(0, -1), until: open ? at + length + SAME_ONSET : 0 };
    // A complete pattern waits for one gap more, as a further stroke would make it another count.
    const gaps = count > 1 ? gapsOf(followed) : familyGaps;
    const wait = SLACK * (expected || (gaps.length > 0 ? quantile(gaps, 0.5) : 0));
    const goesOn = count < run.length && run[count].at - at <= wait;
    if (goesOn && expected > 0) continue;
    if (goesOn) return { followed, until: 0 };
    const until = at + Math.max(wait + latency, length + SAME_ONSET);
    return { followed, until, error: expected > 0 ? undefined : predictionError(rhythm, steps.slice(0, count)) };
  }
  return { followed: [], until: 0 };
}
