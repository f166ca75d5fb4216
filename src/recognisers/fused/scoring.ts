// The first stage while listening: a score for each taught sound at every hop.
import type { HeadSpec } from "../../engine/addon.ts";
import { argMax, concat } from "../../engine/arrays.ts";
import {
  SCORE_ACTIVITY as ACTIVITY,
  SCORE_BANK_COSINE as BANK_COSINE,
  SCORE_COSINES as COSINES,
  SCORE_FAMILIARITY as FAMILIARITY,
} from "../../engine/constants.ts";
import { type Bank, NEIGHBOURS } from "../../learning/bank.ts";
import { EMBEDDINGS } from "../../learning/hops.ts";
import { programmeOf } from "../../learning/stream-encoder.ts";
import type { Scorer } from "../../listening/hop-stream.ts";
import { MARGINS } from "../../listening/policy.ts";
import type { Candidate, Scores } from "../../listening/scores.ts";
import { type Case, firstTerms } from "./confidence.ts";
import { type Ignored, isIgnored } from "./ignoring.ts";
import { CLOSE, hasTwin, type ScoringContext } from "./judge.ts";
import { countOf, prototypeCosinesIn, type Space } from "./space.ts";

/** The share of each pool that lasts from one hop to the next. */
const KEPT = { foreground: 0.78, background: 0.92 };
/** The hops over which the chance of talk or music is averaged. */
const PROGRAMME_HOPS = 20;

/** One embedding's scorer. Its prototypes are the taught sounds', then the ignored ones'. */
class Head {
  /** Absent if there is nothing to compare with. */
  readonly spec?: HeadSpec;
  readonly #taught: number;

  constructor(which: keyof typeof EMBEDDINGS, taught: Space, ignored: Space, bank: Bank) {
    const [embedding, counts] = [EMBEDDINGS[which], [countOf(taught), countOf(ignored)]];
    this.#taught = counts[0];
    if (counts[0] + counts[1] === 0) return;
    const rows = Array.from({ length: embedding.size }, (_, i) =>
      [taught, ignored].map(({ prototypes }, part) => prototypes.subarray(i * counts[part], (i + 1) * counts[part])),
    );
    this.spec = {
      embedding,
      kept: KEPT[which],
      behind: which === "background",
      whitening: taught.whitening,
      prototypes: concat(rows.flat()),
      bank,
      neighbours: NEIGHBOURS,
    };
  }

  /** The highest cosine to what is ignored. */
  ignoredIn(row: Float32Array): number {
    let highest = -1;
    for (let i = COSINES + this.#taught; i < row.length; i++) highest = Math.max(highest, row[i]);
    return highest;
  }
}

/** A sound's cosine to what is left when another is projected out: their partial correlation. */
function partial(own: number, other: number, between: number): number {
  return (own - other * between) / Math.sqrt((1.01 - other * other) * (1.01 - between * between));
}

export class FusedScorer implements Scorer {
  readonly heads: HeadSpec[];
  readonly #context: ScoringContext;
  readonly #foreground: Head;
  readonly #background: Head;
  /** The sounds that can run on. */
  readonly #lasting: number[];
  readonly #prototypeCosines = new Map<number, Float32Array>();
  readonly #twins = new Map<number, boolean>();
  /** The chance that there has lately been talk or music. */
  #programme = 0;

  constructor(context: ScoringContext, ignored: Ignored) {
    const { model, encoders } = context;
    const { foregroundBank, backgroundBank } = encoders.stream;
    this.#context = context;
    this.#foreground = new Head("foreground", model.first, ignored.first, foregroundBank);
    this.#background = new Head("background", model.running, ignored.running, backgroundBank);
    this.#lasting = [...model.sounds.keys()].filter((sound) => model.sounds[sound].running);
    this.heads = [this.#foreground, ...(this.#lasting.length > 0 ? [this.#background] : [])].flatMap(
      ({ spec }) => spec ?? [],
    );
  }

  scoresOf(outputs: Float32Array, [row, backgroundRow]: Float32Array[]): Scores {
    this.#programme += (programmeOf(outputs) - this.#programme) / PROGRAMME_HOPS;
    const which = this.#programme > 0.5 ? "programme" : "stream";
    return {
      foreground: (sound) => this.#foregroundOdds(which, row, row[COSINES + sound], sound),
      background: (sound) => this.#backgroundOdds(backgroundRow, sound),
      leader: (open) => this.#leader(which, row, open),
      running: () => backgroundRow && this.#running(backgroundRow),
    };
  }

  #foregroundOdds(which: Case, row: Float32Array, cosine: number, sound: number, familiarity = 0): number {
    const { model, odds } = this.#context;
    const evidence = { cosine, bankCosine: row[BANK_COSINE], activity: row[ACTIVITY], familiarity };
    return odds(which, firstTerms(evidence, model.sounds[sound].first), sound);
  }

  #backgroundOdds(row: Float32Array, sound: number): number {
    const { running } = this.#context.model.sounds[sound];
    if (!running) return Number.NEGATIVE_INFINITY;
    const evidence = { cosine: row[COSINES + this.#lasting.indexOf(sound)], bankCosine: row[BANK_COSINE], activity: 0 };
    return this.#context.odds("background", firstTerms(evidence, running), sound);
  }

  #leader(which: Case, row: Float32Array, open: number[]): Candidate | undefined {
    const { model } = this.#context;
    const cosines = row.subarray(COSINES, COSINES + model.sounds.length);
    const present = open.reduce((most, sound) => (most < 0 || cosines[sound] > cosines[most] ? sound : most), -1);
    if (this.#prototypeCosines.size > 16) this.#prototypeCosines.clear();
    if (present >= 0 && !this.#prototypeCosines.has(present))
      this.#prototypeCosines.set(present, prototypeCosinesIn(model.first, present));
    const toPresent = this.#prototypeCosines.get(present);
    let [sound, best, next] = [-1, -2, -2];
    for (let each = 0; each < cosines.length; each++) {
      if (open.includes(each)) continue;
      const cosine = toPresent
        ? partial(cosines[each], Math.max(0, cosines[present]), Math.max(0, toPresent[each]))
        : cosines[each];
      if (cosine > best) [sound, best, next] = [each, cosine, best];
      else next = Math.max(next, cosine);
    }
    const ignored = this.#foreground.ignoredIn(row);
    if (sound < 0) return open.length === 0 && isIgnored(ignored) ? { sound, odds: 0, ignored: true } : undefined;
    const odds = this.#foregroundOdds(which, row, best, sound, row[FAMILIARITY]);
    if (!this.#twins.has(sound)) this.#twins.set(sound, hasTwin(model, sound));
    return {
      sound,
      odds: odds - MARGINS.kindred * Math.max(0, toPresent?.[sound] ?? 0),
      contested: this.#twins.get(sound) || next > best - CLOSE,
      ignored: isIgnored(ignored, { similarity: cosines[sound], odds }),
    };
  }

  #running(row: Float32Array): Candidate {
    const index = argMax(row.subarray(COSINES, COSINES + this.#lasting.length));
    const [sound, similarity] = [this.#lasting[index], row[COSINES + index]];
    const odds = this.#backgroundOdds(row, sound);
    return { sound, odds, ignored: isIgnored(this.#background.ignoredIn(row), { similarity, odds }) };
  }
}
