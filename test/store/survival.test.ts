// What was taught outlives a killed process and a new version.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { Random } from "../../src/engine/random.ts";
import { copyOf, pinna, scratch, soundFolder, startPinna, takes, taught, undated } from "../support/helpers.ts";

const test = suite("survival");
const KILLS_OF_EACH = 50;

/** Each label with its clips, from a store that opens with all of them and without a warning. */
async function contentOf(store) {
  const ear = await taught([], { store });
  const sounds = ear.sounds();
  for (const { id, clips } of sounds)
    for (const clip of clips) assert.ok(existsSync(join(store, "clips", id, `${clip}.wav`)));
  assert.is((await ear.classify(takes("doorbell", 1, 9)[0])).label, "doorbell");
  assert.equal(ear.warnings, []);
  await ear.close();
  return Object.fromEntries(sounds.map(({ label, clips }) => [label, clips]));
}

// Never rewrite this fixture. A new format adds its own.
test("a store of format 1 opens whole", async () => {
  const ear = await taught([], { store: copyOf(join(packageRoot, "test/fixtures/store-format-1")) });
  assert.equal(
    ear.sounds().map(({ label, clips }) => [label, clips.length]),
    [
      ["Tür/vorn", 2],
      ["tap", 2],
    ],
  );
  assert.is(ear.ignored().length, 1);
  assert.is((await ear.classify(takes("doorbell", 1, 9)[0])).label, "Tür/vorn");
  assert.is((await ear.classify(takes("knock", 1, 9)[0])).label, "tap");
  const before = [ear.sounds(), ear.ignored()];
  await ear.rename("tap", "knock");
  await ear.undo();
  const migrated = await taught([], { store: ear.store.folder });
  assert.equal([migrated.sounds(), migrated.ignored(), migrated.trash()], [...before, []]);
  assert.equal(ear.warnings, []);
});

test("an export of format 1 imports whole", async () => {
  const [fixture, bundle] = [join(packageRoot, "test/fixtures/store-format-1"), join(scratch(), "sounds.tar")];
  execFileSync("tar", ["-c", "-f", bundle, "manifest.json", "clips"], { cwd: fixture });
  const [ear, original] = [await taught([]), await taught([], { store: copyOf(fixture) })];
  assert.equal([await ear.import(bundle), undated(ear), ear.ignored()], [5, undated(original), original.ignored()]);
});

test("a change that is killed at any moment leaves the old state or the new one", async () => {
  const [{ store: original }, bundle] = [await taught(["doorbell", "keys"]), join(scratch(), "sounds.tar")];
  pinna(["export", "--store", (await taught(["whistle"])).store.folder, bundle]);
  const before = await contentOf(original.folder);
  const random = new Random(1);
  for (const change of [
    ["teach", "--from", soundFolder(["knock"])],
    ["forget", "keys"],
    ["rename", "keys", "chain"],
    ["import", bundle],
  ]) {
    const whole = copyOf(original.folder);
    const began = performance.now();
    assert.is(pinna([...change, "--store", whole]).status, 0);
    const duration = performance.now() - began;
    const after = await contentOf(whole);
    assert.not.equal(after, before);
    for (let kill = 0; kill < KILLS_OF_EACH; kill++) {
      const store = copyOf(original.folder);
      const running = startPinna([...change, "--store", store]);
      // The first third is Node starting.
      await sleep((duration * (33 + random.below(67))) / 100);
      await running.stop("SIGKILL");
      const content = await contentOf(store);
      const acknowledged = running.lines.length > 0;
      if (acknowledged || !isDeepStrictEqual(content, before)) assert.equal(content, after);
    }
  }
});

test.run();
