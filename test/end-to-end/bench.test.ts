import { suite } from "uvu";
import * as assert from "uvu/assert";
import { pinna, snapshot, taught } from "../support/helpers.ts";

const test = suite("bench");

test("it reports every figure, on procedural sounds and on a store that it leaves untouched", async () => {
  const { folder } = (await taught(["knock", "whistle"])).store;
  const before = snapshot(folder);
  for (const [args, sounds] of [
    [["--sounds", "3"], 3],
    [["--store", folder], 2],
  ]) {
    const { status, lines, stderr } = pinna(["bench", "--json", "--seconds", "0.05", "--model", "gmm", ...args]);
    assert.is(status, 0, stderr);
    const figures = lines.at(-1);
    for (const figure of [
      figures.recognitionP50Ms,
      figures.mtrnnEpochMs,
      figures.cd1HundredBatchesMs,
      figures.fmaPeakGflops,
      figures.reportDelaySeconds,
      figures.cpuShare,
      figures.rssMb.listening,
      figures.nativeMb.teaching,
      figures.models.gmm.p99,
    ]) {
      assert.ok(figure > 0, JSON.stringify(figures));
    }
    assert.equal([figures.sounds, Object.keys(figures.models), figures.budgets.length], [sounds, ["fused", "gmm"], 3]);
  }
  assert.equal(snapshot(folder), before);
});

test.run();
