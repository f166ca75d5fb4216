// Daily use of the dashboard in Chromium at phone sizes.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { everydaySound } from "../../src/synth/everyday.ts";
import { openDashboard, roomMicrophone } from "../support/browser.ts";
import { folderOf, scratch, takes, taught, until } from "../support/helpers.ts";
import { startBroker, startService } from "../support/service.ts";

const test = suite("the dashboard");
const LONG = "refrigerator compressor";

test("recent sounds hold still under a finger, are corrected and undone, and follow a rename", async () => {
  const [microphone, ear] = await Promise.all([roomMicrophone(), taught(["whistle", "keys"])]);
  await ear.rename("keys", LONG);
  const service = await startService({ microphone, store: ear.folder });
  const { browser, page, faults, card, tap, sees, checkLayout } = await openDashboard(service.url);
  const rows = card("Recent sounds").getByRole("listitem");
  const showsNames = (...names) =>
    until(async () => (await rows.locator("b").allInnerTexts()).join() === names.join(), `the rows ${names}`);
  await sees("Nothing heard yet");
  await checkLayout("empty");

  await Promise.all([service.hear(everydaySound("keys", 9)), card("Sounding now").getByText(LONG).waitFor()]);
  await showsNames(LONG);
  await rows.first().dispatchEvent("touchstart");
  await service.hear(everydaySound("whistle", 9));
  await card("The last day").getByText("whistle").waitFor();
  assert.is(await rows.count(), 1, "no row comes while the list is touched");
  await rows.first().dispatchEvent("touchend");
  await service.hear(everydaySound("doorbell", 0));
  await service.hear(everydaySound("doorbell", 1));
  await showsNames("unknown", "unknown", "whistle", LONG);
  await sees("Heard 2 times");
  await checkLayout("listen");

  await tap("Not this", rows.nth(2));
  await sees("Pinna still hears that as “whistle”");
  await checkLayout("toast");
  await tap("Undo");
  await sees("Took away 1 ignored example");
  await tap("It is…", rows.first());
  await page.getByLabel("Or a new name").fill("bell");
  await checkLayout("sheet");
  await tap("Teach it");
  await sees("Learned “bell”");
  assert.match(await rows.first().innerText(), /^bell\s.* · \d+%/s);
  await card("The last day").getByText("bell").waitFor();
  await tap("Undo");
  await showsNames("unknown", "unknown", "whistle", LONG);
  await tap("Ignore it");
  await sees("will be ignored from now on");
  await ear.rename("whistle", "kettle");
  await showsNames("ignored", "ignored", "kettle", LONG);
  assert.equal(await card("The last day").locator("b").allInnerTexts(), ["kettle", LONG]);
  await tap("Undo");
  await sees("Something else has changed since");
  assert.is((await service.hear(everydaySound("doorbell", 2))).ignored, true);

  // A sound from the robot's left turns the needle anticlockwise.
  await page.route(/api\/status/, async (route) => {
    const status = await (await route.fetch()).json();
    await route.fulfill({ json: { ...status, ongoing: [{ id: -1, label: "kettle", direction: 90 }] } });
  });
  const compass = card("Sounding now").getByRole("img", { name: "left, 90°" });
  const [dial, needle] = [await compass.boundingBox(), await compass.locator(".needle").boundingBox()];
  assert.ok(needle.width > needle.height && needle.x + needle.width / 2 < dial.x + dial.width / 2 - 3);
  await page.unrouteAll({ behavior: "ignoreErrors" });

  await microphone.unplug();
  await page.getByRole("alert").getByText("Not hearing").waitFor();
  await checkLayout("deaf");
  assert.equal(faults, []);
  await Promise.all([browser.close(), service.stop()]);
});

test("sounds are adjusted, merged, backed up, forgotten and restored, each with an undo", async () => {
  const ear = await taught(["keys", "knock", "whistle"]);
  await ear.teach(LONG, takes("whistle", 3, 4));
  await ear.teach("unknown", takes("whistle", 3, 7));
  await ear.ignore(takes("bark", 2));
  const service = await startService({ store: ear.folder });
  const { browser, page, faults, card, tap, tab, sees, checkLayout } = await openDashboard(`${service.url}/#sounds`);
  const [list, all] = [card("Taught sounds"), await service.taught()];
  const knock = () => ear.sounds().find(({ label }) => label === "knock");
  const undo = async (text) => {
    await tap("Undo");
    await sees(text);
  };

  await card("Sound map").scrollIntoViewIfNeeded();
  await until(async () => (await page.locator(".map text").count()) === 5, "the map's labels");
  await list.getByText("knock").tap();
  await list.getByLabel("Sensitivity").fill("0.9");
  await sees("“knock” has a sensitivity of 90%");
  await list.getByLabel("Pause").tap();
  await sees("“knock” is paused");
  assert.equal([knock().sensitivity, knock().paused, await list.locator(".own").count()], [0.9, true, 1]);
  await checkLayout("sounds");
  await undo("not paused");
  await ear.adjust("knock", { sensitivity: 0.2 });
  await until(async () => (await list.getByLabel("Sensitivity").inputValue()) === "0.2", "the slider to follow");

  await tap("Rename");
  await page.getByLabel("New name").fill("Keys");
  await checkLayout("merge");
  await tap("Merge them");
  await sees("Merged “knock” into “keys”");
  assert.match(await service.taught(), /^keys 8,refr/);
  await undo(/Renamed|Brought back/);
  assert.is(await service.taught(), all);

  await tab("Robot");
  const slider = card("Settings").getByLabel("Sensitivity");
  await slider.fill("0.7");
  await sees("Sensitivity is 70%");
  await undo("Sensitivity is 50%");
  await service.send("PUT", "/api/sensitivity", { value: 0.3 });
  await until(async () => (await slider.inputValue()) === "0.3", "the slider to follow");
  await page.getByLabel("Mute").tap();
  await until(async () => (await service.send("GET", "/api/status")).body.muteHeld, "the mute");
  const [download] = await Promise.all([page.waitForEvent("download"), tap("Back up")]);
  const backup = join(scratch(), download.suggestedFilename());
  await download.saveAs(backup);

  await tab("Sounds");
  await list.getByText("ignored").tap();
  await list.getByText(/Recording 2 · \d\.\d s/).waitFor();
  await tap("Forget them all");
  await card("Trash").getByText("2 takes").waitFor();
  await tap("Restore");
  await sees("Brought back 2 ignored examples");
  await tap("Undo the last change");
  await sees("Took away 2 ignored examples");
  await checkLayout("trash");
  await tap("Erase");
  await tap("Erase for good");
  await card("Trash").getByRole("listitem").waitFor({ state: "detached" });
  assert.equal([ear.ignored(), ear.trash()], [[], []]);

  await tab("Robot");
  await page
    .getByLabel("Restore a backup")
    .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("no") });
  await sees("not a whole Pinna backup");
  await page.getByLabel("Restore a backup").setInputFiles(backup);
  await sees("Restored 2 takes");
  assert.equal([ear.ignored().length, await service.taught(), faults], [2, all, []]);
  await Promise.all([browser.close(), service.stop()]);
});

test("the token prompt keeps what was typed, and the page tells of a frozen robot, a sleep, heat, power and MQTT", async () => {
  const [token, broker] = ["100%+right-token", await startBroker()];
  // The service reads a Raspberry Pi's sensors from this folder in place of /sys.
  const sys = folderOf({
    "class/thermal/thermal_zone0/temp": "51300\n",
    "class/hwmon/hwmon1/name": "rpi_volt\n",
    "class/hwmon/hwmon1/in0_lcrit_alarm": "0\n",
    "redirect.cjs": `const fs = require("node:fs");
      for (const name of ["existsSync", "readdirSync", "readFileSync"]) {
        const real = fs[name];
        fs[name] = (path, ...rest) => real(typeof path === "string" ? path.replace(/^\\/sys(?=\\/class)/, __dirname) : path, ...rest);
      }`,
  });
  const env = { PINNA_TOKEN: token, NODE_OPTIONS: `--require ${join(sys, "redirect.cjs")}` };
  const service = await startService({ env, args: ["--mqtt", broker.url] });
  const watchMain = `new MutationObserver(() => (window.flickered ||= !!document.querySelector(".home")))
    .observe(document, { childList: true, subtree: true })`;
  const { browser, page, faults, card, tap, tab, sees, checkLayout, setHidden } = await openDashboard(
    service.url,
    watchMain,
  );
  const field = page.getByLabel("Token", { exact: true });
  await field.fill("100%+right");
  await tap("Unlock");
  await sees("That token is not the right one");
  await checkLayout("token");
  assert.equal([await field.inputValue(), await page.evaluate("flickered")], ["100%+right", false]);
  await field.press("End");
  await page.keyboard.type("-token\n");
  await sees("Nothing heard yet");
  for (const written of [token, encodeURIComponent(token)]) {
    await page.evaluate("localStorage.clear()");
    await page.goto("about:blank");
    await page.goto(`${service.url}/#token=${written}`);
    await sees("Nothing heard yet");
  }

  await tab("Robot");
  const row = (name, value) => card("Health").locator("dl div", { hasText: name }).getByText(value).waitFor();
  await Promise.all([row("Temperature", "51 °C"), row("Power", "good"), row("MQTT", /^connected/)]);
  let requests = 0;
  await setHidden(true);
  page.on("request", () => requests++);
  writeFileSync(join(sys, "class/thermal/thermal_zone0/temp"), "82000\n");
  writeFileSync(join(sys, "class/hwmon/hwmon1/in0_lcrit_alarm"), "1\n");
  await broker.stop();
  await page.waitForTimeout(1200);
  assert.is(requests, 0, "a sleeping page asks for nothing");
  await setHidden(false);
  await Promise.all([row("Temperature", "82 °C, too hot"), row("Power", "under-voltage"), row("MQTT", "disconnected")]);
  await checkLayout("robot");

  // The five seconds are the page's own, so a busy machine cannot stretch them.
  await page.clock.install();
  await page.reload();
  await row("Temperature", "82 °C");
  // A closed laptop stops the page's clock without hiding it. That is no fault of the robot's.
  await Promise.all([page.waitForRequest(/api\/events/), page.clock.fastForward("10:00")]);
  assert.is(await page.getByText("does not answer").count(), 0);
  await page.locator(".state").getByText("not hearing").waitFor();
  service.child.kill("SIGSTOP");
  await page.waitForTimeout(200);
  await page.clock.pauseAt((await page.evaluate("Date.now()")) + 1000);
  await page.clock.runFor(3800);
  assert.match(await page.getByRole("alert").innerText(), "does not answer");
  service.child.kill("SIGCONT");
  await page.clock.resume();
  await page.getByText("does not answer").waitFor({ state: "detached" });
  assert.equal(faults, []);
  await Promise.all([browser.close(), service.stop()]);
});

test("a service without a model answers at once, and the page says how far it is", async () => {
  const ear = await taught(["keys", "knock"]);
  rmSync(join(ear.folder, "models"), { recursive: true });
  // A clip that is a pipe holds up learning until it is written.
  const [{ id, clips }] = ear.sounds();
  const path = ear.store.clipPath(id, clips.toSorted()[3]);
  const wav = readFileSync(path);
  rmSync(path);
  execFileSync("mkfifo", [path]);
  const service = await startService({ store: ear.folder });
  const status = async () => (await service.send("GET", "/api/status")).body;
  await until(async () => (await status()).learning.done > 0, "progress");
  await until(() => service.lines.some(({ type }) => type === "microphone"), "the service to try its microphone");
  const { browser, page, faults, sees } = await openDashboard(service.url);
  await sees(/Learning the taught sounds: \d of 8/);
  writeFileSync(path, wav);
  rmSync(path);
  writeFileSync(path, wav);
  await page.getByText("Learning the taught sounds").waitFor({ state: "detached" });
  assert.equal([(await status()).learning, faults], [undefined, []]);
  await Promise.all([browser.close(), service.stop()]);
});

test.run();
