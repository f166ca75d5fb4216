// A user with sudo follows the README on a Debian that has only Node and git. The commands are read from the README.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { everydaySound } from "../../src/synth/everyday.ts";
import { when, writeWav } from "../support/helpers.ts";
import { cloneAt, newDebian } from "../support/root.ts";

const test = suite("the README on a clean root");
const asRoot = when(test, process.getuid() === 0, "making the root needs root");
const user = {};

/** Runs the first command of the README that matches. */
function follow(pattern) {
  const [command] = pattern.exec(readFileSync(join(user.clone, "README.md"), "utf8"));
  return user.run(command);
}

asRoot("it builds, runs its demo, and learns a sound", () => {
  const { folder, run } = newDebian("nodejs,git,sudo,passwd,ca-certificates");
  run("useradd --create-home maker && echo 'maker ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/maker");
  user.clone = cloneAt("HEAD", join(folder, "home/maker/pinna"));
  for (const [take, name] of [..."abcde"].entries())
    writeWav(join(user.clone, `${name}.wav`), everydaySound("doorbell", take));
  run("chown -R maker: /home/maker");
  user.run = (command) => run(`cd pinna\n${command}`, "maker");

  assert.match(follow(/^scripts\/setup.*/m), /played doorbell +heard doorbell/);
  follow(/^sudo ln .*/m);
  follow(/pinna teach doorbell a\.wav.*/);
  assert.is(JSON.parse(user.run("pinna classify --json e.wav")).label, "doorbell");
});

asRoot("its tests pass", () => {
  try {
    assert.match(follow(/^scripts\/test.*/m), /\n[1-9]\d+ passed, 0 failed/);
  } catch (error) {
    assert.unreachable(`${error.message}\n${error.stdout ?? ""}`);
  }
});

test.run();
