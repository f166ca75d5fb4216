// Finds each sound's pattern or word in its takes. This is done once for each set of takes, and then cached.
import { excerptOf } from "../../audio/clip.ts";
import { mean, rowsOf } from "../../engine/arrays.ts";
import { RATE } from "../../engine/constants.ts";
import { release } from "../../engine/load.ts";
import { mapConcurrently } from "../../engine/training.ts";
import type { Encoders } from "../../learning/encoders.ts";
import { LOGIT, OUTPUTS } from "../../learning/hops.ts";
import { activityOf } from "../../learning/stream-encoder.ts";
import { CHANCES } from "../../listening/policy.ts";
import { countStrokes, inferPattern, isTakeOf } from "../../patterns/inference.ts";
import type { Pattern } from "../../patterns/pattern.ts";
import { StrokeFinder } from "../../patterns/strokes.ts";
import { LONGEST_CHECK } from "../../patterns/watch.ts";
import { inferWord, utteranceOf, type Word } from "../../patterns/words.ts";
import { outputsOf } from "../fused/first-stage.ts";
import { type Example, type LearnOptions, MODEL_VERSION } from "../recogniser.ts";

export interface Structure {
  pattern?: Pattern;
  word?: Word;
}

/** The takes that a pattern is first inferred from, the most that are in memory at once, and those kept of a word. */
const [FIRST_TAKES, MOST_TAKES, WORD_TAKES] = [4, 8, 12];
/** The mean log odds of speech from which takes are of a word. */
const SPOKEN = 10;
/** The longest example that may be a word, or one look-alike of a pattern. */
const BRIEF_SECONDS = 6;

async function wordOf(examples: Example[], encoders: Encoders): Promise<Word | undefined> {
  const [takes, speech] = [[], []] as [Word["takes"], number[]];
  for (const example of examples.slice(0, WORD_TAKES)) {
    const excerpt = excerptOf(await example.read());
    const brief = excerpt.samples.length < BRIEF_SECONDS * RATE;
    const rows = brief ? rowsOf(outputsOf(excerpt, encoders.stream).outputs, OUTPUTS) : [];
    if (brief) takes.push(utteranceOf(excerpt));
    speech.push(mean(rows.filter((row) => activityOf(row) > CHANCES.sure).map((row) => row[LOGIT.speech])));
    release(excerpt.samples, excerpt.power);
    if (!(mean(speech) > -SPOKEN)) return undefined;
  }
  return mean(speech) > SPOKEN ? inferWord(takes) : undefined;
}

async function finderOf(example: Example): Promise<StrokeFinder> {
  const { samples, background, power } = excerptOf(await example.read());
  const clip = new Float32Array(samples.buffer).slice(0, LONGEST_CHECK * RATE);
  release(power, samples);
  return new StrokeFinder(clip, background);
}

function free(finder: StrokeFinder): void {
  finder.dispose();
  release(finder.samples);
}

/** Further takes are tried one by one, and only one that differs has the pattern inferred again. */
async function patternOf(examples: Example[], signal?: AbortSignal): Promise<Pattern | undefined> {
  const finders = await mapConcurrently(examples.slice(0, FIRST_TAKES), 1, finderOf);
  let pattern = await inferPattern(finders, signal);
  for (const example of examples.slice(FIRST_TAKES)) {
    if (!pattern || pattern.voices.length === 0) break;
    signal?.throwIfAborted();
    const finder = await finderOf(example);
    if (isTakeOf(pattern, finder)) free(finder);
    else pattern = finders.push(finder) > MOST_TAKES ? undefined : await inferPattern(finders, signal);
  }
  for (const finder of finders) free(finder);
  return pattern;
}

export function structureOf(
  examples: Example[],
  encoders: Encoders,
  { cache, signal }: LearnOptions,
): Promise<Structure> {
  const key = `${MODEL_VERSION} ${encoders.id} ${examples.map(({ id }) => id)}`;
  return cache.remember(`pattern-${examples[0].id}`, key, async () => {
    const word = await wordOf(examples, encoders);
    return word ? { word } : { pattern: await patternOf(examples, signal) };
  });
}

/** An ignored example's number of strokes, and whether it is short enough to be one sound. */
export function summariseIgnored(
  example: Example,
  { cache }: LearnOptions,
): Promise<{ strokes: number; brief: boolean }> {
  return cache.remember(`strokes-${example.id}`, `${MODEL_VERSION}`, async () => {
    const finder = await finderOf(example);
    const embedded = { strokes: countStrokes(finder), brief: finder.samples.length < BRIEF_SECONDS * RATE };
    free(finder);
    return embedded;
  });
}
