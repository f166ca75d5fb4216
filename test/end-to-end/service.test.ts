// The service on the real arecord, with real Chromium, Mosquitto and Python.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { openDashboard } from "../support/browser.ts";
import { pinna, scratch, snapshot, soundFolder, start, startPinna, takes, taught, until } from "../support/helpers.ts";
import { fakeMicrophone } from "../support/microphone.ts";
import { freePort, startBroker, startService } from "../support/service.ts";

const test = suite("service");
const TOKEN = "correct-horse-battery";

test("an unknown sound heard five times is named in the browser, and its name arrives over MQTT and at a second robot", async () => {
  const [microphone, broker] = await Promise.all([fakeMicrophone(), startBroker()]);
  const swarm = (name) => ["--mqtt", broker.url, "--share", "--name", name];
  const [first, second] = await Promise.all([
    startService({ microphone, args: swarm("first") }),
    startService({ microphone, args: swarm("second") }),
  ]);
  const watcher = await broker.watch();
  const { browser, page, faults, card } = await openDashboard(first.url);
  await card("Unknown sounds").getByText("it appears here").waitFor();

  const untouched = snapshot(first.store);
  for (const [take, name] of ["doorbell", "doorbell", "keys", "doorbell", "doorbell", "doorbell"].entries())
    assert.is((await first.hear(everydaySound(name, take))).label, null);
  await card("Unknown sounds").getByText("Heard 5 times").waitFor();
  assert.equal(snapshot(first.store), untouched, "nothing is written while only listening");
  assert.not.ok(
    watcher.messages.some(({ text }) => text.includes("RIFF")),
    "no audio leaves the robot",
  );

  await card("Unknown sounds").getByRole("button", { name: "Name it" }).click();
  await page.getByLabel("Its name").focus();
  await page.keyboard.type("<i>bell</i>\n");
  await page.getByText("Learned “<i>bell</i>”, which now has 5 takes").waitFor();
  await until(async () => (await second.taught()) === "<i>bell</i> 5", "the second robot to learn");
  await first.hear(everydaySound("doorbell", 9));
  for (const name of ["first", "second"]) {
    await until(
      () => JSON.parse(watcher.last(new RegExp(`^pinna/${name}/events$`)).text).label === "<i>bell</i>",
      `the name from ${name}`,
    );
  }
  await until(() => watcher.last(/^pinna\/first\/heard\/\w{24}$/).text === "ON", "the sensor");
  assert.equal((await second.send("GET", "/api/unknown")).body, [], "the second robot's group dissolves");

  await Promise.all([watcher.client.endAsync(true), broker.stop()]);
  await until(() => /MQTT at .+; listening goes on/.test(first.errors), "the lost broker");
  assert.is((await first.hear(everydaySound("doorbell", 10))).label, "<i>bell</i>");
  assert.equal(faults, []);
  await browser.close();
  assert.equal(await Promise.all([first.stop(), second.stop()]), [0, 0]);
  await microphone.unplug();
});

test("the command line, hooks and the Python client work beside a running service", async () => {
  const [microphone, ear, port, folder] = [await fakeMicrophone(), await taught([]), await freePort(), scratch()];
  const store = ear.store.folder;
  const label = "$(touch pwned); knock";
  await ear.teach(label, takes("knock"));
  const hook = `${label}=cd ${folder}; printf '%s|%s' "$PINNA_LABEL" "$PINNA_TOKEN" > heard; sleep 987654`;
  const options = { microphone, store, port, args: ["--on", hook], env: { PINNA_TOKEN: TOKEN } };
  let service = await startService(options);
  const python = start("python3", [join(packageRoot, "docs/examples/pinna_client.py"), service.url], {
    env: { ...process.env, PINNA_TOKEN: TOKEN },
  });
  const follower = startPinna(["listen", "--json", "--store", store]);
  await until(() => follower.lines.length > 0, "listen to follow");
  await sleep(600);

  await service.hear(everydaySound("knock", 9));
  await until(
    () => existsSync(join(folder, "heard")) && python.lines.length === 1 && follower.lines.length === 3,
    "the hook and both clients",
  );
  assert.equal(
    [readFileSync(join(folder, "heard"), "utf8"), python.lines[0].label, follower.lines[1].label],
    [`${label}|`, label, label],
  );
  assert.not.ok(existsSync(join(folder, "pwned")));

  const teaching = startPinna(["teach", "whistle", "--mic", "--takes", "2", "--store", store]);
  for (const take of [1, 2]) {
    await until(() => teaching.errors.includes(`take ${take} of 2`), "a prompt");
    await service.hear(everydaySound("whistle", take));
  }
  assert.is(await teaching.exited, 0);
  for (const take of [0, 1]) await service.hear(everydaySound("bark", take));
  const [group] = await until(() => {
    const { lines } = pinna(["unknown", "--json", "--store", store]);
    return lines.length === 1 && lines;
  }, "the bark's group alone");
  assert.is(pinna(["unknown", String(group.id), "bark", "--store", store]).status, 0);
  assert.is(pinna(["teach", "--from", soundFolder(["keys"]), "--store", store]).status, 0);
  await sleep(700);
  for (const name of ["whistle", "bark", "keys"]) assert.is((await service.hear(everydaySound(name, 9))).label, name);

  const before = service.sounds().length;
  execFileSync(
    "python3",
    ["-B", "-c", `from pinna_client import Pinna; Pinna("${service.url}", "${TOKEN}").mute(1.5)`],
    { cwd: join(packageRoot, "docs/examples") },
  );
  await microphone.play(everydaySound("keys", 9));
  await sleep(1500);
  assert.is(service.sounds().length, before, "muted");

  const children = execFileSync("pgrep", ["-P", String(service.child.pid)], { encoding: "utf8" })
    .trim()
    .split("\n");
  assert.equal([children.length, await service.stop()], [3, 0]);
  await until(
    () => !/^[^Z]/m.test(spawnSync("ps", ["-o", "stat=", "-p", children.join()], { encoding: "utf8" }).stdout),
    "the children to go",
  );
  assert.is(spawnSync("pgrep", ["-f", "^sleep 987654"]).status, 1);

  service = await startService({ ...options, args: [] });
  await sleep(1000);
  await service.hear(everydaySound("whistle", 10));
  await until(
    () => python.lines.at(-1).label === "whistle" && follower.lines.at(-1).label === "whistle",
    "both clients to reconnect",
  );
  await Promise.all([python.stop(), follower.stop(), service.stop()]);
  await microphone.unplug();
});

test("without a service, teach --mic records for itself and names a clipped take, and doctor measures the microphone", async () => {
  const [microphone, store] = [await fakeMicrophone(), scratch()];
  const run = (...args) =>
    startPinna([...args, "--json", "--store", store, "--device", microphone.device], microphone.env);
  const playLoud = (samples) => {
    const clipped = samples.map((sample) => Math.max(-0.7, Math.min(0.7, 5 * sample)));
    return microphone.play(clipped, ["--volume", "80000"]);
  };
  const teaching = run("teach", "knock", "--mic");
  for (const [index, name] of ["knock", "knock", "knock", "whistle"].entries()) {
    await until(() => teaching.errors.includes(`take ${index + 1} of 4`), "a prompt");
    if (index === 1) {
      await playLoud(everydaySound(name, index));
      await until(() => teaching.errors.includes("was clipped"), "the clipped take");
    }
    await microphone.play(everydaySound(name, index));
  }
  assert.equal([await teaching.exited, teaching.lines[0].taught], [0, [{ label: "knock", added: 4, examples: 4 }]]);
  assert.equal(teaching.errors.match(/take \d (was clipped|is unlike)/gi), ["Take 2 was clipped", "take 4 is unlike"]);

  const faultsOf = async (command) => [
    await command.exited,
    command.lines.filter(({ ok }) => !ok).map(({ check }) => check),
  ];
  assert.equal(await faultsOf(run("doctor", "--seconds", "0.5")), [1, ["level"]]);
  const playing = playLoud(everydaySound("siren", 0));
  await sleep(300);
  const ignoring = run("teach", "--ignore", "--mic", "--seconds", "1");
  assert.equal(await faultsOf(run("doctor", "--seconds", "1")), [1, ["noise", "clipping"]]);
  assert.equal([await ignoring.exited, ignoring.lines[0].taught], [0, [{ label: null, added: 1, examples: 1 }]]);
  await playing;
  await microphone.unplug();
});

test.run();
