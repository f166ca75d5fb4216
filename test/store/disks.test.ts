// The store on a disk that loses power, fills up or turns read-only, and under a clock that jumps.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { native, packageRoot } from "../../src/engine/load.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { BIN, copyOf, pinna, scratch, soundFolder, takes, taught, when } from "../support/helpers.ts";
import { fakeMicrophone } from "../support/microphone.ts";
import { startService } from "../support/service.ts";

const test = suite("disks");
const mounting = when(test, spawnSync("unshare", ["-rm", "true"]).status === 0, "no user namespaces");

/** The calls that changed or flushed files, and the acknowledgement on stdout, in the order in which they ended. */
function callsOf(args) {
  const log = join(scratch(), "calls");
  const traced = "trace=/^(write|pwrite|fsync|fdatasync|rename|unlink|mkdir)";
  execFileSync("strace", ["-f", "-y", "-z", "-s", "0", "-e", traced, "-o", log, process.execPath, BIN, ...args]);
  return [
    ...readFileSync(log, "utf8").matchAll(/^\d+ +(?:p|f(?:data)?)?(write|sync|rename|unlink|mkdir)\w*\((.*)/gm),
  ].map(([, call, rest]) => ({
    call: call === "write" && rest.startsWith("1<") ? "acknowledge" : call,
    paths: [...rest.matchAll(call === "write" || call === "sync" ? /<(\/.*?)>/g : /"(\/.*?)"/g)].map(
      ([, path]) => path,
    ),
  }));
}

/** A power cut may lose a file's bytes until the file is flushed, and a new name until its folder is. */
function checkAgainstPowerCuts(store, calls) {
  const [unflushed, unlisted] = [new Set(), new Set()];
  const manifest = join(store, "manifest.json");
  const atRisk = () => [...unlisted].filter((path) => !path.endsWith("label.txt"));
  const seen = { commits: 0, acknowledged: false };
  for (const { call, paths } of calls) {
    const [path, to] = paths;
    if (call === "acknowledge") {
      assert.equal([seen.commits > 0, atRisk()], [true, []], "all is on the disk when the user is told so");
      seen.acknowledged = true;
    }
    const ours = path?.startsWith(`${store}/`) || `${store}/`.startsWith(`${path}/`);
    if (!ours || path.includes("/models")) continue;
    if (call === "write") {
      assert.match(path, /\.tmp$/, "nothing is written in place");
      unflushed.add(path);
    } else if (call === "sync") {
      unflushed.delete(path);
      for (const name of unlisted) if (dirname(name) === path) unlisted.delete(name);
    } else if (call === "mkdir") {
      unlisted.add(path);
    } else if (call === "rename") {
      assert.not.ok(unflushed.has(path), `${to} got its name before its bytes were flushed`);
      if (to === manifest) assert.equal(atRisk(), [], "the manifest names only clips that are on the disk");
      if (to === manifest) seen.commits++;
      unlisted.add(to);
    } else if (call === "unlink") {
      assert.ok(seen.commits > 0 && !unlisted.has(manifest), `${path} went while the old manifest could come back`);
    }
  }
  assert.ok(seen.acknowledged);
}

test("at no moment of a change would a power cut leave anything but the old state or the new one", () => {
  const [store, bundle] = [join(scratch(), "new", "store"), join(scratch(), "sounds.tar")];
  const check = (...args) => checkAgainstPowerCuts(store, callsOf([...args, "--store", store]));
  check("teach", "--from", soundFolder(["knock", "keys"]));
  pinna(["export", bundle, "--store", store]);
  check("rename", "knock", "door");
  check("forget", "keys");
  check("undo");
  check("forget", "door");
  check("import", bundle);
  check("teach", "--ignore", soundFolder(["knock"], 1));
});

mounting("on a full disk and on a read-only one, a change is refused whole and listening goes on", async () => {
  const [{ store }, disk, sounds] = [await taught(["knock", "keys"]), scratch(), soundFolder(["whistle", "knock"])];
  const script = `
    pinna() { "$NODE" "$BIN" "$@" --store "$DISK" 2>&1; }
    tries() { pinna teach whistle "$SOUNDS/whistle"; pinna sounds; pinna listen --input "$SOUNDS/knock/0.wav"; }
    mount -t tmpfs -o size=2m none "$DISK" && cp -r "$STORE"/* "$DISK" && rm -r "$DISK/models"
    cat /dev/zero >"$DISK/filler" 2>/dev/null; tries
    truncate -s -50K "$DISK/filler"; pinna teach whistle "$SOUNDS/whistle"
    rm "$DISK/filler"; mount -o remount,ro,bind "$DISK"; pinna forget keys; tries
    mount -o remount,rw,bind "$DISK"; diff -r -x models "$STORE" "$DISK" && pinna teach whistle "$SOUNDS/whistle"`;
  const env = { ...process.env, NODE: process.execPath, BIN, STORE: store.folder, DISK: disk, SOUNDS: sounds };
  const said = execFileSync("unshare", ["-rm", "sh", "-c", script], { env, encoding: "utf8" });
  const refused = (cause) => `pinna: the store \\S+ is on a ${cause} disk; nothing was changed\n`;
  const tries = (cause) => `${refused(cause)}keys: 4 examples\nknock: 4 examples\n.* knock \\(.*\n`;
  assert.match(
    said,
    new RegExp(
      `^${tries("full")}${refused("full")}${refused("read-only")}${tries("read-only")}Taught "whistle": 4 new`,
    ),
  );
});

mounting("forget works on a full disk, again and again, and can still be undone", async () => {
  const format1 = join(packageRoot, "test/fixtures/store-format-1");
  const script = `
    pinna() { "$NODE" "$BIN" "$@" --store "$DISK" 2>&1; }
    fill() { cat /dev/zero >>"$DISK/filler" 2>/dev/null; }
    mount -t tmpfs -o size=2m none "$DISK" && cp -r "$STORE"/* "$DISK"
    fill; pinna forget tap; fill; pinna forget --ignored; pinna sounds
    fill; pinna erase --ignored; rm "$DISK/filler"; pinna restore tap`;
  const learned = await taught([], { store: copyOf(format1) });
  await learned.classify(takes("knock", 1, 9)[0]);
  for (const STORE of [format1, learned.store.folder]) {
    const env = { ...process.env, NODE: process.execPath, BIN, STORE, DISK: scratch() };
    assert.match(
      execFileSync("unshare", ["-rm", "sh", "-c", script], { env, encoding: "utf8" }),
      /^Forgot "tap".*\nForgot 1 example.*\nTür.vorn: 2 examples\nErased 1 example.*\nBrought back 2 examples of "tap"\n$/,
    );
  }
});

test("locks and a socket left by an earlier boot are in nobody's way", async () => {
  const ear = await taught(["knock"]);
  const store = ear.store.folder;
  await (await startService({ store })).stop("SIGKILL");
  for (const name of ["lock", "service.lock"]) writeFileSync(join(store, name), "1\n");
  assert.match(pinna(["unknown", "--store", store]).stderr, "no service is running");
  await ear.teach("keys", takes("keys"));
  const service = await startService({ store });
  assert.is(await service.taught(), "keys 4,knock 4");
  await service.stop();
});

test("when the clock jumps, only an event's time of day follows it", async () => {
  const [microphone, ear, clock] = [await fakeMicrophone(), await taught(["knock"]), join(scratch(), "clock")];
  writeFileSync(clock, "+0");
  const LD_PRELOAD = execFileSync("faketime", ["-m", "now", "printenv", "LD_PRELOAD"], { encoding: "utf8" }).trim();
  const env = { LD_PRELOAD, FAKETIME_TIMESTAMP_FILE: clock, FAKETIME_NO_CACHE: "1", FAKETIME_DONT_FAKE_MONOTONIC: "1" };
  const service = await startService({ microphone, store: ear.store.folder, env });
  const heard = [];
  for (const [jump, name] of [
    ["+3650d", "keys"],
    ["-3650d", "whistle"],
  ]) {
    writeFileSync(clock, jump);
    await ear.teach(name, takes(name));
    assert.is(
      (await service.send("POST", "/api/classify", native().encodeWav(everydaySound(name, 8)))).body.label,
      name,
    );
    heard.push(await service.hear(everydaySound(name, 9)));
  }
  assert.equal(
    heard.map(({ label, time }) => [label, Math.round((Date.parse(time) - Date.now()) / 864e5)]),
    [
      ["keys", 3650],
      ["whistle", -3650],
    ],
  );
  assert.ok(heard[0].end < heard[1].start && heard[1].start < 120);
  assert.equal(
    service.lines.filter(({ state }) => state === "gap" || state === "deaf"),
    [],
  );
  await Promise.all([service.stop(), microphone.unplug()]);
});

test.run();
