import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { Random } from "../../src/engine/random.ts";
import { parseAnnotations } from "../../src/evaluation/data/annotations.ts";
import { drawSplit } from "../../src/evaluation/data/split.ts";
import {
  adjustedRandIndex,
  areaUnder,
  classFs,
  eventScores,
  frameScores,
  rocCurve,
} from "../../src/evaluation/metrics.ts";
import { near } from "../support/helpers.ts";

const test = suite("metrics");
const event = (start, end, label = "a") => ({ start, end, label });

test("the adjusted Rand index, class F and AUROC match values worked out by hand", () => {
  near(adjustedRandIndex([0, 0, 1, 1], [0, 0, 1, 2]), 4 / 7, 1e-12);
  near(adjustedRandIndex([0, 0, 1, 1], [0, 1, 0, 1]), -0.5, 1e-12);
  assert.is(adjustedRandIndex([0, 0, 1], [5, 5, 2]), 1);
  assert.equal(
    classFs([
      [3, 1],
      [2, 4],
    ]),
    [6 / 9, 8 / 11],
  );
  near(areaUnder(rocCurve([0.9, 0.5], [0.5, 0.1])), 3.5 / 4, 1e-12);
});

test("frames and events are scored as in DCASE 2013", () => {
  const annotated = [event(1, 2), event(5, 6, "b")];
  const reported = [event(1.1, 1.4), event(1.05, 1.3), event(5, 6.5, "b"), event(8, 9)];
  assert.equal(frameScores(annotated, reported), { precision: 135 / 285, recall: 135 / 200, f: 270 / 485 });
  assert.equal(eventScores(annotated, reported, false), { precision: 0.5, recall: 1, f: 4 / 6 });
  assert.equal(eventScores(annotated, reported, true), { precision: 0.25, recall: 0.5, f: 2 / 6 });
  assert.is(eventScores(annotated, [event(1.11, 2), event(5, 6)], false).f, 0);
});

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

test.run();
