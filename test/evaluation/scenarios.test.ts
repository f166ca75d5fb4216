import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { Random } from "../../src/engine/random.ts";
import { calibrationOf, confusedPairs } from "../../src/evaluation/metrics.ts";
import { butterworth } from "../../src/evaluation/scenarios/colouring.ts";
import { sceneOf, scoreScene, wellTimed } from "../../src/evaluation/scenarios/scene.ts";
import { atSnr, Surroundings } from "../../src/evaluation/scenarios/surroundings.ts";
import { rmsOf } from "../../src/synth/mixing.ts";
import { near, scratch, writeWav } from "../support/helpers.ts";

const test = suite("eval's scenarios");
const decibelsOf = (a, b) => 20 * Math.log10(rmsOf(a) / rmsOf(b));
const tone = (hz) => Float32Array.from({ length: 16000 }, (_, n) => Math.sin((2 * Math.PI * hz * n) / 16000));

test("a sound takes one detection of its label; a second one, or one on an untaught sound, is false", () => {
  const sounds = [
    { label: "a", start: 1, end: 2 },
    { label: "b", start: 4, end: 6 },
    { label: "a", start: 8, end: 9 },
    { label: null, start: 11, end: 12 },
    { label: null, start: 14, end: 15 },
  ];
  const detections = [
    { label: "a", start: 1, end: 1.5, reported: 1.5 },
    { label: "a", start: 1.6, end: 2, reported: 2 },
    { label: "b", start: 5, end: 5.5, reported: 5.5 },
    { label: "b", start: 8, end: 9, reported: 9 },
    { label: "a", start: 11, end: 12, reported: 12 },
  ];
  assert.equal(scoreScene(sounds, detections), { f: 4 / 8, misnamed: 0.5, delayMs: 1000 });
  assert.equal(scoreScene(sounds, detections, wellTimed), { f: 2 / 8, misnamed: 0.5, delayMs: 500 });
  assert.equal(scoreScene(sounds.slice(0, 3), []), { f: 0, misnamed: undefined, delayMs: undefined });
});

test("a pause follows the later end of two sounds that overlap", () => {
  const cue = (seconds, after) => ({ label: "a", samples: new Float32Array(16000 * seconds), after });
  const { sounds, length } = sceneOf([cue(4), cue(1, 0.5), cue(1)], [2, 2], new Random(1));
  assert.equal([sounds.map(({ start }) => start), length / 16000], [[5, 5.5, 11], 14]);
});

test("an SNR is that of the sound over its background", async () => {
  const surroundings = new Surroundings({}, 0, new Random(1));
  near(decibelsOf(atSnr(tone(440), 5), await surroundings.background(48000)), 5, 0.01);
});

test("a room whose response begins with its direct path gives back a click and its echo", async () => {
  const response = new Float32Array(4000).map((_, n) => ({ 0: 1, 800: 0.5 })[n] ?? 0);
  const rooms = [writeWav(join(scratch(), "room.wav"), response)];
  const heard = (await new Surroundings({ rooms }, 0, new Random(1)).room()).hear(Float32Array.of(1));
  for (const [n, expected] of response.entries()) near(heard[n] / heard[0], expected, 0.01);
});

test("the microphones' filters lose 3 dB at their corner, and 6 dB an octave for each order", () => {
  const gain = (filter, hz) => decibelsOf(filter(tone(hz)).subarray(8000), tone(hz));
  for (const pass of ["low", "high"]) near(gain(butterworth(pass, 400, 4), 400), -3.01, 0.05);
  near(gain(butterworth("high", 400, 4), 100), -48.2, 0.2);
  near(gain(butterworth("low", 400, 4), 100), 0, 0.01);
});

test("the calibration curve counts each answer once, and confused pairs come worst first", () => {
  const answers = [0.5, 0.6, 0.9, 1].map((confidence, index) => ({ confidence, right: index > 0 }));
  assert.equal(calibrationOf(answers), [
    { from: 0.5, to: 0.7, answers: 2, confidence: 0.55, right: 0.5 },
    { from: 0.9, to: 1, answers: 2, confidence: 0.95, right: 1 },
  ]);
  const confusion = [
    [9, 1, 0],
    [0, 5, 5],
    [0, 1, 3],
  ];
  assert.equal(confusedPairs(confusion), [
    { pair: [1, 2], shares: [0.5, 0.25] },
    { pair: [0, 1], shares: [0.1, 0] },
  ]);
});

test.run();
