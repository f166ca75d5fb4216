// No single slip destroys a recording: undo, the trash, and backups.
import { copyFileSync, readdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { LIMITS } from "../../src/limits.ts";
import { listed, pinna, rejects, scratch, snapshot, takes, taught } from "../support/helpers.ts";
import { startService } from "../support/service.ts";

const test = suite("undo");
const [knock] = takes("knock", 1, 9);
const stateOf = (ear) => [ear.sounds(), ear.ignored()];
const fileOf = (ear, sound, take) => ear.store.clipPath(ear.sounds()[sound].id, ear.sounds()[sound].clips[take]);
const binsOf = (ear) =>
  readdirSync(join(ear.store.folder, "trash")).map((name) => join(ear.store.folder, "trash", name));

test("undo takes back every kind of change, one after another", async () => {
  const [ear, other, bundle] = [await taught([]), await taught(["bark"]), join(scratch(), "bark.tar")];
  await other.export(bundle);
  const states = [];
  for (const change of [
    () => ear.teach("knock", takes("knock")),
    () => ear.teach("keys", takes("keys", 2)),
    () => ear.ignore(takes("whistle", 1)),
    () => ear.ignore(takes("keys", 1)),
    () => ear.teach("tap", takes("knock", 2)),
    () => ear.rename("knock", "door"),
    () => ear.rename("tap", "door", { merge: true }),
    () => ear.forgetExamples(ear.ignored()),
    () => ear.forget("door"),
    () => ear.import(bundle),
    () => ear.restore("door"),
  ]) {
    states.push(stateOf(ear));
    await change();
  }
  await ear.import(bundle); // changes nothing, so there is nothing of it to undo
  while (states.length > 1) {
    await ear.undo();
    assert.equal(stateOf(ear), states.pop());
  }
  assert.is((await ear.classify(knock)).label, "knock");
  assert.equal(await ear.undo(), { added: [], removed: [{ label: "knock", examples: 4 }], renamed: [], adjusted: [] });
  await rejects(ear.undo(), "nothing-to-undo");
  assert.is(
    ear.trash().flatMap(({ clips }) => clips).length,
    11,
    "every recording that was ever taught is in the trash",
  );
});

test("restore brings a sound back as it was last, after later changes, until it is erased", async () => {
  const ear = await taught(["knock", "keys"]);
  await ear.forgetExamples(ear.sounds()[1].clips.slice(0, 1));
  const expected = await ear.classify(knock);
  await ear.forget("knock");
  await ear.rename("keys", "chain");
  assert.is(listed(ear.trash()), "knock 3,knock 1");
  await ear.restore("KNOCK");
  assert.equal([listed(ear.sounds()), await ear.classify(knock)], ["chain 4,knock 3", expected]);
  await rejects(ear.restore("chain"), "no-such-sound", /the trash holds no sound named "chain"/);
  await rejects(ear.erase(ear.sounds()[0].clips), "no-such-sound", /no example in the trash/);

  const { clips } = ear.sounds()[0];
  await ear.forget("chain");
  await ear.erase(clips);
  assert.not.ok(Object.keys(snapshot(ear.store.folder)).some((name) => clips.some((id) => name.includes(id))));
  await ear.undo();
  assert.match(ear.warnings.join(), "4 examples cannot come back");
  assert.equal([listed(ear.sounds()), listed(ear.trash())], ["knock 3", "knock 1"]);
});

test("the trash drops what is too old or too much, but size never costs the last thing forgotten", async () => {
  const ear = await taught([]);
  for (const name of ["bark", "keys", "knock", "whistle"]) await ear.teach(name, takes(name, 1));
  await ear.forget("bark");
  const age = (days) => {
    const [bin] = binsOf(ear);
    renameSync(bin, bin.replace(/\d+(?=-\w+$)/, Date.now() - days * 864e5));
  };
  age(LIMITS.trashDays - 1);
  await ear.rename("whistle", "a");
  assert.is(listed(ear.trash()), "bark 1");
  age(LIMITS.trashDays + 1);
  await ear.rename("a", "whistle");
  assert.equal(binsOf(ear), []);

  truncateSync(fileOf(ear, 0, 0), LIMITS.trashBytes + 1);
  await ear.forget("keys");
  await ear.rename("whistle", "b");
  assert.is(listed(ear.trash()), "keys 1");
  await ear.forget("knock");
  assert.is(listed(ear.trash()), "knock 1");
});

test("under an older manifest, newer recordings go to the trash and forgotten ones return", async () => {
  const ear = await taught(["keys", "knock"]);
  const [manifest, older] = [join(ear.store.folder, "manifest.json"), join(scratch(), "manifest.json")];
  copyFileSync(manifest, older);
  await ear.teach("Tür", takes("doorbell", 2));
  await ear.teach("knock", takes("knock", 1, 4));
  await ear.forget("keys");
  copyFileSync(older, manifest);
  await ear.teach("bark", takes("bark", 1));
  assert.equal(ear.warnings, ['3 recordings that the manifest does not name went to the trash; see "pinna restore"']);
  for (const label of ["Tür", "knock"]) await ear.restore(label);
  assert.is(listed(ear.sounds()), "Tür 2,bark 1,keys 4,knock 5");
  assert.is(await ear.export(join(scratch(), "all.tar")), 12);
});

test("ignoring the only example of a sound is refused", async () => {
  const ear = await taught([]);
  await ear.teach("keys", takes("keys"));
  await ear.teach("knock", knock);
  await rejects(ear.ignore(knock), "invalid-argument", /leave "knock" without an example/);
  await rejects(ear.ignore(takes("keys")), "invalid-argument", /leave "keys" without an example/);
  assert.equal([listed(ear.sounds()), ear.ignored(), ear.warnings], ["keys 4,knock 1", [], []]);
});

test("an export that would lack anything leaves the old file, which then mends the store", async () => {
  const [ear, folder] = [await taught(["keys", "knock"]), scratch()];
  const [backup, expected] = [join(folder, "backup.tar"), await ear.classify(knock)];
  await ear.export(backup);
  const before = snapshot(folder);
  const damages = [
    [() => rmSync(fileOf(ear, 1, 0)), 1],
    [() => writeFileSync(fileOf(ear, 1, 1), readFileSync(fileOf(ear, 0, 0)).subarray(0, 9000)), 1],
    [() => rmSync(join(ear.store.folder, "clips"), { recursive: true }), 8],
  ];
  for (const [damage, count] of damages) {
    damage();
    rmSync(join(ear.store.folder, "models"), { recursive: true });
    const { status, stderr } = pinna(["export", "--force", backup, "--store", ear.store.folder]);
    assert.match(stderr, `was not written: the store has lost or damaged ${count} example`);
    assert.equal([status, snapshot(folder)], [1, before]);
    await ear.close();
    await ear.modelManager.refresh();
    assert.equal([await ear.import(backup), await ear.classify(knock)], [count, expected]);
  }
});

test("the command line and the HTTP API undo, restore and erase", async () => {
  const { folder: store } = (await taught(["keys", "knock"])).store;
  const run = (...args) => pinna([...args, "--store", store]);
  run("forget", "keys");
  assert.match(run("restore").stdout, /^\S.* {2}keys: 4 examples\n$/);
  assert.is(run("undo").stdout, 'Brought back 4 examples of "keys"\n');

  const { send, taught: sounds, stop } = await startService({ store });
  await send("DELETE", "/api/sounds?label=keys");
  assert.is(listed((await send("GET", "/api/trash")).body), "keys 4");
  assert.equal((await send("POST", "/api/restore", { label: "keys" })).body.added, [{ label: "keys", examples: 4 }]);
  await send("PATCH", "/api/sounds?label=knock", { label: "door" });
  assert.equal((await send("POST", "/api/undo")).body.renamed, [{ from: "door", to: "knock" }]);
  assert.is(await sounds(), "keys 4,knock 4");
  for (const label of ["keys", "knock"]) await send("DELETE", `/api/sounds?label=${label}`);
  assert.is((await send("DELETE", "/api/trash")).status, 400);
  await send("DELETE", "/api/trash?label=keys");
  assert.is((await send("POST", "/api/restore", { label: "keys" })).status, 404);
  await stop();
  assert.is(run("erase").status, 2);
  assert.is(run("erase", "--all").stdout, "Erased 4 examples for good\n");
  assert.equal(readdirSync(join(store, "trash")), []);
});

test.run();
