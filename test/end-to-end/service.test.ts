// The service on the real arecord, with real Chromium, Mosquitto and Python.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { pinna, scratch, snapshot, soundFolder, start, startPinna, takes, taught, until } from "../support/helpers.ts";
import { fakeMicrophone } from "../support/microphone.ts";
import { freePort, openDashboard, startBroker, startService } from "../support/service.ts";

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

  await card("Unknown sounds").getByLabel("This group's name").focus();
  await page.keyboard.type("<i>bell</i>\n");
  await page.getByText("Learned “<i>bell</i>” from 5 examples").waitFor();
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

test("the dashboard unlocks, teaches, corrects and shows faults, at a phone's width", async () => {
  const [microphone, ear] = await Promise.all([fakeMicrophone(), taught(["whistle", "keys"])]);
  const service = await startService({ microphone, store: ear.store.folder, env: { PINNA_TOKEN: TOKEN } });
  const { browser, page, faults, card } = await openDashboard(service.url);
  for (const token of ["wrong", TOKEN]) {
    await page.getByLabel("Token", { exact: true }).fill(token);
    await page.keyboard.press("Enter");
    await page.getByText(token === TOKEN ? "Nothing heard yet" : "not the right one").waitFor();
  }

  await card("Teach a sound").getByLabel("The sound's name").fill("knock");
  await page.keyboard.press("Enter");
  for (const take of [1, 2, 3, 4]) {
    await page.getByText(`take ${take} of 4`).waitFor();
    await microphone.play(everydaySound("knock", take));
  }
  await page.getByText("Learned “knock” from 4 examples").waitFor();

  const newest = card("Recent sounds").getByRole("listitem").first();
  assert.is((await service.hear(everydaySound("whistle", 9))).label, "whistle");
  await newest.locator("b").getByText("whistle").waitFor();
  await newest.getByRole("button", { name: "Not this" }).click();
  await page.getByText('holds "whistle", which is still named').waitFor();
  assert.is((await service.hear(everydaySound("whistle", 9))).label, "whistle");
  const { id, label } = await service.hear(everydaySound("doorbell", 0));
  assert.is(label, null);
  await service.send("POST", "/api/learn", { ids: [id], label: null }, { authorization: `Bearer ${TOKEN}` });
  assert.is((await service.hear(everydaySound("doorbell", 1))).ignored, true);
  assert.is((await service.hear(everydaySound("bark", 0))).label, null);
  await newest.locator("b").getByText("unknown").waitFor();
  await Promise.all([
    page.waitForEvent("dialog").then((dialog) => dialog.dismiss()),
    newest.getByRole("combobox").press("ArrowDown"),
  ]);
  page.once("dialog", (dialog) => dialog.accept());
  await newest.getByRole("combobox").selectOption({ label: "keys" });
  await page.getByText("Learned “keys” from 5 examples").waitFor();
  const [played] = await Promise.all([
    page.waitForResponse(/api\/heard/),
    newest.getByRole("button", { name: /^Play/ }).click(),
  ]);
  assert.is(played.headers()["content-type"], "audio/wav");
  assert.is(await page.evaluate("document.documentElement.scrollWidth"), 375);

  await microphone.unplug();
  await page.getByRole("alert").getByText("Not hearing").waitFor();
  await service.stop();
  await page.getByRole("alert").getByText("does not answer").waitFor();
  assert.equal(faults, []);
  await browser.close();
});

test("a service without a model answers at once and says how far it is; the dashboard restores and undoes", async () => {
  const ear = await taught(["keys", "knock"]);
  await ear.rename("keys", "unknown");
  rmSync(join(ear.store.folder, "models"), { recursive: true });
  // A clip that is a pipe holds up learning until it is written.
  const [{ id, clips }] = ear.sounds();
  const path = ear.store.clipPath(id, clips[3]);
  const wav = readFileSync(path);
  rmSync(path);
  execFileSync("mkfifo", [path]);
  const service = await startService({ store: ear.store.folder });
  const status = async () => (await service.send("GET", "/api/status")).body;
  await until(async () => (await status()).learning.done > 0, "progress");
  await until(() => service.lines.some(({ type }) => type === "microphone"), "the service to try its microphone");
  const { browser, page, faults, card } = await openDashboard(service.url);
  await page.getByText(/Learning the taught sounds: .* \d of 8/).waitFor();
  writeFileSync(path, wav);
  rmSync(path);
  writeFileSync(path, wav);
  await page.getByText("Learning the taught sounds").waitFor({ state: "detached" });
  assert.is((await status()).learning, undefined);

  await ear.forget("knock");
  await card("Trash").getByRole("button", { name: "Restore" }).click();
  await page.getByText('Brought back 4 examples of "knock"').waitFor();
  await card("Trash").getByRole("button", { name: "Undo the last change" }).click();
  await page.getByText('Took away 4 examples of "knock"').waitFor();
  page.once("dialog", (dialog) => dialog.accept());
  await card("Trash").getByRole("button", { name: "Erase" }).click();
  await card("Trash").getByRole("listitem").waitFor({ state: "detached" });
  assert.equal(
    [await service.taught(), ear.trash(), await page.locator(".own").count(), faults],
    ["unknown 4", [], 0, []],
  );
  await Promise.all([browser.close(), service.stop()]);
});

test("a link carries any token, and the dashboard notices a robot that falls silent without closing", async () => {
  const token = "100%+right-token";
  const service = await startService({ env: { PINNA_TOKEN: token } });
  const { browser, page, faults } = await openDashboard(service.url);
  await page.clock.install();
  for (const written of [token, encodeURIComponent(token)]) {
    await page.evaluate("localStorage.clear()");
    await page.goto("about:blank");
    await page.goto(`${service.url}/#token=${written}`);
    await page.getByText("Nothing heard yet").waitFor();
  }
  service.child.kill("SIGSTOP");
  await page.clock.runFor(30_000);
  await page.getByRole("alert").getByText("does not answer").waitFor();
  assert.equal(faults, []);
  await Promise.all([browser.close(), service.stop("SIGKILL")]);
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
    await (index === 1 ? playLoud : microphone.play)(everydaySound(name, index));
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
