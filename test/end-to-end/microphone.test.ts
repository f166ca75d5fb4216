// The real arecord, on a PulseAudio null sink.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { everydaySound } from "../../src/synth/everyday.ts";
import { folderOf, near, pinna, scratch, startPinna, takes, taught, until } from "../support/helpers.ts";
import { fakeMicrophone } from "../support/microphone.ts";

const test = suite("microphone");
const recorderOf = ({ child }) =>
  Number(execFileSync("pgrep", ["-P", String(child.pid), "arecord"], { encoding: "utf8" }));
const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);

test("listen hears through arecord, learns meanwhile, and hears again after an exit, a stall and an unplug", async () => {
  const [microphone, ear] = [await fakeMicrophone(), await taught(["doorbell"])];
  const listening = startPinna(
    ["listen", "--json", "--store", ear.store.folder, "--device", microphone.device],
    microphone.env,
  );
  const next = (matches, what) =>
    until(() => listening.lines.splice(0, listening.lines.findIndex(matches) + 1).at(-1), what);
  const state = (name) => next((line) => line.state === name, `the state ${name}`);
  const hears = async (name) => {
    await sleep(600);
    await microphone.play(everydaySound(name, 9));
    const sound = await next(({ type }) => type === "sound", name);
    assert.is(sound.label, name);
    return sound;
  };

  await state("listening");
  const first = await hears("doorbell");
  await ear.teach("knock", takes("knock"));
  for (const signal of ["SIGTERM", "SIGSTOP"]) {
    const recorder = recorderOf(listening);
    process.kill(recorder, signal);
    await state("deaf");
    await state("listening");
    await until(() => !isRunning(recorder), "the old arecord to go");
  }
  await microphone.unplug();
  assert.match((await state("deaf")).message, /^arecord exited: \w/);
  await sleep(1000);
  await microphone.plug();
  const plugged = Date.now();
  assert.match((await state("listening")).message, /after being deaf for/);
  assert.ok(Date.now() - plugged < 3000);
  const last = await hears("knock");
  near(last.start - first.start, (Date.parse(last.time) - Date.parse(first.time)) / 1000, 1);

  await state("silent");
  const recorder = recorderOf(listening);
  assert.is(await listening.stop(), 0);
  await until(() => !isRunning(recorder), "arecord to go");
  await microphone.unplug();
});

test("a missing arecord or a wrong device is a message with the remedy", () => {
  const listen = ["listen", "--store", scratch(), "--device", "plughw:CARD=Missing"];
  const [missing, wrong] = [pinna(listen, { env: { PATH: scratch() } }), pinna(listen)];
  assert.equal([missing.status, wrong.status], [1, 1]);
  assert.match(missing.stderr, "arecord is not installed: sudo apt-get install alsa-utils");
  assert.match(wrong.stderr, /"plughw:CARD=Missing" cannot be opened \(.+\): check that it is plugged in/);
});

test("Ctrl-C, which reaches arecord too, is not blamed on the microphone", async () => {
  const microphone = await fakeMicrophone();
  for (const args of [
    ["teach", "bell", "--mic"],
    ["doctor", "--seconds", "20"],
  ]) {
    const running = startPinna([...args, "--store", scratch(), "--device", microphone.device], microphone.env);
    const capturing = () =>
      spawnSync("pgrep", ["-P", String(running.child.pid), "-f", "S32_LE"], { encoding: "utf8" }).stdout;
    const recorder = Number(await until(capturing, "arecord"));
    running.child.kill("SIGINT");
    spawnSync("kill", ["-INT", String(recorder)]);
    assert.is(await running.exited, 1);
    assert.match(running.errors, /pinna: interrupted\n$/);
    assert.not.match(running.lines.join(), "FAULT");
  }
  await microphone.unplug();
});

test("a plug is opened at its hardware's rate, raw and with short periods, after the profile's mixer is set", async () => {
  const home = folderOf({
    ".asoundrc":
      'pcm.!default { type plug slave { pcm { type file slave.pcm null file "/dev/null" infile "/dev/zero" } rate 44100 channels 1 } }',
    "mine.json": JSON.stringify({
      name: "Mine",
      rate: 48000,
      channels: 2,
      switches: ["A Switch"],
      mixer: { "B Volume": -3 },
    }),
  });
  // No sound card with a mixer can be had, so amixer only notes what it is asked.
  writeFileSync(join(home, "amixer"), '#!/bin/sh\necho "$@" >>"$HOME/asked"\n', { mode: 0o755 });
  const env = { HOME: home, PATH: `${home}:${process.env.PATH}` };
  const running = startPinna(["listen", "--json", "--store", home, "--device", join(home, "mine.json")], env);
  assert.match((await until(() => running.lines[0], "the microphone")).message, '"default" at 44100 Hz');
  const args = readFileSync(`/proc/${recorderOf(running)}/cmdline`, "utf8").replaceAll("\0", " ");
  assert.is(await running.stop(), 0);
  assert.match(args, /-c 1 -r 44100 .*--file-type=raw --period-time=80000/);
  assert.match(readFileSync(join(home, "asked"), "utf8"), /cset name=A Switch on\n.*-- cset name=B Volume -3\n/);
});

test("it stops at once even while audio is backed up in the pipe", async () => {
  const home = scratch();
  writeFileSync(join(home, ".asoundrc"), 'pcm.flood { type file slave.pcm null file "/dev/null" infile "/dev/zero" }');
  const running = startPinna(["listen", "--json", "--store", home, "--device", "flood"], { HOME: home });
  await until(() => running.lines.some(({ state }) => state === "listening"), "the microphone");
  await sleep(1000);
  assert.is(await running.stop(), 0);
});

test.run();
