import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { native } from "../../src/engine/load.ts";
import { RWCP_GROUPS } from "../../src/evaluation/data/dataset.ts";
import { everydaySound, scene } from "../../src/synth/everyday.ts";
import { renderTake } from "../../src/synth/sources.ts";
import { pinna, scratch, soundFolder, taught, writeWav } from "../support/helpers.ts";

const test = suite("eval");
const NAMES = ["bark", "doorbell", "keys", "knock", "whistle"];

function evaluate(...args) {
  const report = join(scratch(), "report.html");
  const { status, lines, stderr } = pinna(["eval", "--json", "--report", report, ...args]);
  assert.is(status, 0, stderr);
  return { ...lines[0], page: readFileSync(report, "utf8") };
}

/** A recording of the sounds, and its annotations as DCASE writes them. */
function annotatedScene(folder, names) {
  const clips = names.map((name) => everydaySound(name, 9));
  const { samples, starts } = scene(clips, 20);
  mkdirSync(join(folder, "annotation1"));
  const annotations = join(folder, "annotation1/script01_bdm.txt");
  writeFileSync(
    annotations,
    names.map((name, i) => `${starts[i]}\t${starts[i] + clips[i].length / 16000 - 0.15}\t${name}\r\n`).join(""),
  );
  return [writeWav(join(folder, "script01.wav"), samples), annotations];
}

test("episodes compare models, repeat from their seed on any number of threads, and keep labels as text", () => {
  const folder = soundFolder(NAMES, 6);
  renameSync(join(folder, "bark"), join(folder, "<script>"));
  const [one, two] = ["1", "2"].map((threads) =>
    evaluate(folder, "--model", "fused,gmm", "--episodes", "2", "--threads", threads),
  );
  assert.equal(one, two);
  assert.equal(
    [
      Object.keys(one.results),
      one.results.fused.accuracy.mean,
      one.results.fused.auroc.mean,
      one.draws[0].taught.length,
    ],
    [["fused", "gmm"], 1, 1, 20],
  );
  assert.not.match(one.page, /<script|src=|href=|NaN/);
  for (const part of ["&#60;script&#62;", "Confusion: gmm", "F-measure of each class", "Detecting unknown sounds"])
    assert.match(one.page, part);
  assert.match(pinna(["eval", folder, "--shots", "6"]).stderr, /has 6 clips: too few to teach 6/);
});

test("the first paper's protocol reads RWCP's tree and takes the classes and groups of Tables 3 and 4", () => {
  const folder = scratch();
  for (const [source, name] of [...RWCP_GROUPS.flat(), "bottle1"].entries()) {
    for (const rate of ["16khz", "48khz"]) {
      const leaf = join(folder, "nospeech/drysrc", `a${source % 3}`, name, rate);
      mkdirSync(leaf, { recursive: true });
      for (let take = 0; take < 6; take++)
        writeFileSync(
          join(leaf, `00${take}.raw`),
          native()
            .encodeWav(renderTake(source, take, 0.01).subarray(0, 6000))
            .subarray(44),
        );
    }
  }
  const { results, groups, settings, draws, page } = evaluate(
    folder,
    "--protocol",
    "mtrnn",
    "--episodes",
    "1",
    "--set",
    "epochs=4000",
  );
  assert.equal([groups, draws[0].length, draws[0].every((path) => path.includes("16khz"))], [RWCP_GROUPS, 80, true]);
  assert.equal([settings.optimiser, settings.slow, settings.slowTau, settings.steps], ["descent", 5, 10000, 150]);
  assert.equal(Object.keys(results), ["c1, c2, c3, c4", "c1, c2", "c1, c3", "c1, c4", "c2, c3", "c2, c4", "c3, c4"]);
  const { nearest, detection } = results["c1, c2"];
  assert.ok(
    nearest.known[0] > 0.5 && nearest.all[0] > 0.3 && detection.hindsight[0] >= detection.automatic[0] - 0.05,
    JSON.stringify(results["c1, c2"]),
  );
  for (const part of [
    "Table 5",
    "Figure 6",
    "Figure 10",
    "contribution ratio",
    "(untrained)",
    "Closed-loop prediction",
    "epochs=4000",
  ])
    assert.match(page, part);
});

test("the second paper's protocol trains on DCASE's flat folder and tests on annotated recordings", () => {
  const [training, test] = [scratch(), scratch()];
  for (const name of NAMES)
    for (const take of [1, 2, 3, 4]) writeWav(join(training, `${name}0${take}.wav`), everydaySound(name, take));
  annotatedScene(test, NAMES);
  const { results, networks, page } = evaluate(
    training,
    "--protocol",
    "cdbn",
    "--test",
    test,
    "--episodes",
    "1",
    "--snr",
    "20",
    "--set",
    "epochs=15",
  );
  assert.equal(Object.keys(results), ["CDBN, stft", "CNN, stft", "CDBN, gammatone", "CNN, gammatone", "chance"]);
  assert.ok(
    Math.abs(results.chance.macroF.mean - 0.2) < 1e-9 && results["CDBN, gammatone"].macroF.mean > 0.6,
    JSON.stringify(results),
  );
  assert.equal([networks[0].settings.rbmRate, networks[0].settings.rbmEpochs], [0.0001, 100]);
  assert.match(page, "Learning curves: accuracy");
});

test("grouping sorts untaught classes", () => {
  const { results } = evaluate(soundFolder(NAMES, 8), "--protocol", "groups", "--episodes", "2");
  assert.equal([results.fused.adjustedRandIndex.mean, results.fused.groups], [1, 4]);
});

test("an annotated recording is scored by frames and by events", async () => {
  const ear = await taught(["doorbell", "knock", "whistle"]);
  const [recording, annotations] = annotatedScene(scratch(), ["knock", "keys", "doorbell", "whistle"]);
  const { frames, onsets } = evaluate(recording, "--annotations", annotations, "--store", ear.store.folder).results
    .fused;
  assert.equal(onsets, { precision: 1, recall: 1, f: 1 });
  assert.ok(frames.f > 0.85 && frames.f < 1, `${frames.f}`);
});

test.run();
