// The taught words, which are all alike to an embedding if one voice says them.
import { argMax, mean } from "../engine/arrays.ts";
import { RATE } from "../engine/spectrum.ts";
import { type Family, type Lead, type Outcome, REFUSED, type Wait } from "./family.ts";
import { isBrief, logDistance, USUAL_SPREAD, utteranceOf, type Word } from "./words.ts";

/** Of a word's expected spread, the share that is its own. Four takes measure that poorly. */
const OWN_SHARE = 0.35;
/** The log odds weigh the log distance's excess over the spread, and the embedding's cosine. They are even at EVEN. */
const WEIGHT = { excess: 14, cosine: 10 };
const EVEN = { excess: 0.3, cosine: 0.85 };
/** The most that they may lie above the embedding's own. */
const MOST_GAIN = 2;
/** The words that the embedding ranks first are compared. */
const CANDIDATES = 3;
const LONGEST_SECONDS = 3.5;

export class WordFamily implements Family {
  readonly reach = 0.4;
  readonly searches = false;
  readonly #words: Map<number, Word>;
  readonly #spread: number;

  constructor(words: Map<number, Word>) {
    this.#words = words;
    this.#spread = mean([USUAL_SPREAD, ...[...words.values()].map(({ spread }) => spread)]);
  }

  check({ samples, candidate, sounding, examine }: Lead): Wait | Outcome {
    const seconds = samples.length / RATE;
    if (sounding && seconds < LONGEST_SECONDS) return { until: seconds };
    const { excerpt, scores } = examine();
    const heard = utteranceOf(excerpt);
    const refusal = { candidate: { ...candidate, odds: Math.min(candidate.odds, REFUSED) }, accepted: false };
    if (sounding || !scores || !isBrief(heard)) return { ...refusal, counted: false, pause: 0 };
    const ranked = [...this.#words].sort(([a], [b]) => scores[b] - scores[a]).slice(0, CANDIDATES);
    const odds = ranked.map(([sound, { takes, spread }]) => {
      const excess = logDistance(heard, takes) - OWN_SHARE * spread - (1 - OWN_SHARE) * this.#spread;
      return WEIGHT.excess * (EVEN.excess - excess) + WEIGHT.cosine * (scores[sound] - EVEN.cosine);
    });
    const best = argMax(odds);
    return {
      candidate: { ...candidate, sound: ranked[best][0], odds: Math.min(odds[best], candidate.odds + MOST_GAIN) },
      accepted: odds[best] > 0,
      counted: false,
      pause: 0,
    };
  }
}
