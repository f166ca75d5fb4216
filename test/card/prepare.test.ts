import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { parse } from "yaml";
import { prepareCard } from "../../src/card/prepare.ts";
import { bootPartition, IMAGER_USER_DATA } from "../support/card.ts";
import { folderOf, rejects, scratch, snapshot } from "../support/helpers.ts";

const test = suite("preparing a card");
const packages = folderOf({
  "pinna_0.9.0_arm64.deb": "old",
  "pinna_0.10.0_arm64.deb": "new",
  "pinna_0.10.0_armhf.deb": "32",
});
const read = (card, name) => readFileSync(join(card, name), "utf8");
const config = (text) => parse(text, { version: "1.1" });

test("it adds the package, the settings and the overlay, and keeps what Imager wrote", async () => {
  const card = bootPartition();
  const before = snapshot(card);
  const { url, token, fresh } = await prepareCard(card, { microphone: "INMP441" }, packages);
  assert.equal([url, fresh], [`https://hallway.local:7466/#token=${token}`, true]);
  assert.match(read(card, "pinna.txt"), `\ntoken = ${token}\n`);
  assert.is(read(card, "pinna-install/pinna_arm64.deb"), "new");
  assert.match(read(card, "config.txt"), /dr_mode=host\n\n\[all\]\ninclude pinna-overlay.txt\n$/);
  assert.match(read(card, "pinna-overlay.txt"), "\ndtoverlay=googlevoicehat-soundcard\n");
  const after = config(read(card, "user-data"));
  assert.match(after.runcmd.pop(), "pinna-install");
  assert.equal(after, config(IMAGER_USER_DATA));
  assert.match(read(card, "user-data"), /^#cloud-config\n# A comment/);
  assert.is(read(card, "cmdline.txt"), "console=tty1 root=PARTUUID=0-02 rootwait resize cgroup_enable=memory\n");
  for (const name of ["meta-data", "network-config"]) assert.is(snapshot(card)[name], before[name]);
});

test("run again it changes only what is given, and no two cards share a token", async () => {
  const card = bootPartition();
  const { token } = await prepareCard(card, { microphone: "sph0645" }, packages);
  writeFileSync(join(card, "pinna.txt"), `${read(card, "pinna.txt")}port = 8000\n`);
  const before = snapshot(card);
  await prepareCard(card, {}, packages);
  assert.equal(snapshot(card), before);
  const { url } = await prepareCard(card, { name: "Rover", microphone: "usb" }, packages);
  assert.is(url, `https://rover.local:8000/#token=${token}`);
  assert.not.match(read(card, "pinna-overlay.txt"), "dtoverlay");
  assert.is.not((await prepareCard(bootPartition(), {}, packages)).token, token);
});

test("user-data may be only comments, empty, or saved by Notepad", async () => {
  for (const text of [
    "#cloud-config\n\n#runcmd:\n#- ls\n",
    "",
    "#cloud-config\nruncmd:\n",
    "#cloud-config\n---\n",
    "\uFEFF#cloud-config\r\nruncmd: []\r\n",
  ]) {
    const card = bootPartition({ "user-data": text });
    assert.match((await prepareCard(card, {}, packages)).url, "raspberrypi.local");
    assert.match(read(card, "user-data"), /^#cloud-config\r?\n/);
    assert.is(config(read(card, "user-data")).runcmd.length, 1);
  }
});

test("a wrong folder, file or flag is refused, and nothing is written", async () => {
  const cases = [
    [scratch(), {}, /not a Pi's boot partition/],
    [bootPartition({ "user-data": undefined }), {}, /Debian 13 or later/],
    [bootPartition({ "user-data": undefined, "pinna.txt": "" }), {}, /Pinna's own image/],
    [bootPartition({ "user-data": "#!/bin/sh\nreboot\n" }), {}, /not a #cloud-config file/],
    [bootPartition({ "user-data": "#cloud-config\na: [\n" }), {}, /not valid YAML/],
    [bootPartition({ "user-data": "#cloud-config\nruncmd: ls\n" }), {}, /not a list/],
    [bootPartition(), { name: "my rover" }, /"name": use letters/],
    [bootPartition(), { microphone: "inmp411" }, /give one of inmp441/],
    [bootPartition(), { share: "yes" }, /needs a broker/],
    [bootPartition(), { "mqtt-password": "a\non = bell=reboot" }, /must be one line/],
  ];
  for (const [card, given, message] of cases) {
    const before = snapshot(card);
    await rejects(prepareCard(card, given, packages), "invalid-argument", message);
    assert.equal(snapshot(card), before);
  }
  await rejects(prepareCard(bootPartition(), {}, scratch()), "invalid-argument", /scripts\/package/);
});

test.run();
