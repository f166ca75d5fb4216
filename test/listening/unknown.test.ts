// What is found in a stream while nothing is taught.
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { decode } from "../../src/audio/input.ts";
import { concat } from "../../src/engine/arrays.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { render } from "../../src/synth/note.ts";
import { audio, collect, near, taught } from "../support/helpers.ts";
import { mixed, noise, RATE, silence, soundsIn } from "../support/scenes.ts";

const test = suite("unknown sounds");
const found = async (samples) => soundsIn(await taught([]), samples);
const knock = (gain) => everydaySound("knock", 0).map((sample) => gain * sample);

test("steady noise and silence give no report, not even at the start", async () => {
  for (const samples of [noise(20), noise(3), silence(5)]) assert.equal(await found(samples), []);
});

test("a 20 ms impact is one report, within 0.7 s of its end", async () => {
  const [impact, ...more] = await found(mixed(noise(5), [2, knock(1).subarray(0, 320)]));
  assert.equal(more, []);
  near(impact.start, 2, 0.05);
  assert.ok(impact.reported - 2.02 <= 0.7 && !impact.ongoing, `${impact.reported}`);
});

test("a pause of 0.5 s stays inside a sound, and one of 0.8 s divides two", async () => {
  const beep = Float32Array.from({ length: 3200 }, (_, n) => 0.05 * Math.sin(0.5 * n));
  for (const offset of [0, 0.03, 0.07])
    assert.is((await found(mixed(noise(6), [2 + offset, beep], [2.7 + offset, beep]))).length, 1);
  assert.is((await found(mixed(noise(6), [2, beep], [3, beep]))).length, 2);
});

test("a siren is reported once as ongoing within 2 s, and closed when it stops", async () => {
  const siren = render(
    [{ duration: 15.6, level: 0.05, tone: 1, pitch: 900, vibratoRate: 2.5, vibratoDepth: 0.3 }],
    15.7,
    0,
  );
  const [sound, ...more] = await found(mixed(noise(22), [2, siren]));
  assert.equal(more, []);
  assert.ok(sound.ongoing && sound.reported - 2 <= 2);
  near(sound.end, 17.6, 0.1);
});

test("a motor that starts is one ongoing sound, and sounds are found over it and after it", async () => {
  const samples = mixed(
    noise(20, 0.0005),
    [3, noise(9, 0.003, 5)],
    [6, knock(0.2)],
    [8, knock(0.2)],
    [13.5, knock(0.02)],
  );
  const sounds = await found(samples);
  assert.equal(
    sounds.map(({ start, ongoing }) => [Math.round(2 * start) / 2, ongoing]),
    [
      [3, true],
      [6, undefined],
      [8, undefined],
      [13.5, undefined],
    ],
  );
  near(sounds[0].end, 12, 0.2);
});

test("a long tone is one sound each time, even if the noise dips under it, and its clicks are no sounds", async () => {
  const tone = Float32Array.from({ length: 3 * RATE }, (_, n) => 0.3 * Math.sign(Math.sin(0.2 * n)));
  const pure = Float32Array.from({ length: 3 * RATE }, (_, n) => 0.3 * Math.sin(0.3 * n));
  const spliced = concat([noise(2), pure, noise(2), pure, noise(2), pure, noise(2)]);
  for (const samples of [spliced, mixed(noise(17), [2, tone], [7, tone], [12, tone])])
    assert.equal(
      (await found(samples)).map(({ start }) => Math.round(start)),
      [2, 7, 12],
    );
});

test("a recording that begins with its sound, or is nothing else, still gives one report", async () => {
  const bell = everydaySound("doorbell", 0);
  for (const samples of [bell, mixed(noise(3), [0, bell]), concat([bell, silence(2)])]) {
    const sounds = await found(samples);
    assert.is(sounds.length, 1);
    assert.ok(sounds[0].start < 0.1);
  }
});

test("after samples that are not finite, huge, clipped or denormal, a sound is found as if they had not been", async () => {
  const square = (level) => (_, n) => (n & 16 ? level : -level);
  const late = async (filler) => {
    const samples = mixed(noise(20), [15, knock(0.05)]);
    if (filler) samples.set(new Float32Array(3 * RATE).map(filler), 3 * RATE);
    return (await found(concat(await collect(decode(audio(samples)))))).filter(({ start }) => start > 9);
  };
  const [clean] = await late();
  for (const level of [Number.NaN, Number.POSITIVE_INFINITY, 3e38, 6e4, 1, 1e-42]) {
    const sounds = await late(square(level));
    assert.equal(
      sounds.map(({ start }) => start.toFixed(1)),
      ["15.0"],
      `${level}`,
    );
    near(sounds[0].level, clean.level, 1);
  }
});

test.run();
