// The calls behind the dashboard, as a program uses them. Every JSON reply is held to its endpoint's schema.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import * as v from "valibot";
import { concat } from "../../src/engine/arrays.ts";
import { encodeWav } from "../../src/engine/codecs.ts";
import { renamesBetween } from "../../src/service/heard/corrections.ts";
import { History } from "../../src/service/heard/history.ts";
import { ENDPOINTS } from "../../src/service/http/routes.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { near, soundFolder, taught, until } from "../support/helpers.ts";
import { fakeMicrophone } from "../support/microphone.ts";
import { startService } from "../support/service.ts";

const test = suite("the dashboard's API");
const wav = (name, take) => encodeWav(everydaySound(name, take));
const TAR = { "content-type": "application/x-tar" };

/** Makes a call that must succeed, and whose reply must have all that its schema names and nothing else. */
function checking(service) {
  return async (call, body, headers) => {
    const [method, path] = call.split(" ");
    const response = await service.send(method, `/api/${path}`, body, headers);
    assert.is(response.status, 200, `${call}: ${JSON.stringify(response.body)}`);
    const { reply } = ENDPOINTS.find((each) => each.method === method && each.path === `/api/${path.split("?")[0]}`);
    const sent = reply.events ? response.body.match(/(?<=^data: ).*/gm).map((line) => JSON.parse(line)) : response.body;
    assert.equal(v.parse(reply.events ? v.array(reply.events) : reply, sent), sent);
    return sent;
  };
}

test("audio is served in byte ranges, as Safari asks for it", async () => {
  const ear = await taught(["knock"]);
  const service = await startService({ store: ear.folder });
  const api = checking(service);
  const { id } = await api("POST teaching", { label: "keys" });
  await api(`POST teaching/take?draft=${id}`, wav("keys", 0));
  for (const path of [`example?id=${ear.sounds()[0].clips[0]}`, `teaching/take?draft=${id}&id=1`]) {
    const get = async (range) => {
      const response = await fetch(`${service.url}/api/${path}`, { headers: range && { range } });
      assert.is(response.headers.get("accept-ranges"), "bytes");
      return [response.status, response.headers.get("content-range"), Buffer.from(await response.arrayBuffer())];
    };
    const [, , whole] = await get();
    const size = whole.length;
    const parts = { "0-1": [0, 1], "44-": [44, size - 1], "-10": [size - 10, size - 1], "9-99999999": [9, size - 1] };
    for (const [range, [first, last]] of Object.entries(parts))
      assert.equal(await get(`bytes=${range}`), [
        206,
        `bytes ${first}-${last}/${size}`,
        whole.subarray(first, last + 1),
      ]);
    for (const range of [`bytes=${size}-`, "bytes=-0"])
      assert.equal((await get(range)).slice(0, 2), [416, `bytes */${size}`]);
    for (const range of ["bytes=5-2", "bytes=0-1,4-5", "bytes=-", "pages=1"])
      assert.equal(await get(range), [200, null, whole]);
  }
  await service.stop();
});

test("several files are one change, an undo can name its change, and a bad upload loses nothing", async () => {
  const service = await startService();
  const [api, status] = [checking(service), async (...call) => (await service.send(...call)).status];
  const tar = execFileSync("tar", ["-c", "-C", soundFolder(["knock"], 3), "knock"]);
  assert.is(await status("POST", "/api/sounds?label=knock", tar.subarray(0, 30_000), TAR), 400);
  assert.is(await status("POST", "/api/sounds?label=knock", wav("knock", 0), TAR), 400);
  assert.is(await status("GET", "/api/backup"), 409);
  assert.is((await api("POST sounds?label=knock", tar, TAR)).taught[0].added, 3);
  const { change } = await api("GET sounds");
  await api("POST ignored", wav("bark", 0));
  await api("PATCH sounds?label=knock", { sensitivity: 0.9, paused: true });
  assert.is((await api("POST classify", wav("knock", 9))).paused, true);
  assert.is(await status("PATCH", "/api/sounds?label=knock", { label: "door", paused: false }), 400);
  assert.is(await status("POST", `/api/undo?change=${change}`), 409);
  assert.equal(
    (await api("GET sounds")).sounds.map(({ sensitivity, paused }) => [sensitivity, paused]),
    [[0.9, true]],
  );
  for (const _ of [1, 2]) await api("POST undo");
  await api(`POST undo?change=${change}`);
  assert.equal([await service.taught(), (await api("GET trash"))[0].clips.length], ["", 3]);
  await api("POST restore", { label: "knock" });

  const backup = Buffer.from(await (await fetch(`${service.url}/api/backup`)).arrayBuffer());
  await until(() => !existsSync(join(service.store, "spool")), "the spool to go");
  await api("DELETE sounds?label=knock");
  assert.is(await status("POST", "/api/backup", backup.subarray(0, backup.length / 2)), 400);
  assert.equal([await service.taught(), await api("POST backup", backup)], ["", { added: 3 }]);
  assert.is((await api("GET map")).length, 3);
  await service.stop();
});

test("there is one draft at a time, within limits, and cancelling while it is learned teaches nothing", async () => {
  const service = await startService();
  const [api, status] = [checking(service), async (...call) => (await service.send(...call)).status];
  assert.is(await status("POST", "/api/teaching", { label: "\u200b" }), 400);
  const of = `?draft=${(await api("POST teaching", { label: "knock" })).id}`;
  assert.is(await status("POST", `/api/teaching/learn${of}`), 400);
  assert.is(await status("POST", `/api/teaching/record${of}`, {}), 503);
  assert.is(await status("POST", `/api/teaching/take${of}`, encodeWav(new Float32Array(16000))), 400);
  for (const take of [0, 1, 1, 2]) await api(`POST teaching/take${of}`, wav("knock", take));
  assert.is((await api(`DELETE teaching/take${of}&id=1`)).takes.length, 2, "a file that is there is not added again");
  assert.is(await status("POST", "/api/teaching", { label: "keys" }), 429);
  assert.is(await status("DELETE", "/api/teaching?draft=another"), 404);

  const learning = service.send("POST", `/api/teaching/learn${of}`);
  await until(async () => (await api("GET teaching")).state !== "idle", "learning to begin");
  await Promise.all([api(`DELETE teaching${of}`), learning]);
  assert.equal([await service.taught(), await api("GET teaching")], ["", null]);

  const whistles = `?draft=${(await api("POST teaching", { label: "whistle" })).id}`;
  const series = encodeWav(
    concat([0, 1, 2].flatMap((take) => [new Float32Array(48_000), everydaySound("whistle", take)])),
  );
  assert.is((await api(`POST teaching/take${whistles}&whole`, series)).takes.length, 1);
  assert.is((await api(`POST teaching/take${whistles}`, series)).takes.length, 1 + 3);
  await api(`DELETE teaching${whistles}`);

  const noise = `?draft=${(await api("POST teaching", { label: null })).id}`;
  const hum = (seconds) => encodeWav(Float32Array.from({ length: 16000 * seconds }, (_, index) => Math.sin(index / 9)));
  assert.is(await status("POST", `/api/teaching/take${noise}`, hum(302)), 413);
  assert.is((await api(`POST teaching/take${noise}`, hum(3))).takes.length, 1);
  assert.equal((await api(`POST teaching/learn${noise}`)).report.taught, [{ label: null, added: 1, examples: 1 }]);
  await service.stop();
});

test("with keep-history, the timeline and the unknown groups outlast a restart, and a rename meanwhile", async () => {
  const [microphone, ear] = await Promise.all([fakeMicrophone(), taught(["whistle"])]);
  const [store, args, folder] = [ear.folder, ["--keep-history"], join(ear.folder, "heard")];
  let service = await startService({ microphone, store, args });
  const api = (...call) => checking(service)(...call);
  const counts = async () =>
    (await api("GET history")).sounds.map(({ label, heard }) => [
      label,
      heard.reduce((sum, { count }) => sum + count, 0),
    ]);
  const { id } = await api("POST teaching", { label: null });
  const drafts = await api(`POST teaching/record?draft=${id}`, { seconds: 1 });
  assert.equal([drafts[0].state, drafts.at(-1).fault], ["hearing", "silent"]);
  const recording = api(`POST teaching/record?draft=${id}`, {});
  await until(async () => (await api("GET teaching")).recording, "the recording");
  await api(`DELETE teaching/record?draft=${id}`);
  assert.is((await recording).at(-1).state, "idle");
  for (const [take, name] of ["doorbell", "whistle", "doorbell"].entries())
    await service.hear(everydaySound(name, 9 + take));
  const [{ id: heard }] = await api("GET recent");
  assert.is((await service.send("GET", `/api/heard?id=${heard}`, undefined, { range: "bytes=0-3" })).body, "RIFF");
  await api("GET status");
  assert.not.ok(existsSync(folder), "hearing a sound writes nothing");
  await Promise.all([service.stop(), microphone.unplug()]);
  assert.is(readdirSync(folder).length, 3);

  await ear.rename("whistle", "kettle");
  service = await startService({ store, args });
  await until(async () => (await api("GET unknown")).length === 1, "the group");
  await until(async () => (await counts())[0][0] === "kettle", "the new name");
  assert.equal(
    [await counts(), await api("GET recent")],
    [
      [
        ["kettle", 1],
        [null, 2],
      ],
      [],
    ],
  );
  await service.stop();
  const written = () => readdirSync(folder).map((name) => statSync(join(folder, name)).mtimeMs);
  const before = written();
  service = await startService({ store, args });
  const [{ sounds }] = await until(
    async () => (await api("GET unknown")).length === 1 && api("GET unknown"),
    "the group",
  );
  await service.stop();
  assert.equal(written(), before, "what has not changed is not written again");

  service = await startService({ store, args });
  const [group] = await until(async () => (await api("GET unknown")).length === 1 && api("GET unknown"), "the group");
  assert.equal(
    group.sounds.map(({ time }) => time),
    sounds.map(({ time }) => time),
  );
  assert.is((await api("POST learn", { ids: group.sounds.map((sound) => sound.id), label: "bell" })).effective, true);
  assert.equal(await counts(), [
    ["bell", 2],
    ["kettle", 1],
  ]);
  await service.stop();
  assert.equal(readdirSync(folder), ["index.json"]);

  writeFileSync(join(folder, "index.json"), '{"sounds":');
  service = await startService({ store, args });
  await until(() => service.errors.includes("the history starts afresh"), "a warning");
  await service.stop();
  service = await startService({ store });
  await until(() => !existsSync(folder), "the history to go with its setting");
  await service.stop();
});

test("the history spreads a long sound over its slots, adds up merged sounds, and holds one day", () => {
  const history = new History();
  const sound = (label, ago, seconds) => ({
    label,
    time: new Date(Date.now() - 1000 * ago).toISOString(),
    start: 0,
    end: seconds,
  });
  for (let ago = 3 * 86_400; ago > 0; ago -= 300) history.add(sound("tick", ago, 1));
  history.add(sound("tap", 7200, 3600));
  history.add({ ...sound(null, 60, 1), ignored: true });
  history.add(sound("faucet", 60, 5));
  history.rename(new Map([["faucet", "tap"]]));
  const { sounds, slots } = history.timeline([{ ...sound("tap", 30, 0.5), ongoing: true }]);
  const total = (key) => sounds[0].heard.reduce((sum, slot) => sum + slot[key], 0);
  assert.equal([sounds.map(({ label }) => label), total("count")], [["tap", "tick"], 3]);
  near(total("seconds"), 3635, 1);
  assert.ok(sounds[0].heard.every(({ seconds }) => seconds <= 600));
  assert.ok(sounds[1].heard.length >= slots - 1 && history.save().every(([, kept]) => kept.length <= slots));
});

test("a sound is renamed when its takes have moved together, but not when one is corrected or it is forgotten", () => {
  const store = (sounds) => Object.entries(sounds).map(([label, clips]) => ({ label, clips: [...clips] }));
  const renames = (after) => Object.fromEntries(renamesBetween(store({ a: "123", b: "456" }), store(after)));
  assert.equal(renames({ b: "123", a: "456" }), { a: "b", b: "a" });
  assert.equal(renames({ b: "123456" }), { a: "b" });
  assert.equal([renames({ a: "1", b: "23456" }), renames({ b: "1456" }), renames({})], [{}, {}, {}]);
});

test.run();
