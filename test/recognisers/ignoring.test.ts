import { suite } from "uvu";
import * as assert from "uvu/assert";
import { everydaySound, scene } from "../../src/synth/everyday.ts";
import { audio, takes, taught } from "../support/helpers.ts";
import { atRms, mixed, noise, soundsIn } from "../support/scenes.ts";

const test = suite("ignoring");
const inNoise = (name, take) => audio(scene([everydaySound(name, take)], 12, 0.6).samples);
const labelsOf = (ear, inputs) => Promise.all(inputs.map(async (input) => (await ear.classify(input)).label));

test("however often a taught sound is ignored, it is still named, and the user is told", async () => {
  const ear = await taught(["doorbell", "keys"]);
  const { advice } = await ear.ignore(Array.from({ length: 12 }, (_, take) => inNoise("doorbell", 20 + take)));
  assert.match(advice[0], 'holds "doorbell", which is still named');
  const later = Array.from({ length: 8 }, (_, take) => inNoise("doorbell", 40 + take));
  assert.equal(await labelsOf(ear, later), Array(8).fill("doorbell"));
  for (const { samples } of later)
    assert.equal(
      (await soundsIn(ear, samples)).map(({ label }) => label),
      ["doorbell"],
    );
});

test("a knock inside a noise recording is left out of it, and its other sounds are ignored", async () => {
  const ear = await taught(["knock"]);
  const at = (seconds, name) => [seconds, atRms(everydaySound(name, 30), 0.005)];
  const { advice } = await ear.ignore(audio(mixed(noise(20), at(4, "knock"), at(7, "keys"))));
  assert.equal(advice.length, 1);
  assert.match(advice[0], 'holds "knock"');
  assert.equal(
    await labelsOf(
      ear,
      [40, 41, 42, 43, 44].map((take) => inNoise("knock", take)),
    ),
    Array(5).fill("knock"),
  );
  assert.ok((await ear.classify(inNoise("keys", 40))).ignored);
});

test("ignored examples work while nothing else is taught, whatever the model", async () => {
  for (const model of ["fused", "gmm"]) {
    const ear = await taught([], { model });
    await ear.ignore(takes("keys", 2));
    assert.equal(await ear.classify(takes("keys", 1, 9)[0]), { label: null, best: null, confidence: 0, ignored: true });
    const { samples } = scene([everydaySound("keys", 9), everydaySound("whistle", 9)], 15);
    assert.equal(
      (await soundsIn(ear, samples)).map(({ best, ignored }) => [best, ignored]),
      [
        [null, true],
        [null, undefined],
      ],
    );
  }
});

test.run();
