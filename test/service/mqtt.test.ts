import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { native } from "../../src/engine/load.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { pinna, scratch, soundFolder, takes, taught, until } from "../support/helpers.ts";
import { startBroker, startService } from "../support/service.ts";

const test = suite("MQTT");
const knows = (robot, expected) =>
  until(async () => (await robot.taught()) === expected, `"${expected}" at ${robot.url}`);

test("over TLS with a password: availability by last will, and a Home Assistant sensor for each sound", async () => {
  const [key, certificate, passwords] = ["key.pem", "certificate.pem", "passwords"].map((name) =>
    join(scratch(), name),
  );
  execFileSync(
    "openssl",
    [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-keyout",
      key,
      "-out",
      certificate,
      "-subj",
      "/CN=test",
      "-addext",
      "subjectAltName=IP:127.0.0.1",
    ],
    { stdio: "pipe" },
  );
  execFileSync("mosquitto_passwd", ["-c", "-b", passwords, "robot", "p@ss:word%"]);
  const broker = await startBroker(`certfile ${certificate}\nkeyfile ${key}\npassword_file ${passwords}`);
  const url = `mqtts://robot:${encodeURIComponent("p@ss:word")}%@127.0.0.1:${broker.port}`;
  const watcher = await broker.watch(`mqtts://127.0.0.1:${broker.port}`, {
    username: "robot",
    password: "p@ss:word%",
    rejectUnauthorized: false,
  });

  const untrusting = await startService({ args: ["--mqtt", url] });
  await until(() => /self-signed certificate; listening goes on/.test(untrusting.errors), "a refused certificate");
  assert.not.match(untrusting.errors, "ss:word");
  assert.is(await untrusting.stop(), 0);

  const ear = await taught([]);
  await ear.teach("door/#+", takes("knock"));
  const [{ id }] = ear.sounds();
  const args = ["--mqtt", url, "--mqtt-ca", certificate, "--name", "rover"];
  const robot = await startService({ store: ear.store.folder, args });
  const config = () => watcher.last(/binary_sensor.*config$/);
  await until(config, "discovery");
  assert.is(config().topic, `homeassistant/binary_sensor/pinna_rover/${id}/config`);
  const { name, unique_id, state_topic, availability_topic, device_class } = JSON.parse(config().text);
  assert.equal(
    [name, unique_id, state_topic, availability_topic, device_class],
    ["door/#+", `pinna_rover_${id}`, `pinna/rover/sounding/${id}`, "pinna/rover/status", "sound"],
  );
  assert.is(watcher.last(/rover\/status$/).text, "online");
  await ear.rename("door/#+", "knock");
  await until(() => JSON.parse(config().text).name === "knock", "the new name");

  await robot.stop("SIGKILL");
  await until(() => watcher.last(/rover\/status$/).text === "offline", "the last will");
  await ear.forget("knock");
  const again = await startService({ store: ear.store.folder, args });
  await until(() => config().text === "", "the sensor's removal");
  assert.is(await again.stop(), 0);
  await until(() => watcher.last(/rover\/status$/).text === "offline", "the goodbye");
  assert.equal(
    watcher.messages.filter(({ topic }) => topic.includes("swarm")),
    [],
  );
  await watcher.client.endAsync(true);
  await broker.stop();
});

test("three robots share teaching, renames and forgets, through a broker's restart and while one is off", async () => {
  const broker = await startBroker();
  const join = (name, store) => startService({ store, args: ["--mqtt", broker.url, "--share", "--name", name] });
  const run = (robot, ...args) => assert.is(pinna([...args, "--store", robot.store]).status, 0);
  const [a, b] = await Promise.all([join("a"), join("b")]);
  run(a, "teach", "--ignore", soundFolder(["bark"], 1));
  run(a, "teach", "--from", soundFolder(["knock", "whistle"]));
  await knows(b, "knock 4,whistle 4");
  assert.equal((await b.send("GET", "/api/sounds")).body.ignored, []);

  await broker.stop();
  run(b, "rename", "knock", "door");
  run(a, "teach", "--from", soundFolder(["keys"]));
  await broker.start();
  for (const robot of [a, b]) await knows(robot, "door 4,keys 4,whistle 4");

  // The third has never met the others, and finds them switched off.
  await sleep(1000);
  await Promise.all([a.stop(), b.stop()]);
  const c = await join("c");
  await knows(c, "door 4,keys 4,whistle 4");
  assert.is((await c.send("POST", "/api/classify", native().encodeWav(everydaySound("knock", 9)))).body.label, "door");
  run(c, "forget", "whistle");
  const back = await join("a", a.store);
  await knows(back, "door 4,keys 4");

  const watcher = await broker.watch();
  await sleep(1500);
  const clips = new Map(
    watcher.messages.filter(({ topic }) => topic.includes("/clips/")).map(({ topic, text }) => [topic, text]),
  );
  assert.is([...clips.values()].filter(Boolean).length, 8, "forgotten audio leaves the broker");
  const count = watcher.messages.length;
  await sleep(1000);
  assert.is(watcher.messages.length, count, "robots that agree stay quiet");
  await Promise.all([watcher.client.endAsync(true), back.stop(), c.stop(), broker.stop()]);
});

test("what arrives from the swarm is validated, and nothing bad reaches the store", async () => {
  const [broker, ear] = [await startBroker(), await taught(["knock"])];
  const robot = await startService({ store: ear.store.folder, args: ["--mqtt", broker.url, "--share"] });
  const { client, last } = await broker.watch();
  await until(() => last(/manifest$/), "the robot's manifest");
  const publish = (topic, payload) => client.publishAsync(`pinna/swarm/${topic}`, payload, { retain: true, qos: 1 });
  const idOf = (bytes) => createHash("sha256").update(bytes).digest("hex").slice(0, 24);
  const manifest = (label, id, revision = 1) =>
    JSON.stringify({
      format: 1,
      sounds: [{ id: "a".repeat(24), label, revision }],
      clips: [{ id, sound: "a".repeat(24), revision }],
    });
  const [good, notAudio] = [native().encodeWav(everydaySound("bark", 0)), Buffer.from("this is not audio")];

  for (const junk of fc.sample(fc.oneof(fc.json(), fc.string()), 30))
    for (const topic of ["manifest", "wanted/x", "clips/x"]) await publish(topic, junk);
  const absent = manifest("x", "c".repeat(24));
  for (const [at, text] of fc.sample(fc.tuple(fc.nat(absent.length), fc.string({ maxLength: 3 })), 200))
    await publish("manifest", absent.slice(0, at) + text + absent.slice(at + 1));
  await publish("manifest", Buffer.alloc(8 << 20));
  await publish(`clips/${idOf(good)}`, good);
  await publish(`clips/${idOf(notAudio)}`, notAudio);
  await publish(`clips/${"b".repeat(24)}`, good);
  for (const bad of [
    manifest("x\n", idOf(good)),
    manifest("x", "../../etc/passwd"),
    manifest("x", idOf(good), 2 ** 47),
    manifest("x", idOf(notAudio)),
    manifest("x", "b".repeat(24)),
  ]) {
    await publish("manifest", bad);
    await sleep(600);
    assert.is(await robot.taught(), "knock 4");
  }
  assert.match(robot.errors, /sharing: clip \w+ was refused/);
  await publish("manifest", '{"format":3}');
  await until(() => /newer Pinna/.test(robot.errors), "word of the newer format");
  await sleep(1000);
  assert.is(last(/manifest$/).text, '{"format":3}');
  await publish("manifest", manifest("bark", idOf(good), 9));
  await knows(robot, "bark 1,knock 4");
  await Promise.all([client.endAsync(true), robot.stop(), broker.stop()]);
});

test.run();
