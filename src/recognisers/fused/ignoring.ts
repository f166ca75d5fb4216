// Ignored examples are extra prototypes. One that is closer than any taught sound takes the name away, unless the name
// is sure.
import { setImmediate } from "node:timers/promises";
import { excerptOf } from "../../audio/clip.ts";
import { release } from "../../engine/load.ts";
import { mapConcurrently } from "../../engine/training.ts";
import type { Encoders } from "../../learning/encoders.ts";
import { foregroundOf } from "../../learning/stream-encoder.ts";
import { spansIn } from "../../listening/spans.ts";
import { type Example, MODEL_VERSION, type Review } from "../recogniser.ts";
import { type EmbedOptions, embedRunning, seedOf } from "./examples.ts";
import { outputsOf } from "./first-stage.ts";
import { type Embedded, type Judgement, judge, type ScoringContext } from "./judge.ts";
import { type Space, spaceOf } from "./space.ts";

/** From these log odds on, a sound keeps its name, and a part of an ignored example that matches it is left out. */
const SURE = 3;
/** A similarity under which an ignored example does not mark an unknown sound as ignored. */
const LEAST_SIMILAR = 0.5;
/** The most prototypes of all ignored examples together, and of one. */
const [MOST_PARTS, MOST_IN_ONE] = [2048, 9];

/** What is to be ignored, under the taught sounds' metrics. `first` and `second` have a prototype for each part. */
export interface Ignored {
  first: Space;
  second: Space;
  running: Space;
  overruled: Review["overruled"];
}

type Match = Pick<Judgement, "odds" | "similarity">;

function isSure({ odds }: Match): boolean {
  return odds >= SURE;
}

/** Whether the closest ignored part, with its `similarity`, takes a sound from the closest taught one. */
export function isIgnored(similarity: number, taught?: Match): boolean {
  if (!taught) return similarity > LEAST_SIMILAR;
  return !isSure(taught) && similarity > taught.similarity && (taught.odds > 0 || similarity > LEAST_SIMILAR);
}

/** The clip as a whole, then each sound that listening would find in it; and how it is heard as a background. */
async function embed(
  example: Example,
  encoders: Encoders,
): Promise<{ parts: Required<Embedded>[]; background: Float32Array[] }> {
  const whole = excerptOf(await example.read());
  const found = spansIn(whole.source.clip, encoders.stream).slice(0, MOST_IN_ONE - 1);
  const outputs = [outputsOf(whole, encoders.stream).outputs, ...found.map(({ source }) => source.outputs)];
  const encoded = await encoders.excerpt.encodeAll([whole, ...found]);
  const parts = encoded.map((second, index) => ({ first: foregroundOf(outputs[index]), second }));
  const background = (await embedRunning(whole.source.clip, seedOf(example), encoders)).slice(0, 1);
  release(whole.samples, whole.power, ...outputs, ...found.map(({ power }) => power));
  return { parts, background };
}

export async function learnIgnored(
  examples: Example[],
  context: ScoringContext,
  embedOptions: EmbedOptions,
): Promise<Ignored> {
  const { cache, encoders, threads, signal } = embedOptions;
  const { model } = context;
  const kept = await mapConcurrently(examples, threads, async (example) => {
    await setImmediate(); // listening goes on, also when all is cached
    signal?.throwIfAborted();
    const { id } = example;
    const { parts, background } = await cache.remember(`fused-ignored-${id}`, `${MODEL_VERSION} ${encoders.id}`, () =>
      embed(example, encoders),
    );
    const taught = parts.map((part) => (model.sounds.length > 0 ? judge(part, "clip", context) : undefined));
    const sure = taught.map((judgement) => (judgement && isSure(judgement) ? judgement.sound : undefined));
    const others = parts
      .filter((_, index) => sure[index] === undefined)
      .slice(0, Math.ceil(MOST_PARTS / examples.length));
    const holdsRunning = sure.some((sound) => sound !== undefined && model.sounds[sound].running);
    return {
      first: others.map(({ first }) => first.direction.slice()),
      second: others.map(({ second }) => second.embedding.slice()),
      running: holdsRunning ? [] : background.map((embedding) => embedding.slice()),
      overruled: sure.flatMap((sound) => (sound === undefined ? [] : { id, sound })),
    };
  });
  const spaceIn = (stage: "first" | "second" | "running"): Space =>
    spaceOf(
      model[stage].whitening,
      kept.flatMap((each) => each[stage]),
    );
  return {
    first: spaceIn("first"),
    second: spaceIn("second"),
    running: spaceIn("running"),
    overruled: kept.flatMap(({ overruled }) => overruled),
  };
}
