// Gates on procedural scenes, which fail when the encoder or the tracker is damaged. They say nothing about accuracy.
import { join } from "node:path";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { audioFilesIn } from "../../src/audio/folders.ts";
import { readWhole } from "../../src/audio/whole.ts";
import { concat, quantile, rowsOf } from "../../src/engine/arrays.ts";
import { spectrogram } from "../../src/engine/spectrum.ts";
import { Encoders } from "../../src/learning/encoders.ts";
import { OUTPUTS } from "../../src/learning/hops.ts";
import { activityOf } from "../../src/learning/stream-encoder.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { trimmed } from "../../src/synth/mixing.ts";
import { audio, DATA, near, taught, withData } from "../support/helpers.ts";
import { atRms, babble, eventsIn, mixed, noise, RATE, silence, soundsIn } from "../support/scenes.ts";

const test = suite("scenes");
const NAMES = ["doorbell", "knock", "whistle", "keys", "bark"];
const PLAYED = [...NAMES, ...NAMES, ...NAMES];
const play = (name, take, rms) => atRms(trimmed(everydaySound(name, 10 + take)), rms);
const inTurn = (names, rms) => names.map((name, index) => [4 + 4 * index, play(name, index, rms)]);
const named = (sounds) => sounds.filter(({ label }) => label !== null);
const hitsOf = (sounds, names, delay = 0) =>
  names.filter((name, index) =>
    sounds.some(({ label, start }) => label === name && Math.abs(start - 4 - 4 * index - delay) < 0.6),
  );

test.before(async (context) => {
  context.ear = await taught(NAMES);
});
test.after(({ ear }) => ear.close());

test("sounds over a motor are named once each, those without a pattern within 0.7 s, with their levels", async ({
  ear,
}) => {
  const sounds = await soundsIn(ear, mixed(noise(66), ...inTurn(PLAYED, 0.006)));
  assert.equal(
    sounds.map(({ label }) => label),
    PLAYED,
  );
  for (const [index, { start }] of sounds.entries()) near(start, 4 + 4 * index, 0.1);
  const plain = sounds.filter(({ label }) => label === "whistle" || label === "keys");
  const delays = plain.map(({ start, reported }) => reported - start);
  assert.ok(quantile(delays, 0.5) <= 0.7, delays.join());
  // The others wait one gap more, to be sure of their count.
  for (const { end, reported } of sounds) assert.ok(reported < end + 1, `${reported - end} s after its end`);
  const [louder] = await soundsIn(ear, mixed(noise(66), ...inTurn(["doorbell"], 0.06)));
  near(louder.level - sounds[0].level, 20, 1.5);
});

test("sounds are named over babble, which alone gets no name", async ({ ear }) => {
  const sounds = named(await soundsIn(ear, mixed(babble(66, 0.005), [0, noise(66, 0.0005)], ...inTurn(PLAYED, 0.02))));
  assert.ok(hitsOf(sounds, PLAYED).length >= 10 && sounds.length <= 16, JSON.stringify(sounds));
  assert.equal(named(await soundsIn(ear, mixed(babble(66, 0.005), [0, noise(66, 0.0005)]))), []);
});

test("two sounds that overlap are both named", async ({ ear }) => {
  const [first, second] = [
    ["doorbell", "whistle", "doorbell", "whistle", "doorbell"],
    ["knock", "keys", "bark", "knock", "keys"],
  ];
  const later = inTurn(second, 0.01).map(([at, samples]) => [at + 0.5, samples]);
  const sounds = named(await soundsIn(ear, mixed(noise(26), ...inTurn(first, 0.01), ...later)));
  assert.ok(
    hitsOf(sounds, first).length + hitsOf(sounds, second, 0.5).length >= 9 && sounds.length <= 10,
    JSON.stringify(sounds),
  );
});

test("a taught machine is one ongoing sound for as long as it runs, also from the start, and a knock is heard over it", async () => {
  const [ear, machine] = [await taught(["knock"]), noise(132, 0.01, 7)];
  const piece = (from, seconds) => machine.subarray(from * RATE, (from + seconds) * RATE);
  await ear.teach(
    "pump",
    [0, 3, 6, 9].map((from) => audio(mixed(noise(5), [1, piece(from, 3)]))),
  );
  for (const start of [0, 5]) {
    const sounds = await soundsIn(
      ear,
      mixed(noise(start + 125), [start, piece(12, 120)], [60, play("knock", 0, 0.04)]),
    );
    assert.equal(
      named(sounds).map(({ label }) => label),
      ["pump", "knock"],
    );
    near(sounds[0].start, start, 0.2);
    near(sounds[0].end, start + 120, 1.5);
  }
  assert.equal(await soundsIn(ear, noise(30)), []);
  await ear.close();
});

withData(test)(
  "takes recorded while someone talks are cut out, and the talk is neither learned nor many sounds",
  async () => {
    const ear = await taught([]);
    const talk = atRms(await readWhole(audioFilesIn(join(DATA, "talk"))[0]), 0.004).subarray(3 * RATE, 48 * RATE);
    const recording = mixed(
      talk.slice(0, 24 * RATE),
      ...inTurn(Array(4).fill("doorbell"), 0.015).map(([at, take]) => [at + 3, take]),
    );
    assert.is((await ear.teach("doorbell", audio(recording), { split: true })).taught[0].added, 4);
    assert.is((await ear.classify(audio(concat([silence(0.3), play("doorbell", 9, 0.1)])))).label, "doorbell");
    const sounds = await soundsIn(ear, talk);
    assert.equal(named(sounds), []);
    assert.ok(sounds.length <= 3 && sounds.some(({ start, end }) => end - start > 40), JSON.stringify(sounds));
    await ear.close();
  },
);

withData(test)("the encoder does not come to expect a sound in talk that goes on", async () => {
  const encoders = Encoders.open();
  const talk = (await readWhole(audioFilesIn(join(DATA, "talk"))[1])).subarray(3 * RATE, 48 * RATE);
  const activities = rowsOf(encoders.stream.encode(spectrogram(talk)), OUTPUTS).map(activityOf);
  encoders.close();
  assert.ok(quantile(activities, 0.85) < 0.5, `${quantile(activities, 0.85)}`);
});

test("any chunking gives the same events", async ({ ear }) => {
  const samples = mixed(noise(18), ...inTurn(["knock", "keys", "siren"], 0.006), [8.5, play("bark", 0, 0.01)]);
  const expected = await eventsIn(ear, samples, samples.length);
  assert.ok(expected.length >= 5);
  const property = fc.asyncProperty(fc.integer({ min: 100, max: 40000 }), async (chunk) =>
    assert.equal(await eventsIn(ear, samples, chunk), expected),
  );
  await fc.assert(property, { numRuns: 8 });
});

test.run();
