import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { mean, peakOf } from "../../src/engine/arrays.ts";
import { fitProjection } from "../../src/factory/contrastive/projection.ts";
import { trainEncoder } from "../../src/factory/contrastive/training.ts";
import { encoderNetwork, SHIPPED_ENCODER } from "../../src/learning/encoder.ts";
import { encoderFile } from "../../src/learning/encoder-file.ts";
import { FAMILIES, renderTake } from "../../src/synth/sources.ts";
import { rejects, scratch, takes, taught } from "../support/helpers.ts";

const test = suite("factory");

test("every family renders finite, audible, repeatable takes that differ from each other", () => {
  for (const [index, family] of FAMILIES.entries()) {
    const take = renderTake(index, 0, 0.1, family);
    assert.ok(take.every(Number.isFinite) && peakOf(take) > 1e-3, family);
    assert.ok(Buffer.from(take.buffer).equals(Buffer.from(renderTake(index, 0, 0.1, family).buffer)), family);
    assert.not.ok(Buffer.from(take.buffer).equals(Buffer.from(renderTake(index, 1, 0.1, family).buffer)), family);
  }
});

test("a small encoder trains, resumes to the very same weights, and recognises sounds", async () => {
  const recipe = { network: encoderNetwork(0.25), seed: 1, steps: 60, pairs: 16 };
  const losses = [];
  const whole = await trainEncoder(recipe, {
    checkpoint: join(scratch(), "run"),
    threads: 1,
    onProgress: ({ error }) => losses.push(error),
  });
  assert.ok(mean(losses.slice(-10)) < mean(losses.slice(0, 10)) - 0.2, losses.join());

  const [checkpoint, stop] = [join(scratch(), "run"), new AbortController()];
  const stopped = trainEncoder(recipe, {
    checkpoint,
    threads: 2,
    signal: stop.signal,
    onProgress: ({ done }) => done === 25 && stop.abort("stopped"),
  });
  assert.is(await stopped.catch((reason) => reason), "stopped");
  await rejects(trainEncoder({ ...recipe, seed: 2 }, { checkpoint, threads: 2 }), "invalid-argument", /other settings/);
  assert.ok(whole.equals(await trainEncoder(recipe, { checkpoint, threads: 2 })));

  const encoder = join(scratch(), "encoder.bin");
  writeFileSync(encoder, encoderFile(await fitProjection(0.25, whole, 300, {})));
  const ear = await taught(["knock", "whistle", "keys"], { settings: { encoder } });
  assert.is((await ear.classify(takes("whistle", 1, 9)[0])).label, "whistle");
});

test("the shipped encoder is under 1 MB", () => assert.ok(statSync(SHIPPED_ENCODER).size < 1e6));

test.run();
