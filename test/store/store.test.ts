import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../src/engine/arrays.ts";
import { native } from "../../src/engine/load.ts";
import { Pinna } from "../../src/index.ts";
import { withoutClips } from "../../src/store/changes.ts";
import { manifestJson, parseManifest } from "../../src/store/format.ts";
import { EMPTY, merged } from "../../src/store/manifest.ts";
import { Placement } from "../../src/store/placement.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import {
  collect,
  rejects,
  scratch,
  snapshot,
  soundFolder,
  startPinna,
  takes,
  taught,
  undated,
} from "../support/helpers.ts";

const test = suite("store");
const labels = (ear) => ear.sounds().map(({ label }) => label);
const [knock] = takes("knock", 1, 9);
const reopened = (ear) => taught([], { store: ear.store.folder });
const ID = (digit) => String(digit).repeat(24);

test("a label is any text, and never becomes a path", async () => {
  const parent = scratch();
  const ear = await taught([], { store: join(parent, "store") });
  const texts = ["Tür", "door/front", "..", "../../x", "$(reboot)", "<b>", "__proto__", "ignored", "🔔", "-rf"];
  for (const [index, label] of texts.entries()) await ear.teach(label, takes("knock", 1, index));
  assert.equal(labels(await reopened(ear)), texts.toSorted());
  assert.equal(readdirSync(parent), ["store"]);
  for (const name of Object.keys(snapshot(ear.store.folder))) assert.match(name, /^[\w./-]+$/);

  await ear.teach(" Tu\u0308r ", takes("knock", 1, 20));
  assert.is(ear.sounds().find(({ label }) => label === "Tür").clips.length, 2);
  for (const label of ["", "  ", "a\nb", "\x1b[2J", "x".repeat(101), "\ud800"])
    await rejects(ear.teach(label, knock), "invalid-argument", /label/);
});

test("a failed or cancelled teach changes nothing", async () => {
  const ear = await taught(["knock"]);
  const before = snapshot(ear.store.folder);
  await rejects(ear.teach("whistle", [...takes("whistle"), "missing.wav"]), "bad-audio", /missing\.wav/);
  await rejects(ear.teach("whistle", []), "invalid-argument");
  const cancel = new AbortController();
  assert.is(
    await ear
      .teach("whistle", takes("whistle"), { signal: cancel.signal, onProgress: () => cancel.abort("stop") })
      .catch((reason) => reason),
    "stop",
  );
  assert.equal(snapshot(ear.store.folder), before);
  assert.is((await ear.classify(knock)).label, "knock");
});

test("an example taught twice is kept once, and moves when it is taught under another label", async () => {
  const ear = await taught([]);
  await ear.teach("a", takes("knock", 2));
  const [{ label, added, examples }] = (await ear.teach("a", takes("knock", 3))).taught;
  assert.equal([label, added, examples], ["a", 1, 3]);
  await ear.teach("b", takes("knock", 1));
  assert.equal(
    ear.sounds().map(({ clips }) => clips.length),
    [2, 1],
  );
  assert.match(ear.warnings.join(), /was an example of "a"/);
});

test("rename keeps ids and answers; forget keeps the recordings only in the trash, and leaves a record", async () => {
  const ear = await taught(["knock", "whistle"]);
  const [{ id, clips, takes: dated }] = ear.sounds();
  const { confidence } = await ear.classify(knock);
  await rejects(ear.rename("knock", "whistle"), "invalid-argument", /already named/);
  await rejects(ear.rename("bell", "x"), "no-such-sound");
  await ear.rename("knock", "door");
  assert.equal(ear.sounds()[0], { id, label: "door", clips, takes: dated });
  assert.equal(await ear.classify(knock), { label: "door", best: "door", confidence });

  await ear.forgetExamples([clips[0].slice(0, 8)]);
  assert.equal(ear.sounds()[0].clips, clips.slice(1));
  await ear.forget("door");
  assert.equal(labels(ear), ["whistle"]);
  assert.equal(
    Object.keys(snapshot(ear.store.folder)).flatMap((name) =>
      clips.some((clip) => name.includes(clip)) ? name.split("/")[0] : [],
    ),
    Array(4).fill("trash"),
  );
  assert.equal(
    ear.store
      .read()
      .clips.filter(({ sound }) => sound === null)
      .map((clip) => clip.id),
    clips.toSorted(),
  );
});

test("a mistyped label is merged into the right one only when asked", async () => {
  const ear = await taught(["knock"]);
  await ear.teach("knokc", takes("knock", 2, 4));
  await rejects(ear.rename("knokc", "knock"), "invalid-argument", /--merge/);
  await ear.rename("knokc", "knock", { merge: true });
  await ear.rename("knock", "door");
  assert.equal(
    ear.sounds().map(({ label, clips }) => [label, clips.length]),
    [["door", 6]],
  );
});

test("a folder of labels is not taught as one sound, and an import says what is here under another label", async () => {
  const [ear, folder, bundle] = [
    await taught(["knock", "keys"]),
    soundFolder(["knock", "keys"]),
    join(scratch(), "all.tar"),
  ];
  await ear.export(bundle);
  for (const teaching of [() => ear.teach("office", folder), () => ear.ignore(folder)])
    await rejects(teaching(), "invalid-argument", /--from/);
  assert.equal(labels(ear), ["keys", "knock"]);
  await ear.rename("keys", "chain");
  assert.is(await ear.import(bundle), 0);
  assert.match(ear.warnings.join(), "4 of its examples are already here under another label");
});

test("a misspelt or misplaced option is refused, and a closed Pinna answers again", async () => {
  for (const options of ["./sounds", { stor: "./sounds" }, null])
    await rejects(Pinna.open(options), "invalid-argument", /Pinna.open/);
  const ear = await taught(["knock"]);
  await rejects(ear.listen("a.wav").next(), "invalid-argument", /any of: input/);
  await rejects(ear.teach("x", knock, { spilt: true }), "invalid-argument", /"spilt" is not a known key/);
  const [, answer] = await Promise.all([ear.close(), ear.classify(knock)]);
  assert.is(answer.label, "knock");
});

test("models are rebuilt from the clips when they are missing or damaged", async () => {
  const ear = await taught(["knock", "whistle"]);
  const expected = await ear.classify(knock);
  const models = join(ear.store.folder, "models");
  for (const name of readdirSync(models)) truncateSync(join(models, name), 50);
  const damaged = await reopened(ear);
  assert.equal(await damaged.classify(knock), expected);
  assert.match(damaged.warnings[0], /is damaged; it is being rebuilt from the clips/);
  rmSync(models, { recursive: true });
  assert.equal(await (await reopened(ear)).classify(knock), expected);
});

test("a damaged or lost manifest is rebuilt from the clips, with a message", async () => {
  for (const damage of [(path) => truncateSync(path, 30), (path) => writeFileSync(path, '{"format":1}'), rmSync]) {
    const ear = await taught(["knock", "whistle"]);
    await ear.rename("knock", "Tür/../x");
    await ear.ignore(takes("keys", 1));
    const before = [undated(ear), ear.ignored()];
    damage(join(ear.store.folder, "manifest.json"));
    const recovered = await reopened(ear);
    assert.equal([undated(recovered), recovered.ignored()], before);
    assert.match(recovered.warnings[0], /rebuilt from the clips/);
    await recovered.teach("bark", takes("bark", 1));
    assert.equal(labels(await reopened(ear)), ["Tür/../x", "bark", "whistle"]);
  }
});

test("a lost clip costs only itself", async () => {
  const ear = await taught(["knock", "whistle"]);
  const [{ id, clips }] = ear.sounds();
  rmSync(ear.store.clipPath(id, clips[0]));
  rmSync(join(ear.store.folder, "models"), { recursive: true });
  const again = await reopened(ear);
  assert.is((await again.classify(knock)).label, "knock");
  assert.match(again.warnings.join(), /does not exist; that example is left out/);
  await again.forgetExamples([clips[0]]);
  const bundle = join(scratch(), "rest.tar");
  assert.equal([await again.export(bundle), await (await taught([])).import(bundle)], [7, 7]);
});

test("a store from a newer version, or another program's folder, is refused untouched", async () => {
  const { folder } = (await taught(["knock"])).store;
  writeFileSync(join(folder, "manifest.json"), '{"format":3}');
  const before = snapshot(folder);
  await rejects(Pinna.open({ store: folder }), "unsupported", /newer Pinna/);
  assert.equal(snapshot(folder), before);

  const other = scratch();
  writeFileSync(join(other, "manifest.json"), '{"name":"my web app"}');
  await rejects(Pinna.open({ store: other }), "bad-store", /is not a store/);
});

test("opening and listing write nothing", async () => {
  const store = join(scratch(), "store");
  const ear = await taught([], { store });
  assert.equal(ear.sounds(), []);
  await rejects(ear.classify(knock), "nothing-taught");
  assert.not.ok(existsSync(store));
});

test("writers at once, in one process or several, all get their turn", async () => {
  const ear = await taught([]);
  const others = ["keys", "bark"].map((name) =>
    startPinna(["teach", "--store", ear.store.folder, "--from", soundFolder([name])]),
  );
  await Promise.all([ear.teach("knock", takes("knock")), ear.teach("whistle", takes("whistle"))]);
  assert.equal(await Promise.all(others.map(({ exited }) => exited)), [0, 0]);
  assert.equal(
    ear.sounds().map(({ label, clips }) => [label, clips.length]),
    [
      ["bark", 4],
      ["keys", 4],
      ["knock", 4],
      ["whistle", 4],
    ],
  );
  assert.is((await ear.classify(takes("bark", 1, 9)[0])).label, "bark");
});

test("export and import carry sounds to another store, and bring forgotten ones back", async () => {
  const [from, to] = [await taught(["knock", "whistle"]), await taught(["keys"])];
  await from.ignore(takes("bark", 1));
  const [all, some] = [join(scratch(), "all.tar"), join(scratch(), "some.tar")];
  assert.equal([await from.export(all), await from.export(some, ["whistle"])], [9, 4]);
  assert.equal([await to.import(some), labels(to)], [4, ["keys", "whistle"]]);
  assert.equal([await to.import(all), await to.import(all), to.ignored()], [5, 0, from.ignored()]);
  await to.forget("keys");
  assert.equal(await to.classify(knock), await from.classify(knock));
  await from.forget("knock");
  assert.equal([await from.import(all), labels(from)], [4, ["knock", "whistle"]]);
});

test("an import brings a forgotten sound back under its own label, whatever became of that label", async () => {
  const ear = await taught(["whistle"]);
  const bundle = join(scratch(), "backup.tar");
  await ear.export(bundle);
  await ear.forget("whistle");
  await ear.teach("whistle", takes("knock"));
  await ear.rename("whistle", "knock");
  await ear.import(bundle);
  assert.equal(
    ear.sounds().map(({ label, clips }) => `${label} ${clips.length}`),
    ["knock 4", "whistle 4"],
  );
});

test("aborting a teach whose input has stalled frees the store", async () => {
  const ear = await taught(["knock"]);
  const stop = new AbortController();
  setTimeout(() => stop.abort("stop"), 50);
  assert.is(await ear.teach("x", new PassThrough(), { signal: stop.signal }).catch((reason) => reason), "stop");
  await ear.rename("knock", "door");
  assert.equal(labels(ear), ["door"]);
});

test("a teach that waits its turn, in this process or behind another, ends when it is aborted", async () => {
  const ear = await taught(["knock"]);
  const stalled = new AbortController();
  const first = ear.teach("x", new PassThrough(), { signal: stalled.signal }).catch((reason) => reason);
  await sleep(100);
  for (const other of [ear, await reopened(ear)]) {
    const stop = new AbortController();
    setTimeout(() => stop.abort("tired"), 50);
    const teach = () => other.teach("keys", takes("keys"), { signal: stop.signal }).catch((reason) => reason);
    assert.equal([await teach(), await teach()], ["tired", "tired"]);
  }
  stalled.abort("stop");
  assert.is(await first, "stop");
  await ear.close();
  assert.equal(labels(ear), ["knock"]);
});

test("closing ends a listen, whether it is waiting for audio or for its reader", async () => {
  const ear = await taught(["knock"]);
  const wav = native().encodeWav(
    concat([9, 10, 11].flatMap((take) => [everydaySound("knock", take), new Float32Array(32000)])),
  );
  const all = (await collect(ear.listen({ input: wav }))).map(({ label }) => label);
  assert.equal(all, ["knock", "knock", "knock"]);
  const heard = [];
  for await (const { label } of ear.listen({ input: wav })) {
    heard.push(label);
    await ear.close();
  }
  assert.equal(heard, ["knock"]);
  const waiting = collect(ear.listen({ input: new PassThrough() }));
  await sleep(50);
  await ear.close();
  assert.equal(await waiting, []);
});

test("a damaged export is refused whole, or imports unharmed", async () => {
  const [from, to] = [await taught([]), await taught([])];
  await from.teach("knock", takes("knock", 2));
  await to.teach("keys", takes("keys", 1));
  const [good, bad] = [join(scratch(), "good.tar"), join(scratch(), "bad.tar")];
  await from.export(good);
  copyFileSync(from.store.clipPath(from.sounds()[0].id, from.sounds()[0].clips[0]), bad);
  await rejects(to.import(bad), "invalid-argument", /bad\.tar is not a/);
  const bytes = readFileSync(good);
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.nat(2200), fc.nat(bytes.length - 1)), fc.boolean(), async (at, cut) => {
      writeFileSync(bad, cut ? bytes.subarray(0, at) : bytes.with(at, bytes[at] ^ 0x55));
      const before = to.sounds();
      const added = await to.import(bad).catch((error) => assert.is(error.name, "PinnaError", error.stack));
      if (added === undefined) return assert.equal(to.sounds(), before);
      const sound = to.sounds().find(({ label }) => label !== "keys");
      assert.equal(sound.clips, from.sounds()[0].clips);
      await to.forget(sound.label);
    }),
  );
});

test("merging manifests does not depend on their order, and any JSON is a manifest or a clear error", () => {
  const edit = fc.record({ clip: fc.nat(4), sound: fc.option(fc.nat(2)), label: fc.constantFrom("a", "b") });
  const edited = (held, { clip, sound, label }) => {
    if (sound === null) return withoutClips(held, [ID(clip)]);
    const placement = new Placement(held);
    placement.place(ID(clip), { id: ID(sound), label });
    return placement.manifest;
  };
  const common = [0, 1, 2].reduce((held, clip) => edited(held, { clip, sound: clip, label: "a" }), EMPTY);
  const manifest = fc.array(edit).map((edits) => edits.reduce(edited, common));
  fc.assert(
    fc.property(manifest, manifest, manifest, (a, b, c) => {
      const all = merged(merged(a, b), c);
      assert.equal(merged(c, merged(b, a)), all);
      assert.is(manifestJson(parseManifest(Buffer.from(manifestJson(merged(all, a))), "test")), manifestJson(all));
    }),
  );
  fc.assert(
    fc.property(fc.constantFrom(1, 2), fc.jsonValue(), fc.jsonValue(), (format, sounds, clip) => {
      assert.throws(
        () => parseManifest(Buffer.from(JSON.stringify({ format, sounds, clips: [clip] })), "test"),
        (error) => error.code === "bad-store",
      );
    }),
  );
});

test.run();
