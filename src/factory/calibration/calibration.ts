// Fits the confidence's weights and thresholds on episodes of sounds that were kept out of training.
import { writeFileSync } from "node:fs";
import { mean, quantile } from "../../engine/arrays.ts";
import { Random } from "../../engine/random.ts";
import type { ProgressOptions } from "../../engine/training.ts";
import { type Calibration, type ModelParts, modelFile, type Weights } from "../../learning/model-file.ts";
import { type Case, weighted } from "../../recognisers/fused/confidence.ts";
import { Episodes, type Question } from "./episodes.ts";
import { fitLogistic } from "./regression.ts";
import type { HeldOut } from "./sources.ts";

export interface CalibrationPlan {
  seed: number;
  episodes: number;
  /** Where to write the model file that the episodes run on. */
  scratch: string;
  threads: number;
}

/** The operating point: the share of untaught sounds that get a name at the default sensitivity. */
export const MISNAMED: Record<Case, number> = {
  clip: 0.08,
  clipExamined: 0.085,
  stream: 0.09,
  programme: 0.07,
  streamExamined: 0.03,
  background: 0.008,
};

/** Moves the bias so that this share of the occasions without a taught sound reach even odds at some point. */
function thresholded(weights: Weights, questions: Question[], misnamed: number): Weights {
  const highest = new Map<number, number>();
  for (const { terms, occasion } of questions.filter(({ stranger }) => stranger))
    highest.set(occasion, Math.max(weighted(terms, weights), highest.get(occasion) ?? Number.NEGATIVE_INFINITY));
  if (highest.size === 0) return { bias: -40 };
  return { ...weights, bias: Number((weights.bias - quantile([...highest.values()], 1 - misnamed)).toPrecision(5)) };
}

/**
 * The held-out sounds come from the collections that the first stage was trained on, so it does too well on them. So
 * each stage is
 * fitted alone, and the second gets this share of their log odds.
 */
const SECOND_SHARE = 0.65;

function scaled(weights: Weights, factor: number): Weights {
  return Object.fromEntries(
    Object.entries(weights).map(([name, weight]) => [name, Number((factor * weight).toPrecision(5))]),
  );
}

function weightsFor(questions: Question[], examined: boolean, ...without: string[]): Weights {
  const names = Object.keys(questions[0]?.terms ?? {}).filter((name) => name !== "bias" && !without.includes(name));
  const [first, second] = [false, true].map((late) => names.filter((name) => name.startsWith("excerpt") === late));
  const early = fitLogistic(questions, first);
  if (!examined) return early;
  const both = { ...scaled(early, 1 - SECOND_SHARE), ...scaled(fitLogistic(questions, second), SECOND_SHARE) };
  // Two stages that agree are surer than their mean says, so the scale is fitted again.
  const joined = questions.map(({ terms, right }) => ({ terms: { bias: 1, odds: weighted(terms, both) }, right }));
  return scaled(both, fitLogistic(joined, ["odds"]).odds ?? 1);
}

export function fitted(questions: Question[]): Calibration {
  const about = (...cases: Case[]): Question[] => questions.filter(({ which }) => cases.includes(which));
  // A whole sound is judged alike in a clip and in a stream, and tells about the first stage as well. The first
  // stage's bank is drawn from the same collections as these strangers, so its rarity would count for too much.
  const examined = weightsFor(about("clipExamined"), true, "rarity", "variety", "activity");
  const odds = {
    clip: thresholded(weightsFor(about("clip", "clipExamined"), false), about("clip", "clipExamined"), MISNAMED.clip),
    clipExamined: thresholded(examined, about("clipExamined"), MISNAMED.clipExamined),
    // The room model says what is near a sound here, which the bank only guesses at.
    stream: thresholded(weightsFor(about("stream"), false, "ownRarity"), about("stream"), MISNAMED.stream),
    programme: thresholded(weightsFor(about("programme"), false, "ownRarity"), about("programme"), MISNAMED.programme),
    streamExamined: thresholded(examined, about("streamExamined"), MISNAMED.streamExamined),
    background: thresholded(weightsFor(about("background"), false), about("background"), MISNAMED.background),
  };
  const several = about("clipExamined").filter(({ terms }) => terms.fewness < 1);
  const likeness = (term: string): number => Number(-mean(several.map(({ terms }) => terms[term])).toFixed(3));
  return {
    odds,
    share: SECOND_SHARE,
    likeness: [likeness("variety"), likeness("excerptVariety")],
  };
}

export async function askAll(
  encoders: Omit<ModelParts, "calibration">,
  heldOut: HeldOut,
  { seed, episodes: total, scratch, threads }: CalibrationPlan,
  { signal, onProgress }: ProgressOptions,
): Promise<Question[]> {
  const odds = { clip: {}, clipExamined: {}, stream: {}, programme: {}, streamExamined: {}, background: {} };
  writeFileSync(scratch, modelFile({ ...encoders, calibration: { odds, share: 0.5, likeness: [0.65, 0.55] } }));
  const episodes = new Episodes(heldOut, scratch, threads);
  for (let episode = 0; episode < total; episode++) {
    signal?.throwIfAborted();
    await episodes.run(new Random(seed, episode, 41));
    onProgress?.({ stage: "calibration", done: episode + 1, total });
  }
  return episodes.questions;
}
