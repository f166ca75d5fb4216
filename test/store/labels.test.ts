import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { answerText, examplesText } from "../../src/cli/describe.ts";
import { packageRoot } from "../../src/engine/load.ts";
import { copyOf, listed, rejects, scratch, takes, taught } from "../support/helpers.ts";

const test = suite("labels");

test("labels match whatever their case, spacing and invisible characters, and keep their first spelling", async () => {
  const ear = await taught([]);
  const spellings = ["Tür ❤", "tÜR ❤", "Tür  ❤", "Tür\u00a0❤", "T\u200bür ❤", "Tür ❤\ufe0f", "Tu\u200d\u0308r ❤"];
  for (const [take, label] of spellings.entries()) {
    const { taught: report } = await ear.teach(label, takes("knock", 1, take));
    assert.equal(
      report.map(({ understood, ...counts }) => counts),
      [{ label: "Tür ❤", added: 1, examples: take + 1 }],
    );
  }
  await ear.teach("Tur ❤", takes("keys", 1));
  await rejects(ear.rename("tur ❤", "TÜR ❤"), "invalid-argument", /already named "Tür ❤"/);
  await ear.rename("tur ❤", "TÜR ❤", { merge: true });
  assert.is(listed(ear.sounds()), "Tür ❤ 8");
  await ear.rename("tür ❤", "TÜR ❤");
  assert.is(listed(ear.sounds()), "TÜR ❤ 8");
  await rejects(ear.teach("\u200b", takes("bark", 1)), "invalid-argument", /invisible/);
  await ear.forget("tür  ❤");
  assert.equal(ear.sounds(), []);
});

test("twins in a store of format 1 stay two, and an exact match wins", async () => {
  const store = copyOf(join(packageRoot, "test/fixtures/store-format-1"));
  const [manifest, bundle] = [join(store, "manifest.json"), join(scratch(), "twins.tar")];
  writeFileSync(manifest, readFileSync(manifest, "utf8").replace("Tür/vorn", "Tap"));
  const [ear, other] = [await taught([], { store }), await taught([])];
  await ear.teach("tap", takes("knock", 1, 20));
  await rejects(ear.forget("TAP"), "invalid-argument", /could mean "Tap" or "tap"/);
  await ear.forget("Tap");
  assert.is(listed(ear.sounds()), "tap 3");
  await ear.restore("Tap");
  await ear.export(bundle);
  await other.import(bundle);
  for (const each of [ear, other]) assert.is(listed(each.sounds()), "Tap 2,tap 3");
  await ear.rename("Tap", "tap", { merge: true });
  await ear.undo();
  assert.is(listed(ear.sounds()), "Tap 2,tap 3");
});

test("no label passes for one of Pinna's own answers", () => {
  const named = (label) => answerText({ label, best: label, confidence: 0.9 });
  assert.equal(["Tür/vorn", "unknown", "Ignored", "unkn\u043ewn", "\u200bunknown", '"unknown"'].map(named), [
    "Tür/vorn (90%)",
    '"unknown" (90%)',
    '"Ignored" (90%)',
    '"unkn\u043ewn" (90%)',
    '"\u200bunknown" (90%)',
    '"\\"unknown\\"" (90%)',
  ]);
  assert.equal(
    [null, "(ignored)"].map((label) => examplesText({ label, clips: ["a"] })),
    ["(ignored): 1 example", '"(ignored)": 1 example'],
  );
});

test.run();
