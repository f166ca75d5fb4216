import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { HealthWatch, readHealth } from "../../src/board/health.ts";
import { checkHealth, checkStore, judgeLevels } from "../../src/runtime/diagnosis.ts";
import { folderOf, scratch, taught, until } from "../support/helpers.ts";

const test = suite("diagnosis");
const faults = (findings) => findings.filter(({ remedy }) => remedy).map(({ check }) => check);

function healthOf(files) {
  const sys = scratch();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(sys, path)), { recursive: true });
    writeFileSync(join(sys, path), `${content}\n`);
  }
  return checkHealth(readHealth(sys));
}

test("under-voltage, throttling and heat are read as a Pi's kernel reports them", () => {
  const throttled = "devices/platform/soc/soc:firmware/get_throttled";
  assert.match(healthOf({})[0].found, /^unknown/);
  assert.equal(faults(healthOf({})), []);
  assert.equal(faults(healthOf({ "devices/platform/soc@107c000000/soc@107c000000:firmware/get_throttled": "10000" })), [
    "power",
  ]);
  assert.equal(faults(healthOf({ [throttled]: "0", "class/thermal/thermal_zone0/temp": "48200" })), []);
  assert.equal(faults(healthOf({ [throttled]: "50005" })), ["power", "speed"]);
  assert.equal(faults(healthOf({ "class/hwmon/hwmon1/name": "rpi_volt", "class/hwmon/hwmon1/in0_lcrit_alarm": "1" })), [
    "power",
  ]);
  assert.equal(faults(healthOf({ "class/thermal/thermal_zone0/temp": "83000" })), ["temperature"]);
});

test("a faint I2S microphone with an offset and a dead channel is fine, and worse is a fault", () => {
  const [live, dead] = [
    { level: -70, noise: -75, offset: -0.05, clipped: 0 },
    { level: -180, noise: -180, offset: 0, clipped: 0 },
  ];
  assert.equal(faults(judgeLevels([dead, live])), []);
  assert.equal(faults(judgeLevels([{ ...live, level: -95, offset: 0.4 }])), ["level", "DC offset"]);
});

test("an under-voltage is remembered after the kernel's alarm has gone", async () => {
  const alarm = "class/hwmon/hwmon0/in0_lcrit_alarm";
  const sys = folderOf({ "class/hwmon/hwmon0/name": "rpi_volt", [alarm]: "0" });
  const watch = new HealthWatch(sys);
  assert.is(watch.read().underVoltage, false);
  await until(
    () => {
      writeFileSync(join(sys, alarm), "0");
      const { underVoltage } = watch.read();
      writeFileSync(join(sys, alarm), "1");
      return underVoltage;
    },
    "the dip to be remembered",
    5,
  );
  watch.stop();
});

test("a dead and a noisy channel are named, and one that is no microphone is not judged", () => {
  const [good, dead, noisy] = [-60, -180, -15].map((level) => ({ level, noise: level, offset: 0, clipped: 0 }));
  const named = (...args) =>
    judgeLevels(...args).flatMap(({ check, found }) =>
      check.startsWith("channel") ? `${check} ${/\w+/.exec(found)}` : [],
    );
  assert.equal(named([noisy, good]), ["channel 1 noisy"]);
  assert.equal(named([good, dead, noisy, good]), ["channel 2 dead", "channel 3 noisy"]);
  assert.equal(named([good, { ...good, level: -110, noise: -110 }]), ["channel 2 dead"]);
  const positions = [[0, 0, 0], [0.1, 0, 0], null, null];
  assert.equal(named([good, good, dead, noisy], positions), []);
  assert.equal(faults(judgeLevels([good, dead, dead, noisy], positions)), ["channel 2"]);
});

test("an altered clip is found, with the command that removes it", async () => {
  const ear = await taught(["knock"]);
  const [{ id, clips }] = ear.sounds();
  assert.equal(faults(await checkStore(ear.store)), []);
  truncateSync(ear.store.clipPath(id, clips[1]), 1000);
  assert.match((await checkStore(ear.store)).at(-1).remedy, `pinna forget --example ${clips[1].slice(0, 8)}`);
});

test.run();
