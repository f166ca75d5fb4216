// The default recogniser. Its first stage scores every hop, and its second sees all of a sound over a steady
// background.
import * as v from "valibot";
import type { ClipExcerpt, Excerpt } from "../../audio/clip.ts";
import type { MelExcerpt } from "../../engine/addon.ts";
import { logistic } from "../../engine/arrays.ts";
import { release } from "../../engine/load.ts";
import { Encoders } from "../../learning/encoders.ts";
import { foregroundOf, type Pooled } from "../../learning/stream-encoder.ts";
import type { Scorer } from "../../listening/hop-stream.ts";
import { checked, numberWithin } from "../../schema.ts";
import {
  keyOf,
  type Learn,
  type LearnOptions,
  type Recogniser,
  type Review,
  type TrainingSet,
  type Verdict,
} from "../recogniser.ts";
import { type Odds, weighted } from "./confidence.ts";
import { outputsOf } from "./first-stage.ts";
import { type Ignored, isIgnored, learnIgnored } from "./ignoring.ts";
import { judge, type ScoringContext } from "./judge.ts";
import { buildModel } from "./model.ts";
import { FusedScorer } from "./scoring.ts";
import { cosinesIn, prototypeCosinesIn } from "./space.ts";

/** For measuring what each part adds, and for trying an encoder of one's own. */
const Settings = v.strictObject({
  /** 0 leaves out the pattern check, and the room model. */
  mtrnn: v.optional(numberWithin(0, 100), 1),
  rbm: v.optional(numberWithin(0, 100), 1),
  shrinkage: v.optional(numberWithin(0.05, 1), 0.85),
  encoder: v.optional(v.string()),
});

class Fused implements Recogniser {
  readonly review: Review;
  readonly #context: ScoringContext;
  readonly #ignored: Ignored;

  constructor(context: ScoringContext, ignored: Ignored) {
    this.review = { ...context.model.review, overruled: ignored.overruled };
    this.#context = context;
    this.#ignored = ignored;
  }

  recognise(excerpt: Excerpt): Verdict {
    if ("outputs" in excerpt.source) return this.#verdict(foregroundOf(excerpt.source.outputs), excerpt, "stream");
    const { outputs, busy } = outputsOf(excerpt as ClipExcerpt, this.#context.encoders.stream);
    const first = foregroundOf(outputs);
    release(outputs);
    const verdict = this.#verdict(first, excerpt, "clip", busy);
    const other = excerpt.steady && !busy && this.#verdict(first, excerpt.steady, "clip");
    return other && other.confidence > Math.max(verdict.confidence, 0.5) ? other : verdict;
  }

  scorer(): Scorer {
    return new FusedScorer(this.#context, this.#ignored);
  }

  similarities(sound: number): Float32Array {
    return prototypeCosinesIn(this.#context.model.first, sound);
  }

  dispose(): void {
    this.#context.encoders.close();
  }

  #verdict(first: Pooled, excerpt: MelExcerpt, from: "clip" | "stream", busy = false): Verdict {
    const { model, encoders } = this.#context;
    const second = encoders.excerpt.encode(excerpt);
    const { embedding } = second;
    const taught =
      model.sounds.length > 0 ? judge({ first, second: busy ? undefined : second }, from, this.#context) : undefined;
    const [share, late] = [busy ? 0 : encoders.calibration.share, cosinesIn(this.#ignored.second, embedding)];
    const closest = cosinesIn(this.#ignored.first, first.direction).reduce(
      (most, early, part) => Math.max(most, (1 - share) * early + share * late[part]),
      -1,
    );
    const { sound = -1, odds = Number.NEGATIVE_INFINITY, contested, scores } = taught ?? {};
    return {
      sound,
      confidence: logistic(odds),
      contested,
      scores,
      embedding,
      ...(isIgnored(closest, taught) && { ignored: true }),
    };
  }
}

/** `given` replaces the calibrated log odds. The training command uses it to record their terms. */
export async function learnFusedWith(
  trainingSet: TrainingSet,
  learnOptions: LearnOptions,
  given?: Odds,
): Promise<Recogniser> {
  const { encoder, shrinkage, rbm } = checked(Settings, learnOptions.settings ?? {}, "the fused model's settings");
  const encoders = Encoders.open(encoder);
  try {
    const odds: Odds =
      given ??
      ((which, terms) => weighted(rbm > 0 ? terms : { ...terms, novelty: 0 }, encoders.calibration.odds[which]));
    const embedOptions = { ...learnOptions, encoders };
    const { model, ignored } = await learnOptions.cache.remember(
      "fused",
      keyOf(trainingSet, encoders.id, shrinkage),
      async () => {
        const model = await buildModel(trainingSet, shrinkage, odds, embedOptions);
        return { model, ignored: await learnIgnored(trainingSet.ignored, { model, encoders, odds }, embedOptions) };
      },
    );
    encoders.freeCopies();
    return new Fused({ model, encoders, odds }, ignored);
  } catch (error) {
    encoders.close();
    throw error;
  }
}

export const learnFused: Learn = (trainingSet, learnOptions) => learnFusedWith(trainingSet, learnOptions);
