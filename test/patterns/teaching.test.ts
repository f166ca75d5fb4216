// Takes of slow patterns, takes that cannot be heard, words, and each sound's own settings.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { readClip } from "../../src/audio/clip.ts";
import { rowsOf } from "../../src/engine/arrays.ts";
import { encodeWav } from "../../src/engine/codecs.ts";
import { takeEvents } from "../../src/runtime/guided.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { audio, collect, DATA, rejects, taught, withData } from "../support/helpers.ts";
import { beeps, claps, inTurn, taughtPatterns } from "../support/patterns.ts";
import { atRms, noise, soundsIn } from "../support/scenes.ts";

const test = suite("teaching patterns");
const four = (make) => [0, 1, 2, 3].map(make);

test("--split keeps a slow pattern in one take, and still parts takes that are a second apart", async () => {
  for (const [make, seconds, takes, understood] of [
    [() => claps([1.8, 0.9]), 3.5, 4, /^3 strokes, 1\.\d and 0\.9 s apart/],
    [() => beeps(2050, 0.3, 0.7, 5), 1.3, 4, /^5 beeps at 2,050 Hz/],
    [() => beeps(2050, 0.4, 1.6, 8), 4, 4, /^8 beeps at 2,050 Hz/],
    [() => beeps(2050, 0.4, 1.6, 6), 4, 10, /^6 beeps at 2,050 Hz/],
    [() => claps([0.3]), 1, 4, /^2 strokes/],
  ]) {
    const recording = audio(inTurn(Array.from({ length: takes }, make), seconds).samples);
    const [report] = (await (await taught([])).teach("pattern", recording, { split: true })).taught;
    assert.is(report.added, takes);
    assert.match(report.understood, understood);
  }
});

test("the microphone's takes hold gaps of 2 s", async () => {
  const { samples } = inTurn(
    four(() => claps([2, 0.7])),
    4,
  );
  async function* feed() {
    yield* rowsOf(samples, 1280);
  }
  const takes = (await collect(takeEvents(feed()))).filter(({ type }) => type === "take");
  const report = await (await taught([])).teach(
    "knock",
    takes.map((take) => audio(take.samples)),
  );
  assert.is(takes.length, 4);
  assert.match(report.taught[0].understood, /^3 strokes/);
});

test("a take whose sound lies above 8 kHz is refused with the reason, as samples and as a file", async () => {
  const ear = await taught([]);
  const hiss = noise(3, 0.01);
  const tone = (hz) => hiss.map((sample, i) => sample + (i > 2e4 && i < 3e4 ? 0.2 * Math.sin((i * hz) / 7639.44) : 0));
  const file = (samples) => {
    const bytes = encodeWav(samples);
    bytes.writeUInt32LE(48000, 24);
    bytes.writeUInt32LE(96000, 28);
    return bytes;
  };
  for (const inputOf of [(samples) => ({ samples, rate: 48000 }), file]) {
    await rejects(ear.teach("tone", inputOf(tone(10000))), "bad-audio", /mostly above 8 kHz/);
    await rejects(ear.teach("tone", inputOf(tone(10000)), { split: true }), "bad-audio", /mostly above 8 kHz/);
    assert.equal(ear.sounds(), []);
  }
  assert.is((await ear.teach("tone", file(tone(7000)))).taught[0].added, 1);
  assert.is((await ear.classify(file(tone(10000)))).label, null);
});

withData(test)("with five words taught by one voice, they are named and its other words are not", async () => {
  const ear = await taught([]);
  const voice = join(DATA, "digits", readdirSync(join(DATA, "digits")).sort()[0]);
  const takesOf = (word) =>
    readdirSync(join(voice, word))
      .sort()
      .map((name) => join(voice, word, name));
  const words = readdirSync(voice).sort();
  for (const word of words.slice(0, 5))
    assert.match((await ear.teach(word, takesOf(word).slice(0, 4))).taught[0].understood, /^a spoken word/);
  const asked = words.flatMap((word, index) =>
    takesOf(word)
      .slice(4, 8)
      .map((path) => [index < 5 ? word : null, path]),
  );
  const clips = await Promise.all(asked.map(async ([, path]) => atRms(await readClip(path), 0.03)));
  const { samples, starts } = inTurn(clips, 2, (seconds) => noise(seconds, 0.0003));
  const sounds = await soundsIn(ear, samples);
  const heard = starts.map(
    (at) => sounds.find(({ start, label }) => label && Math.abs(start - at) < 0.5)?.label ?? null,
  );
  const classified = [];
  for (const [, path] of asked) classified.push((await ear.classify(path)).label);
  for (const answers of [classified, heard]) {
    const right = answers.map((label, index) => label === asked[index][0]);
    for (const half of [right.slice(0, 20), right.slice(20)])
      assert.ok(half.filter(Boolean).length >= 17, `${answers}`);
  }
});

test("listening follows each sound's own sensitivity and pause, and leaves its confidence as it is", async () => {
  const make = (name) => (take) => atRms(everydaySound(name, take), 0.01);
  const { ear } = await taughtPatterns({ whistle: make("whistle"), keys: make("keys"), double: () => claps([0.4]) });
  const { samples } = inTurn([make("whistle")(9), make("keys")(9), claps([0.4])], 3);
  const labels = async () => (await soundsIn(ear, samples)).map(({ label }) => label);
  const [, , { confidence }] = await soundsIn(ear, samples);
  assert.equal(await labels(), ["whistle", "keys", "double"]);
  await ear.adjust("whistle", { sensitivity: 0 });
  await ear.adjust("keys", { paused: true });
  await ear.adjust("double", { sensitivity: 0.6 });
  assert.equal(await labels(), [null, "double"]);
  assert.ok(Math.abs((await soundsIn(ear, samples))[1].confidence - confidence) < 0.02);
  await ear.adjust("double", { paused: true });
  await ear.adjust("whistle", { sensitivity: 0.5 });
  ear.sensitivity = 0;
  assert.equal(await labels(), ["whistle", null]);
});

test.run();
