import { suite } from "uvu";
import * as assert from "uvu/assert";
import { arrayOf } from "../../src/audio/array.ts";
import { decode } from "../../src/audio/input.ts";
import { MICROPHONES } from "../../src/board/microphones.ts";
import { concat, dot, rowsOf, squaredDistance } from "../../src/engine/arrays.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { heardBy, hiss, interleaved, profileOf, SQUARE } from "../support/array.ts";
import { collect } from "../support/helpers.ts";

const test = suite("channels");
const sources = ["knock", "bark", "keys", "knock"].map((name, index) => ({
  samples: everydaySound(name, index),
  at: 1 + 2 * index,
  degrees: 80 * index,
}));
const microphones = heardBy(SQUARE, 9, sources);
const [good, second] = microphones;
const { length } = good;
const loudNoise = hiss(length, 0.2, 7);
const monoOf = async (channels, options) => concat(await collect(decode(interleaved(channels), options)));

/** From `seconds` on, each tenth of a second that is heard of the channels is one of the `wanted` ones alone. */
async function hears(channels, wanted, seconds = 0, options = {}) {
  const heard = (await monoOf(channels, options)).subarray(16000 * seconds);
  const alone = await Promise.all(wanted.map(async (channel) => (await monoOf([channel])).subarray(16000 * seconds)));
  assert.is(heard.length, alone[0].length);
  const errors = rowsOf(heard, 1600).map((part, index) =>
    Math.min(...alone.map((each) => squaredDistance(part, each.subarray(1600 * index, 1600 * index + part.length)))),
  );
  const error = errors.reduce((a, b) => a + b) / dot(alone[0], alone[0]);
  assert.ok(error < 1e-4, `the error is ${error}`);
}

test("a channel that is noise, hiss, hum or zeros is not heard, wherever it lies", async () => {
  await hears([loudNoise, good], [good]);
  await hears([good, loudNoise], [good]);
  await hears([loudNoise, ...microphones.slice(1)], microphones);
  await hears([new Float32Array(length), good], [good]);
  const hum = Float32Array.from({ length }, (_, n) => 1e-3 * Math.sin(n / 51));
  for (const faint of [hiss(length, 1e-5, 7), hum]) await hears([faint, good], [good], 1.04);
});

test("the robot's own playback is not heard, with a profile or without", async () => {
  const playback = concat([
    everydaySound("siren", 0).subarray(0, 32000),
    new Float32Array(8000),
    ...sources.map(({ samples }) => samples),
    new Float32Array(length),
  ]).slice(0, length);
  const six = [second, ...microphones, playback];
  await hears(six, microphones);
  await hears(six.toReversed(), microphones);
  await hears([playback, good], [good], 0, { array: arrayOf(MICROPHONES.load(profileOf([null, [0, 0, 0]]))) });
});

test("a wide pair is not summed, which would cancel parts of a sound", async () => {
  const wide = heardBy(
    [
      [0, 0.4],
      [0, -0.4],
    ],
    9,
    sources,
  );
  await hears(wide, wide);
});

test("when the channel in use breaks or dies, the other takes over", async () => {
  for (const after of [loudNoise, hiss(length, 1e-5, 7), new Float32Array(length)]) {
    const failing = concat([good.subarray(0, 40000), after.subarray(40000)]);
    await hears([failing, second], [second], 4);
    await hears([second, failing], [second], 4);
  }
});

test("a tone or a sound without a lead-in does not lose to a dead channel's hiss, and a click of a few samples is kept", async () => {
  const tone = Float32Array.from({ length }, (_, n) => 0.3 * Math.sin(n / 3));
  await hears([hiss(length, 1e-5, 7), tone], [tone]);
  const ring = everydaySound("doorbell", 0);
  await hears([hiss(ring.length, 1e-5, 7), ring], [ring]);
  const click = Float32Array.of(0, 0.5, -0.5, 0);
  await hears([new Float32Array(4), click], [click]);
});

test.run();
