// The teaching screen in Chromium at phone sizes, with the real arecord.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../src/engine/arrays.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { openDashboard, roomMicrophone } from "../support/browser.ts";
import { scratch, taught, until, writeWav } from "../support/helpers.ts";
import { startService } from "../support/service.ts";

const test = suite("the teaching screen");
/** Headless Chromium has no screen to keep on, so the locks are counted. */
const WAKE_LOCKS = `window.locks = { asked: 0, released: 0 };
  navigator.wakeLock.request = async () => (locks.asked++, { release: async () => locks.released++ });`;

test("four takes are gathered with the prompt in view, through a sleep and a reload, and nothing is taught before Learn", async () => {
  const [microphone, ear] = await Promise.all([roomMicrophone(), taught(["keys"])]);
  const service = await startService({ microphone, store: ear.folder });
  const { browser, page, faults, card, tap, tab, sees, checkLayout, setHidden } = await openDashboard(
    service.url,
    WAKE_LOCKS,
  );
  const get = async (path) => (await service.send("GET", `/api/${path}`)).body;
  const takes = page.getByRole("list", { name: "Takes", exact: true }).getByRole("listitem");
  const inView = async ({ height }) => {
    for (const part of [card("Prompt"), page.getByRole("button", { name: "Cancel" }), page.locator("footer")]) {
      const box = await part.boundingBox();
      assert.ok(box.y >= 0 && box.y + box.height <= height, "the prompt and the buttons are in view");
    }
  };
  const make = async (name, take, which) => {
    await card("Prompt").getByText(which).waitFor();
    await Promise.all([microphone.play(everydaySound(name, take)), sees("Hearing it…")]);
  };

  await tab("Teach a sound");
  await page.getByLabel("What is the sound called?").fill("whistle");
  await checkLayout("name");
  await tap("Record");
  await sees("Nothing heard yet. Make the sound closer");
  await checkLayout("silent", inView);
  await make("bark", 0, "Take 1 of 4");
  await sees("Take 2 of 4");
  await checkLayout("take-2", inView);

  // The robot hears the phone play take 1, which is no take and leaves a program's mute alone.
  await service.send("POST", "/api/mute", { seconds: 60 });
  await Promise.all([page.waitForResponse(/api\/playback/), tap("Play take 1")]);
  await microphone.play(everydaySound("keys", 9));
  await sees("Nothing heard yet");
  assert.equal([await takes.count(), (await get("status")).mutedSeconds > 30], [1, true]);
  await service.send("POST", "/api/mute", { seconds: 0 });
  await make("whistle", 1, "Take 2 of 4");
  await sees("Take 3 of 4");
  await checkLayout("take-3", inView);

  await setHidden(true);
  await until(async () => (await get("teaching")).state === "idle", "a sleeping phone to stop the recording");
  await setHidden(false);
  await sees("Nothing was taught yet");
  assert.equal(await page.evaluate("locks"), { asked: 2, released: 0 });
  await page.reload();
  await sees("Nothing was taught yet");
  assert.equal([await takes.count(), await service.taught()], [2, "keys 4"]);

  await tap("Record the rest");
  await tap("Stop recording");
  await sees("Got 2 takes");
  await page.goBack();
  await sees("2 takes of “whistle” can still be used");
  await tab("Continue");
  await tap("Record the rest");
  await make("whistle", 2, "Take 3 of 4");
  await sees("Take 4 of 4");
  await checkLayout("take-4", inView);
  await make("whistle", 3, "Take 4 of 4");
  await sees("Got 4 takes");
  const before = (await get("teaching")).takes.map(({ id }) => id);
  await tap("Redo take 1");
  await make("whistle", 0, "Take 1 again");
  await sees("Got 4 takes");
  assert.equal(
    (await get("teaching")).takes.map(({ id }, index) => id === before[index]),
    [false, true, true, true],
  );
  await checkLayout("review", inView);
  assert.equal([await get("recent"), await get("unknown"), await service.taught()], [[], [], "keys 4"]);

  await tap("Learn from 4 takes");
  await sees("Learned “whistle”");
  await sees("Try it now");
  await microphone.play(everydaySound("whistle", 9));
  await sees(/Pinna heard “whistle” and was \d+% sure/);
  await checkLayout("result");
  await tap("Done");
  await card("Recent sounds").getByText("whistle").waitFor();
  await until(() => page.evaluate("locks.asked === 2 && locks.released === 2"), "the screen to be let go");
  assert.equal([await service.taught(), faults], ["keys 4,whistle 4", []]);

  // A clipped take counts only once the owner has said so. From then on the others do too.
  const clip = (take) => microphone.play(everydaySound("whistle", take), ["--volume", "200000"]);
  await tab("Teach a sound");
  await page.getByLabel("What is the sound called?").fill("alarm");
  await tap("Record");
  await sees("Take 1 of 4");
  await clip(0);
  await sees("That was too loud, so it does not count");
  await checkLayout("clipped", inView);
  assert.is((await get("teaching")).takes.length, 0);
  await tap("Keep it anyway");
  await sees("Take 2 of 4");
  await clip(1);
  await sees("Take 3 of 4");
  assert.is(await takes.getByText("too loud").count(), 2);
  await Promise.all([browser.close(), service.stop()]);
  await microphone.unplug();
});

test("files teach, the odd take is marked in taught order, and no kind of Cancel leaves anything taught", async () => {
  const [service, folder] = [await startService(), scratch()];
  const { browser, page, faults, card, tap, tab, sees, checkLayout } = await openDashboard(service.url);
  const file = (name, take) => writeWav(join(folder, `${name}-${take}.wav`), everydaySound(name, take));
  const choose = async (label, files, count) => {
    await tab("Teach a sound");
    await page.getByLabel("What is the sound called?").fill(label);
    await page.getByLabel("Use recordings from this device").setInputFiles(files);
    await page.getByRole("button", { name: `Learn from ${count}` }).waitFor();
  };
  const assertNothingTaught = async () => {
    await sees("Nothing was taught.");
    await until(async () => (await service.send("GET", "/api/teaching")).body === null, "the draft to go");
    assert.is(await service.taught(), "");
  };

  writeFileSync(join(folder, "notes.txt"), "These are no sounds.");
  await choose("knock", [file("knock", 0), join(folder, "notes.txt")], "1 take");
  await sees("no sound in “notes.txt”");
  await checkLayout("bad-file");
  await tap("Cancel");
  await assertNothingTaught();

  // The robot learns, but its answer is held up, and then the connection drops.
  await choose("knock", [file("knock", 0)], "1 take");
  await page.route(/api\/teaching$/, () => {});
  await page.route(/teaching\/learn/, (route) => route.fetch());
  await tap("Learn from 1 take");
  await until(async () => (await service.taught()) === "knock 1", "the robot to learn");
  await page.context().setOffline(true);
  await tap("Cancel");
  await sees("Cancelling, as soon as the robot answers");
  await sees("does not answer");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.context().setOffline(false);
  await assertNothingTaught();

  await choose(
    "whistle",
    [file("whistle", 0), file("keys", 1), file("bark", 0), file("whistle", 1), file("whistle", 2)],
    "5 takes",
  );
  await tap("Drop take 2");
  await tap("Learn from 4 takes");
  await page.getByRole("list", { name: "Odd takes" }).getByText("Take 2").waitFor();
  await checkLayout("odd");
  await tap("Done");
  await tab("Sounds");
  await card("Taught sounds").getByText("whistle").tap();
  const rows = card("Taught sounds").getByRole("listitem");
  await rows.last().waitFor();
  assert.equal(
    (await rows.allInnerTexts()).map((text) => text.includes("Unlike the others")),
    [false, true, false, false],
  );
  assert.match(await rows.nth(1).innerText(), `${(everydaySound("bark", 0).length / 16000).toFixed(1)} s`);
  assert.match(await rows.nth(1).innerText(), String(new Date().getFullYear()));
  await checkLayout("takes");

  // A voice memo of three whistles is cut apart, and added to the sound that is there.
  const pause = new Float32Array(3 * 16000);
  const series = writeWav(
    join(folder, "series.wav"),
    concat([4, 5, 6].flatMap((take) => [pause, everydaySound("whistle", take)])),
  );
  execFileSync("ffmpeg", ["-loglevel", "error", "-i", series, join(folder, "memo.m4a")]);
  await tap("Add takes");
  await page.getByLabel("What is the sound called?").fill("WHIS\u00adTLE");
  await sees("“whistle” is already taught, with 4 takes");
  await page.getByLabel("Use recordings from this device").setInputFiles(join(folder, "memo.m4a"));
  await tap("Learn from 3 takes");
  await sees("Learned “whistle”");
  assert.is(await service.taught(), "whistle 7");
  await tap("Undo");
  await sees("Nothing was taught.");
  assert.is(await service.taught(), "whistle 4");

  await choose(
    "knock",
    [0, 1, 2, 3].map((take) => file("knock", take)),
    "4 takes",
  );
  await tap("Learn from 4 takes");
  await sees(/^Pinna understood: 3 /);
  await checkLayout("understood");
  assert.equal(faults, []);
  await Promise.all([browser.close(), service.stop()]);
});

test.run();
