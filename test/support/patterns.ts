// Claps and beeps in patterns, and what Pinna makes of them.
import * as assert from "uvu/assert";
import { concat } from "../../src/engine/arrays.ts";
import { Random } from "../../src/engine/random.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { audio, taught } from "./helpers.ts";
import { atRms, mixed, noise, RATE, soundsIn } from "./scenes.ts";

const pause = (seconds) => new Float32Array(Math.round(seconds * RATE));
const random = new Random(13);

/** Strokes on one surface, these many seconds apart, each a little early or late as a person's are. */
export function claps(gaps, tempo = 1) {
  const stroke = () => everydaySound("knock", random.below(1000)).slice(0, 0.12 * RATE);
  let at = 0;
  const placed = [0, ...gaps].map((gap) => {
    at += gap * tempo * random.between(0.93, 1.07);
    return [at, atRms(stroke(), random.between(0.02, 0.03))];
  });
  return mixed(pause(at + 0.2), ...placed);
}

export function beeps(hz, on, off, count) {
  const beep = pause(on).map(
    (_, i, { length }) => 0.02 * Math.min(1, i / 80, (length - i) / 80) * Math.sin((2 * Math.PI * hz * i) / RATE),
  );
  return concat(Array.from({ length: 2 * count - 1 }, (_, index) => (index % 2 ? pause(off) : beep)));
}

export const repeated = (round, seconds, count) => concat(Array(count).fill(concat([round, pause(seconds)])));

/** With half a second of a motor on each side. */
export const clipOf = (samples) =>
  audio(mixed(noise(Math.ceil(samples.length / RATE) + 1, 0.001 * random.between(0.8, 1.2)), [0.5, samples]));

/** Teaches four takes of each, and gives what was understood of them too. */
export async function taughtPatterns(makers, options = {}) {
  const [ear, understood] = [await taught([], options), {}];
  for (const [label, make] of Object.entries(makers)) {
    const report = await ear.teach(
      label,
      [0, 1, 2, 3].map((take) => clipOf(make(take))),
    );
    understood[label] = report.taught[0].understood;
  }
  return { ear, understood };
}

/** The sounds one after another with this many seconds between them, and where each starts. */
export function inTurn(sounds, seconds = 5, bed = noise) {
  let at = 3;
  const placed = sounds.map((samples) => {
    at += samples.length / RATE + seconds;
    return [at - samples.length / RATE - seconds, samples];
  });
  return { samples: mixed(bed(Math.ceil(at)), ...placed), starts: placed.map(([start]) => start) };
}

/** `cases` are [label or null, samples]. Each must get that answer from `classify`, and from `listen` as one event. */
export async function assertNames(ear, cases, bed = noise) {
  const classified = [];
  for (const [, samples] of cases) classified.push((await ear.classify(clipOf(samples))).label);
  assert.equal(
    classified,
    cases.map(([label]) => label),
  );
  const { samples, starts } = inTurn(
    cases.map(([, each]) => each),
    5,
    bed,
  );
  const named = (await soundsIn(ear, samples)).filter(({ label }) => label !== null);
  assert.equal(
    named.map(({ label, start }) => [label, starts.findIndex((each) => Math.abs(each - start) < 0.2)]),
    cases.flatMap(([label], index) => (label === null ? [] : [[label, index]])),
  );
}
