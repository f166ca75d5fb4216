// Each sound's own sensitivity and pause, and the order and dates of its takes.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../src/engine/arrays.ts";
import { adjusted, renamed } from "../../src/store/changes.ts";
import { manifestJson, parseManifest } from "../../src/store/format.ts";
import { EMPTY, soundsOf } from "../../src/store/manifest.ts";
import { Placement } from "../../src/store/placement.ts";
import { reconciled, withSwarmRecords } from "../../src/store/sharing.ts";
import { audio, collect, near, pinna, rejects, scratch, snapshot, takes, taught } from "../support/helpers.ts";

const test = suite("adjustments");
const [knock] = takes("knock", 1, 9);
const quick = (names = []) => taught(names, { model: "gmm" });
const brief = (sounds) =>
  sounds.map(({ label, sensitivity = "-", paused }) => `${label} ${sensitivity}${paused ? " paused" : ""}`).join();
/** Silence of this many samples after a knock, so that a take's length tells which one it is. */
const lasting = (length) => ({
  samples: Float32Array.from({ length }, (_, at) => knock.samples[at] ?? 0),
  rate: 16000,
});

test("takes keep their order and dates through undo, restore, a merge and an export", async () => {
  const [ear, other, bundle, began] = [await quick(), await quick(), join(scratch(), "all.tar"), Date.now()];
  await ear.teach("knock", [32000, 16000, 40000].map(lasting));
  await ear.teach("tap", [24000, 8000].map(lasting));
  await ear.ignore([48000, 20000].map(lasting));
  await ear.rename("tap", "knock", { merge: true });
  const [{ takes: expected, clips }] = ear.sounds();
  assert.equal(
    [...expected, ...ear.ignoredTakes()].map(({ seconds }) => seconds),
    [2, 1, 2.5, 1.5, 0.5, 3, 1.25],
  );
  assert.equal(
    expected.map(({ id }) => id),
    clips,
  );
  for (const take of expected) assert.ok(Date.parse(take.taught) >= began && Date.parse(take.taught) <= Date.now());

  await ear.forgetExamples([clips[1]]);
  await ear.undo();
  await ear.teach("knock", lasting(32000));
  await ear.forget("knock");
  await ear.restore("knock");
  await ear.export(bundle);
  await other.import(bundle);
  for (const each of [ear, other]) assert.equal(each.sounds()[0].takes, expected);
  assert.equal(other.ignoredTakes(), ear.ignoredTakes());
});

test("a new take comes last in a store without dates, and after the clock was set back", async () => {
  for (const date of ["", `,"taught":${Date.now() + 864e5}`]) {
    const ear = await quick(["knock"]);
    const path = join(ear.folder, "manifest.json");
    writeFileSync(path, readFileSync(path, "utf8").replace(/,\s*"taught": \d+/g, date));
    if (!date) near(Date.parse(ear.sounds()[0].takes[0].taught), Date.now(), 60_000);
    await ear.teach("knock", [8000, 4000].map(lasting));
    assert.equal(
      ear
        .sounds()[0]
        .takes.slice(4)
        .map(({ seconds }) => seconds),
      [0.5, 0.25],
    );
  }
});

test("classify follows a sound's own sensitivity and pause, and nothing is learned again", async () => {
  const ear = await taught(["knock", "keys"]);
  const [answer, models] = [await ear.classify(knock), snapshot(join(ear.folder, "models"))];
  const { recogniser } = ear.modelManager.learned;
  await ear.adjust("KNOCK", { sensitivity: 0 });
  assert.equal(await ear.classify(knock), { ...answer, label: null });
  assert.is((await ear.classify(takes("keys", 1, 9)[0])).label, "keys");
  ear.sensitivity = 0;
  await ear.adjust("knock", { sensitivity: 0.5 });
  assert.equal(await ear.classify(knock), { ...answer, label: "knock" });
  assert.is(brief([await ear.adjust("knock", { paused: true })]), "knock 0.5 paused");
  assert.equal(await ear.classify(knock), { ...answer, label: null, paused: true });
  assert.is(brief([await ear.adjust("knock", { sensitivity: null, paused: false })]), "knock -");
  assert.is(ear.modelManager.learned.recogniser, recogniser);
  assert.equal(snapshot(join(ear.folder, "models")), models);
  for (const wrong of [{ sensitivity: 2 }, { sensitivity: Number.NaN }, { paused: "yes" }, { pause: true }, undefined])
    await rejects(ear.adjust("knock", wrong), "invalid-argument", /adjust/);
  await rejects(ear.adjust("bell", { paused: true }), "no-such-sound");
});

test("listening follows them too, and a paused sound takes no other name", async () => {
  const [ear, quiet] = [await taught(["knock", "keys", "bark"]), new Float32Array(48000)];
  const input = audio(concat([quiet, knock.samples, quiet, takes("keys", 1, 9)[0].samples, quiet]));
  for (const [adjustment, expected] of [
    [{}, ["knock", "keys"]],
    [{ paused: true }, ["keys"]],
    [{ paused: false, sensitivity: 0 }, [null, "keys"]],
  ]) {
    await ear.adjust("knock", adjustment);
    assert.equal(
      (await collect(ear.listen({ input }))).map(({ label }) => label),
      expected,
    );
  }
});

test("an adjustment follows its sound, gives way in a merge, and can be undone", async () => {
  const [ear, other, bundle] = [await quick(["keys", "knock"]), await quick(), join(scratch(), "all.tar")];
  const states = [];
  for (const [change, expected] of [
    [() => ear.adjust("keys", { sensitivity: 0.8 }), "keys 0.8,knock -"],
    [() => ear.adjust("knock", { paused: true }), "keys 0.8,knock - paused"],
    [() => ear.rename("knock", "door"), "door - paused,keys 0.8"],
    [() => ear.export(bundle).then(() => ear.forget("door")), "keys 0.8"],
    [() => ear.restore("door"), "door - paused,keys 0.8"],
    [() => ear.rename("door", "keys", { merge: true }), "keys 0.8"],
    [() => ear.adjust("keys", { sensitivity: null }), "keys -"],
  ]) {
    states.push(ear.sounds());
    await change();
    assert.is(brief(ear.sounds()), expected);
  }
  await ear.adjust("keys", { paused: false }); // changes nothing, so there is nothing of it to undo
  while (states.length > 1) {
    await ear.undo();
    assert.equal(ear.sounds(), states.pop());
  }
  assert.equal((await ear.undo()).adjusted, [{ label: "keys" }]);
  await other.teach("keys", takes("keys", 1, 7));
  await other.import(bundle);
  assert.is(brief(other.sounds()), "door - paused,keys -");
});

test("robots that adjust and rename apart come to agree, and a rename costs no adjustment", () => {
  const placement = new Placement(EMPTY);
  placement.place("1".repeat(24), { label: "clap" });
  const start = placement.manifest;
  const sent = (records) => parseManifest(Buffer.from(manifestJson(records)), "the swarm");
  const adjustment = fc.record(
    { sensitivity: fc.constantFrom(0, 0.3, 1), paused: fc.constant(true) },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(fc.array(adjustment), fc.array(adjustment), (...changes) => {
      const [a, b] = changes.map((list) => list.reduce((held, each) => adjusted(held, "clap", each), start));
      const robots = [a, b, renamed(start, "clap", "slap", false)];
      const [one, other] = [robots, robots.toReversed()].map((all) =>
        all.reduce((swarm, robot) => sent(reconciled(robot, swarm)), EMPTY),
      );
      assert.is(manifestJson(one), manifestJson(other));
      const [seen] = new Set(robots.map((robot) => brief(soundsOf(withSwarmRecords(robot, one)))));
      assert.ok([a, b].some((robot) => brief(soundsOf(robot)).replace("clap", "slap") === seen));
      for (const robot of robots) assert.equal(soundsOf(withSwarmRecords(robot, one)), soundsOf(one));
    }),
  );
});

test("the command line adjusts a sound and lists its takes", async () => {
  const { folder } = await quick(["knock"]);
  const run = (...args) => pinna([...args, "--store", folder]);
  assert.is(
    run("adjust", "knock", "--sensitivity", "0.8", "--pause").stdout,
    "knock: 4 examples, sensitivity 0.8, paused\n",
  );
  assert.match(run("sounds", "--examples").stdout, /paused\n( {2}\w{24} +\d\.\d s {2}\d{4}-\d\d-\d\d \d\d:\d\d\n){4}$/);
  assert.is(run("adjust", "knock", "--sensitivity", "default", "--resume").stdout, "knock: 4 examples\n");
  for (const flags of [[], ["--pause", "--resume"], ["--sensitivity", "high"]])
    assert.is(run("adjust", "knock", ...flags).status, 2);
});

test.run();
