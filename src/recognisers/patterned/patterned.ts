// The default recogniser: `fused` says what a sound is made of, and a check of its strokes or its word follows.
import { setImmediate } from "node:timers/promises";
import { type ClipExcerpt, excerptOf } from "../../audio/clip.ts";
import { logistic, rowsOf } from "../../engine/arrays.ts";
import { release } from "../../engine/load.ts";
import { mapConcurrently } from "../../engine/training.ts";
import { Encoders } from "../../learning/encoders.ts";
import { OUTPUTS } from "../../learning/hops.ts";
import { programmeOf } from "../../learning/stream-encoder.ts";
import { CHANCES } from "../../listening/policy.ts";
import type { Family, Outcome } from "../../patterns/family.ts";
import { type Checks, PLAUSIBLE } from "../../patterns/follower.ts";
import { differ } from "../../patterns/pattern.ts";
import { summaryOf, WORD_SUMMARY } from "../../patterns/summary.ts";
import { logDistance } from "../../patterns/words.ts";
import { outputsOf } from "../fused/first-stage.ts";
import { learnFused } from "../fused/fused.ts";
import {
  candidateOf,
  keyOf,
  type Learn,
  type LearnOptions,
  type Recogniser,
  type Review,
  type TrainingSet,
  type Verdict,
} from "../recogniser.ts";
import { groupsOf, strokeFamilyOf, wordFamilyOf } from "./families.ts";
import { type Structure, structureOf, summariseIgnored } from "./structure.ts";

/** Of the ignored examples, the most that are tried against the patterns on each change. */
const MOST_SUSPECTS = 64;

/** All that teaching adds to `fused`. */
interface Plan {
  sounds: Structure[];
  groups: number[][];
  ignoredCounts: Set<number>;
  /** Ignored examples that `fused` takes for this sound, though its pattern or word refuses them. */
  lookAlikes: Review["overruled"];
}

function familiesOf({ sounds, groups, ignoredCounts, lookAlikes }: Plan): (Family | undefined)[] {
  const words = wordFamilyOf(sounds);
  const families = sounds.map(({ word }) => word && words);
  for (const group of groups) {
    const ignoresLookAlikes = lookAlikes.some(({ sound }) => group.includes(sound));
    const family = strokeFamilyOf(group, sounds, { ignoredCounts, ignoresLookAlikes });
    for (const sound of group) families[sound] = family;
  }
  return families;
}

/** What the check of its family makes of a clip, if `fused` finds one of a family in it. */
function checkClip(
  excerpt: ClipExcerpt,
  verdict: Verdict,
  families: (Family | undefined)[],
  { stream }: Encoders,
): Outcome | undefined {
  return families[verdict.sound]?.check({
    samples: new Float32Array(excerpt.samples.buffer),
    background: excerpt.background,
    since: 0,
    onset: 0,
    candidate: candidateOf(verdict),
    live: false,
    sounding: false,
    isBusy: () =>
      rowsOf(outputsOf(excerpt, stream).outputs, OUTPUTS).some((row) => programmeOf(row) > CHANCES.lingeringProgramme),
    examine: () => ({ excerpt, scores: verdict.scores }),
  }) as Outcome | undefined;
}

async function planOf(
  trainingSet: TrainingSet,
  fused: Recogniser,
  encoders: Encoders,
  learnOptions: LearnOptions,
): Promise<Plan> {
  // One at a time, as each holds several takes in memory and most of the work is on this thread.
  const sounds = await mapConcurrently(trainingSet.sounds, 1, async (examples) => {
    await setImmediate(); // listening goes on, also when all is cached
    return structuredClone(await structureOf(examples, encoders, learnOptions));
  });
  const groups = groupsOf(sounds, (sound) => fused.similarities?.(sound) as Float32Array);
  const ignored = groups.length > 0 ? trainingSet.ignored : [];
  const embedded = await mapConcurrently(ignored, 1, (example) => summariseIgnored(example, learnOptions));
  const plan: Plan = { sounds, groups, ignoredCounts: new Set(embedded.map(({ strokes }) => strokes)), lookAlikes: [] };
  const families = familiesOf(plan);
  const overruled = new Set(fused.review?.overruled.map(({ id }) => id));
  const suspects = trainingSet.ignored.filter(({ id }, index) => overruled.has(id) || embedded[index]?.brief);
  for (const { id, read } of families.some(Boolean) ? suspects.slice(0, MOST_SUSPECTS) : []) {
    const excerpt = excerptOf(await read());
    const verdict = fused.recognise(excerpt);
    const outcome = verdict.confidence >= 0.5 ? checkClip(excerpt, verdict, families, encoders) : undefined;
    if (outcome && !outcome.accepted) plan.lookAlikes.push({ id, sound: verdict.sound });
    release(excerpt.samples, excerpt.power);
  }
  return plan;
}

/** Sounds that their patterns tell apart are not confused, however alike their strokes are. */
function reviewOf(review: Review, { sounds, lookAlikes }: Plan, families: (Family | undefined)[]): Review {
  const understood = sounds.map(({ pattern, word }, sound) =>
    word ? WORD_SUMMARY : pattern && families[sound] && summaryOf(pattern),
  );
  const apart = (a: number, b: number): boolean => {
    const [one, other] = [sounds[a], sounds[b]];
    if (one.word && other.word) return logDistance(one.word.takes[0], other.word.takes) > one.word.spread + 0.25;
    return families[a] === families[b] && !!one.pattern && !!other.pattern && differ(one.pattern, other.pattern);
  };
  return {
    examples: review.examples.map((each) =>
      each.closest !== each.sound && apart(each.sound, each.closest) ? { ...each, closest: each.sound } : each,
    ),
    confusable: review.confusable.filter(([a, b]) => !apart(a, b)),
    overruled: review.overruled.filter(({ id }) => !lookAlikes.some((each) => each.id === id)),
    understood,
  };
}

export const learnPatterned: Learn = async (trainingSet, learnOptions) => {
  const fused = await learnFused(trainingSet, learnOptions);
  const { encoder, mtrnn } = (learnOptions.settings ?? {}) as { encoder?: string; mtrnn?: number };
  if (Number(mtrnn) === 0) return fused;
  const encoders = Encoders.open(encoder);
  const dispose = (): void => {
    fused.dispose();
    encoders.close();
  };
  const plan = await learnOptions.cache
    .remember("patterns", keyOf(trainingSet, encoders.id, learnOptions.settings), () =>
      planOf(trainingSet, fused, encoders, learnOptions),
    )
    .catch((error) => {
      dispose();
      throw error;
    });
  const families = familiesOf(plan);
  const checks: Checks = {
    familyOf: (sound) => families[sound],
    examine: (samples) => {
      const excerpt = excerptOf(samples);
      return { excerpt, scores: fused.recognise(excerpt).scores };
    },
  };
  return {
    checks,
    review: fused.review && reviewOf(fused.review, plan, families),
    scorer: fused.scorer?.bind(fused),
    dispose,
    recognise(excerpt) {
      const verdict = fused.recognise(excerpt);
      // In a stream, the follower makes the check once it has heard enough.
      const plausible = "clip" in excerpt.source && candidateOf(verdict).odds > PLAUSIBLE;
      const outcome = plausible ? checkClip(excerpt as ClipExcerpt, verdict, families, encoders) : undefined;
      if (!outcome) return verdict;
      const { sound, odds, ignored } = outcome.candidate;
      return { ...verdict, sound, confidence: logistic(odds), ignored };
    },
  };
};
