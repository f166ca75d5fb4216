import { join } from "node:path";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../src/engine/arrays.ts";
import { Random } from "../../src/engine/random.ts";
import { parseAnnotations } from "../../src/evaluation/data/annotations.ts";
import { exampleOf } from "../../src/evaluation/data/clips.ts";
import { readDataset } from "../../src/evaluation/data/dataset.ts";
import { drawSplit } from "../../src/evaluation/data/split.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { rmsOf } from "../../src/synth/mixing.ts";
import { renderNoise } from "../../src/synth/sources.ts";
import { folderOf, rejects, scratch, writeWav } from "../support/helpers.ts";

const test = suite("eval's data");
const event = (start, end, label = "a") => ({ start, end, label });

test("annotations are read with tabs or spaces, any line ending, blank lines, a header and Audacity's extras", () => {
  const expected = [event(0.5, 1.25, "door slam"), event(2, 3, "Tür")];
  const forms = [
    '# a comment\n"0.5"\t"1.25"\t"door\u00a0slam"\n"2"\t"3"\t"Tür"',
    "0.5\t1.25\tdoor slam\n2\t3\tTür\n",
    "\r\n 0.50  1.25 door slam \r\n\r\n2.0 3.0 Tu\u0308r",
    "onset\toffset\tevent_label\r0,5\t1,25\tdoor slam\r\\\t100.0\t4000.0\r2e0\t3\tTür\t\r",
  ];
  for (const text of forms) assert.equal(parseAnnotations(text, "a.txt"), expected);
  for (const line of ["1 2", "#VALUE!\t2\ta", "2 1 late", "one two three", "1,2,comma", "1\t2\ta\t0.9"])
    assert.throws(() => parseAnnotations(`0 1 a\n${line}`, "a.txt"), /a\.txt, line 2: /);
});

test("any text is annotations in order of time, or an error that names the line", () => {
  const line = fc.oneof(
    fc.string(),
    fc.tuple(fc.double(), fc.double(), fc.string()).map((cells) => cells.join("\t")),
  );
  fc.assert(
    fc.property(line, (text) => {
      const outcome = (() => {
        try {
          return parseAnnotations(text, "a.txt").every(({ start, end }) => start >= 0 && end >= start);
        } catch (error) {
          return /^a\.txt, line 1/.test(error.message);
        }
      })();
      assert.ok(outcome);
    }),
    { numRuns: 500 },
  );
});

test("a split never has one recording on both sides, and a class that is too small is named", () => {
  const clips = Array.from({ length: 40 }, (_, index) => ({
    index,
    label: "ab"[index % 2],
    recording: `${index % 2} ${index % 7}`,
  }));
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const { training, test } = drawSplit({ labels: ["a", "b"], clips }, 4, 16, new Random(seed));
      assert.equal(
        training.map(({ length }) => length),
        [4, 4],
      );
      assert.ok(
        test.length > 1 && test.every(({ recording }) => training.flat().every((clip) => clip.recording !== recording)),
      );
    }),
  );
  assert.throws(
    () => drawSplit({ labels: ["a", "b"], clips: clips.slice(0, 9) }, 4, 16, new Random(0)),
    /"b" has 4 clips: too few to teach 4/,
  );
});

test("classes that were all recorded in the same few sessions can be split", () => {
  const labels = [..."abcde"];
  const clips = Array.from({ length: 60 }, (_, index) => ({
    index,
    label: labels[index % 5],
    recording: `s${index % 3}`,
  }));
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const { training, test } = drawSplit({ labels, clips }, 4, 16, new Random(seed));
      assert.is(new Set(test.map(({ label }) => label)).size, 5);
      assert.ok(test.every(({ recording }) => training.flat().every((clip) => clip.recording !== recording)));
    }),
  );
});

test("each recording gets its own annotations, or an error if that is in doubt", () => {
  const labelsOf = (files) =>
    readDataset(folderOf(files), { annotated: true }).clips.map(
      ({ path, label }) => `${path.split("/").slice(-2).join("/")} ${label}`,
    );
  const monday = { "mon/rec.wav": "", "mon/rec.txt": "0 1 knock" };
  assert.equal(labelsOf({ ...monday, "tue/rec.wav": "", "tue/notes/rec_me.txt": "0 1 bark" }), [
    "mon/rec.wav knock",
    "tue/rec.wav bark",
  ]);
  assert.equal(labelsOf({ "a/rec.wav": "", "a/rec_2.wav": "", "a/rec_2.txt": "0 1 bark" }), ["a/rec_2.wav bark"]);
  assert.throws(() => labelsOf({ ...monday, "tue/rec.wav": "" }), /could annotate .*mon.* or .*tue/);
});

test("added noise is never silence", async () => {
  const clip = { index: 0, path: writeWav(join(scratch(), "knock.wav"), everydaySound("knock", 0)) };
  const noisy = (samples, seed) =>
    exampleOf(clip, seed, { snr: 0, files: [writeWav(join(scratch(), "noise.wav"), samples)] }).read();
  await rejects(noisy(new Float32Array(16000), 0), "bad-audio", /noise.wav is silent/);
  const padded = concat([renderNoise(1, 1), new Float32Array(20 * 16000)]);
  for (const seed of [0, 1, 2]) {
    const samples = await noisy(padded, seed);
    assert.ok(rmsOf(samples.subarray(0, 8000)) > 0.3 * rmsOf(samples));
  }
});

test.run();
