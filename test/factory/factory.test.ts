import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { mean, peakOf } from "../../src/engine/arrays.ts";
import { native } from "../../src/engine/load.ts";
import { Random } from "../../src/engine/random.ts";
import { fitLogistic } from "../../src/factory/calibration/regression.ts";
import { listRecordings } from "../../src/factory/corpus/recordings.ts";
import { Room } from "../../src/factory/corpus/rooms.ts";
import { makeModel } from "../../src/factory/factory.ts";
import { SHIPPED_ENCODER } from "../../src/learning/encoders.ts";
import { FAMILIES, renderTake } from "../../src/synth/sources.ts";
import { near, rejects, scratch, takes, taught, writeWav } from "../support/helpers.ts";

const test = suite("factory");

test("every family renders finite, audible, repeatable takes that differ from each other", () => {
  for (const [index, family] of FAMILIES.entries()) {
    const take = renderTake(index, 0, 0.1, family);
    assert.ok(take.every(Number.isFinite) && peakOf(take) > 1e-3, family);
    assert.ok(Buffer.from(take.buffer).equals(Buffer.from(renderTake(index, 0, 0.1, family).buffer)), family);
    assert.not.ok(Buffer.from(take.buffer).equals(Buffer.from(renderTake(index, 1, 0.1, family).buffer)), family);
  }
});

function recordings() {
  const folder = scratch();
  for (let source = 0; source < 18; source++) {
    for (let take = 0; take < 3; take++)
      writeWav(
        join(folder, "sounds", `thing-${"abcdefghijklmnopqr"[source]}-${take}.wav`),
        renderTake(source, take, 0.1),
      );
  }
  return folder;
}

test("a source is held out with all of its files", () => {
  const folder = recordings();
  const [training, heldOut] = ["training", "heldOut"].map(
    (side) => new Set(listRecordings(folder, side).sounds.map((path) => path.replace(/\d\.wav$/, ""))),
  );
  assert.ok(heldOut.size > 0);
  assert.is(training.size + heldOut.size, 18);
});

test("a room convolves, across its blocks too", () => {
  const [samples, response] = [new Float32Array(40000), new Float32Array(100)];
  [response[0], response[70]] = [1, -0.5];
  for (const at of [5, 16380, 32760]) samples[at] = 1;
  const heard = new Room(response).hear(samples);
  for (let i = 0; i < samples.length; i++) near(heard[i], samples[i] - 0.5 * (samples[i - 70] ?? 0), 1e-5);
});

test("the regression finds a term's true weight, and leaves out one that points the wrong way", () => {
  const random = new Random(1);
  const samples = Array.from({ length: 5000 }, () => {
    const terms = { bias: 1, good: random.normal(), backward: random.normal() };
    return { terms, right: random.chance(1 / (1 + Math.exp(-2 * terms.good + 0.3 * terms.backward))) };
  });
  const weights = fitLogistic(samples, ["good", "backward"]);
  near(weights.good, 2, 0.2);
  assert.equal(Object.keys(weights), ["bias", "good"]);
});

test("one command trains a small model; stopped in any stage and resumed on other threads, it gives the very same file", async () => {
  const recipe = {
    seed: 1,
    excerpt: { width: 0.25, steps: 60, pairs: 16, sources: 300 },
    corpus: { shards: 1, sources: 80 },
    stream: [
      { style: "crowded", steps: 100, scenes: 4, rate: 0.002 },
      { style: "lifelike", steps: 30, scenes: 4, rate: 0.001 },
    ],
    readout: { pairs: 100 },
    calibration: { sources: 10, episodes: 3 },
  };
  const { budget } = native().memory();
  native().setMemoryBudget(2 ** 30);
  const given = { recordings: recordings(), teacher: { module: import.meta.resolve("./teacher.ts"), path: "" } };
  const losses = { "excerpt encoder": [], "streaming encoder, crowded scenes": [] };
  const onProgress = ({ stage, error }) => losses[stage]?.push(error);
  const whole = await makeModel(recipe, { ...given, work: scratch(), threads: 2, onProgress });
  for (const each of Object.values(losses))
    assert.ok(mean(each.slice(-10)) < mean(each.slice(0, 10)) - 0.2, each.join());

  const work = scratch();
  for (const stopIn of [...Object.keys(losses), "streaming encoder, lifelike scenes"]) {
    const stop = new AbortController();
    const onProgress = ({ stage, done }) => stage === stopIn && done === 25 && stop.abort("stopped");
    const stopped = makeModel(recipe, { ...given, work, threads: 1, signal: stop.signal, onProgress });
    assert.is(await stopped.catch((reason) => reason), "stopped");
    await rejects(
      makeModel({ ...recipe, seed: 2 }, { ...given, work, threads: 2 }),
      "invalid-argument",
      /other settings/,
    );
  }
  assert.ok(whole.equals(await makeModel(recipe, { ...given, work, threads: 2 })));
  native().setMemoryBudget(budget);

  const encoder = join(scratch(), "encoder.bin");
  writeFileSync(encoder, whole);
  const ear = await taught(["knock", "whistle", "keys"], { settings: { encoder } });
  assert.is((await ear.classify(takes("whistle", 1, 9)[0])).label, "whistle");
});

test("the shipped model file is under 3 MB", () => assert.ok(statSync(SHIPPED_ENCODER).size < 3e6));

test.run();
