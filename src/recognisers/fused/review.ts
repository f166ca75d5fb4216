// Leave-one-out validation of the taught examples. The learned metrics were fitted on all of them, so they are not
// used.
import { setImmediate } from "node:timers/promises";
import { argMax, concat, dot, logistic, normalise, transposed } from "../../engine/arrays.ts";
import { release } from "../../engine/load.ts";
import { multiply } from "../../engine/matrix.ts";
import type { Encoders } from "../../learning/encoders.ts";
import type { Example, Review } from "../recogniser.ts";
import { firstTerms, type Odds, type SoundStatistics, secondTerms } from "./confidence.ts";
import type { EmbeddedExample } from "./examples.ts";

/** A sound's mean in one stage, and the mean of each example and its copies. */
interface StageMeans {
  profile: SoundStatistics & { mean: Float32Array };
  centres: Float32Array[];
}

/** A lead in cosine that noise or a new take easily undoes. */
const CLOSE_CALL = 0.012;
/** Two sounds are confusable if this share of their examples go, or nearly go, to the other. */
const CONFUSED_SHARE = 0.3;

/** The direction of the mean of all examples but one. */
function siblingsOf({ profile: { mean }, centres }: StageMeans, index: number): Float32Array {
  return normalise(mean.map((value, i) => centres.length * value - centres[index][i]));
}

export class Reviewer {
  readonly #encoders: Encoders;
  readonly #odds: Odds;
  /** Points join both stages' directions, so that their dot product is the stages' weighted cosine. */
  readonly #sounds: { point: Float32Array; examples: number }[] = [];
  readonly #examples: { id: string; sound: number; point: Float32Array; own: number; confidence: number }[] = [];

  constructor(encoders: Encoders, odds: Odds) {
    this.#encoders = encoders;
    this.#odds = odds;
  }

  add(examples: Example[], embedded: EmbeddedExample[], first: StageMeans, second: StageMeans): void {
    const { stream, cohort } = this.#encoders;
    const sound = this.#sounds.length;
    this.#sounds.push({ point: this.#joined(first.profile.mean, second.profile.mean), examples: examples.length });
    if (examples.length < 2) return;
    const fewer = ({ profile }: StageMeans): SoundStatistics => ({ ...profile, examples: examples.length - 1 });
    for (const [index, { foreground, embeddings, activity }] of embedded.entries()) {
      const [early, late] = [foreground[0], embeddings[0]];
      const siblings = [siblingsOf(first, index), siblingsOf(second, index)] as const;
      const terms = {
        ...firstTerms(
          { activity, cosine: dot(early, siblings[0]), bankCosine: stream.foregroundBank.bankCosine(early) },
          fewer(first),
        ),
        ...secondTerms(
          {
            cosine: dot(late, siblings[1]),
            bankCosine: cohort.bankCosine(late),
            clarity: Number.POSITIVE_INFINITY,
          },
          fewer(second),
        ),
      };
      const point = this.#joined(early, late);
      const confidence = logistic(this.#odds("clipExamined", terms, sound));
      this.#examples.push({
        id: examples[index].id,
        sound,
        point,
        own: dot(point, this.#joined(...siblings)),
        confidence,
      });
    }
  }

  async finish(): Promise<Review> {
    const sounds = this.#sounds;
    const columns = transposed(concat(sounds.map(({ point }) => point)), sounds[0]?.point.length ?? 1);
    const confusion = new Map<string, number>();
    const examples: Review["examples"] = [];
    for (const { id, sound, point, own, confidence } of this.#examples) {
      if (examples.length % 100 === 99) await setImmediate();
      const others = multiply(point, columns, sounds.length);
      others[sound] = Number.NEGATIVE_INFINITY;
      const rival = argMax(others);
      const lead = others[rival] - own;
      const pair = [sound, rival].sort((a, b) => a - b).join();
      const share = logistic(lead / CLOSE_CALL) / (sounds[sound].examples + sounds[rival].examples);
      confusion.set(pair, (confusion.get(pair) ?? 0) + share);
      release(others, point);
      examples.push({ id, sound, closest: lead > 0 ? rival : sound, confidence });
    }
    const confusable = [...confusion]
      .filter(([, share]) => share >= CONFUSED_SHARE)
      .map(([pair]) => pair.split(",").map(Number) as [number, number]);
    return { examples, confusable, overruled: [] };
  }

  #joined(first: Float32Array, second: Float32Array): Float32Array {
    const { share } = this.#encoders.calibration;
    return concat([normalise(first.slice(), Math.sqrt(1 - share)), normalise(second.slice(), Math.sqrt(share))]);
  }
}
