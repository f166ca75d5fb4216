// Model files are never trusted.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { native } from "../../src/engine/load.ts";
import { Encoders, SHIPPED_ENCODER } from "../../src/learning/encoders.ts";
import { modelFile, partsOf } from "../../src/learning/model-file.ts";
import { scratch, takes, taught } from "../support/helpers.ts";

const test = suite("model files");
const [knock] = takes("knock", 1, 9);

/** The bytes cut short, or with a few overwritten; half of the time in the header. */
const damagesOf = (bytes) =>
  fc
    .tuple(fc.oneof(fc.nat(15), fc.nat(bytes.length - 1)), fc.option(fc.uint8Array({ minLength: 1, maxLength: 4 })))
    .map(([at, patch]) =>
      Buffer.concat([bytes.subarray(0, at), ...(patch ? [patch, bytes.subarray(at + patch.length)] : [])]),
    )
    .filter((damaged) => !damaged.equals(bytes));

for (const [model, settings] of Object.entries({
  fused: {},
  gmm: {},
  mtrnn: { epochs: 20 },
  cnn: { epochs: 1, strangers: 4 },
})) {
  test(`a damaged ${model} model is rebuilt, with a message, to the same answer`, async () => {
    const ear = await taught(["knock", "keys"], { model, settings });
    const [expected, folder] = [await ear.classify(knock), join(ear.store.folder, "models")];
    const path = join(
      folder,
      readdirSync(folder).find((name) => name === `${model}.bin`),
    );
    const property = fc.asyncProperty(damagesOf(readFileSync(path)), async (damaged) => {
      writeFileSync(path, damaged);
      await ear.close();
      assert.equal(await ear.classify(knock), expected);
      assert.match(ear.warnings.splice(0).join(), "is damaged");
    });
    await fc.assert(property, { numRuns: 10 });
    await ear.close();
  });
}

test("a damaged encoder file is refused by name, and leaks nothing", () => {
  const path = join(scratch(), "mine.bin");
  const before = native().memory().used;
  const property = fc.property(damagesOf(readFileSync(SHIPPED_ENCODER)), (damaged) => {
    writeFileSync(path, damaged);
    assert.throws(() => Encoders.open(path), /mine\.bin is not an encoder .* damaged/);
  });
  fc.assert(property, { numRuns: 60 });
  assert.ok(native().memory().used <= before);
});

test("an intact file whose parts do not fit together is refused by name, and leaks nothing", () => {
  const path = join(scratch(), "mine.bin");
  const before = native().memory().used;
  const spoilers = [
    ({ stream }) => stream.network.layers.pop(),
    ({ stream }) => stream.tapped.push(99),
    ({ stream }) => stream.tapped.splice(0, 1, 0),
    ({ stream }) => Object.assign(stream.network.layers[0], { causal: false }),
    ({ stream }) => Object.assign(stream, { foregroundBank: stream.foregroundBank.subarray(1) }),
    ({ excerpt }) => Object.assign(excerpt, { projection: excerpt.projection.subarray(1) }),
    ({ excerpt }) => excerpt.weights.fill(255),
  ];
  for (const spoil of spoilers) {
    const { id: _, ...parts } = partsOf(readFileSync(SHIPPED_ENCODER));
    spoil(parts);
    writeFileSync(path, modelFile(parts));
    assert.throws(() => Encoders.open(path), /mine\.bin is not an encoder/, `${spoil}`);
  }
  assert.ok(native().memory().used <= before);
});

test.run();
