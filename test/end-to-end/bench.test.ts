import { readFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { renderNoise } from "../../src/synth/sources.ts";
import { pinna, scratch, snapshot, taught, writeWav } from "../support/helpers.ts";

const test = suite("bench");

test("it reports every figure, on procedural sounds and on a store that it leaves untouched", async () => {
  const { folder } = (await taught(["knock", "whistle"])).store;
  const before = snapshot(folder);
  const room = writeWav(join(scratch(), "room.wav"), renderNoise(1, 3));
  for (const [args, sounds] of [
    [["--sounds", "3"], 3],
    [["--store", folder, "--room", room], 2],
  ]) {
    const report = join(scratch(), "report.html");
    const { status, lines, stderr } = pinna([
      "bench",
      "--json",
      "--seconds",
      "0.05",
      "--model",
      "gmm",
      "--report",
      report,
      ...args,
    ]);
    assert.is(status, 0, stderr);
    const figures = lines.at(-1);
    for (const figure of [
      figures.recognitionP50Ms,
      figures.mtrnnEpochMs,
      figures.cd1HundredBatchesMs,
      figures.fmaPeakGflops,
      figures.onsetToEventSeconds,
      figures.onsetToEventSeconds - figures.reportDelaySeconds,
      figures.busy.cpuShare,
      figures.cpuShare,
      figures.rssMb.listening,
      figures.nativeMb.teaching,
      figures.models.gmm.p99,
    ]) {
      assert.ok(figure > 0, JSON.stringify(figures));
    }
    assert.equal([figures.sounds, Object.keys(figures.models), figures.budgets.length], [sounds, ["fused", "gmm"], 3]);
    const page = readFileSync(report, "utf8");
    assert.match(page, /onset to its event.*The latency of a recognition.*<polyline/s);
    assert.not.match(page, /NaN|undefined/);
  }
  assert.equal(snapshot(folder), before);
});

test.run();
