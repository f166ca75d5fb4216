import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { readHealth } from "../../src/board/health.ts";
import { checkHealth, checkStore, judgeLevels } from "../../src/runtime/diagnosis.ts";
import { scratch, taught } from "../support/helpers.ts";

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
  assert.equal(healthOf({}), []);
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

test("an altered clip is found, with the command that removes it", async () => {
  const ear = await taught(["knock"]);
  const [{ id, clips }] = ear.sounds();
  assert.equal(faults(await checkStore(ear.store)), []);
  truncateSync(ear.store.clipPath(id, clips[1]), 1000);
  assert.match((await checkStore(ear.store)).at(-1).remedy, `pinna forget --example ${clips[1].slice(0, 8)}`);
});

test.run();
