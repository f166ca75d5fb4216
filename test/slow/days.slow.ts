// Three days of audio through the service and the real arecord, as fast as they go.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { quantile } from "../../src/engine/arrays.ts";
import { native } from "../../src/engine/load.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { rmsOf } from "../../src/synth/mixing.ts";
import { renderNoise, renderTake } from "../../src/synth/sources.ts";
import { near, scratch, snapshot, sox, taught, until, writeWav } from "../support/helpers.ts";
import { startBroker, startService } from "../support/service.ts";

const test = suite("three days");
/** arecord is told to end after this long. The service starts it again, and ALSA's file plugin replays the recording. */
const LAP_SECONDS = 5592;
/** 76 hours, which is past 2^32 samples at 16 kHz. */
const LAPS = 49;
const EVERY_SECONDS = 20;
/** Of the whole process at any moment, and the growth of its anonymous part after the first lap. */
const [MOST_RSS_MB, MOST_GROWTH_MB] = [112, 2];
const NAMES = ["doorbell", "knock", "whistle"];

/** Motor noise, in which taught sounds and unknown ones take turns. */
function endlessMicrophone() {
  const noise = renderNoise(2, 30).subarray(1600, -1600);
  const gain = 0.002 / rmsOf(noise);
  const samples = new Float32Array((LAP_SECONDS + 1) * 16000).map(
    (_, n) => gain * noise[Math.abs((n % (2 * noise.length - 2)) - noise.length + 1)],
  );
  for (let turn = 1; (turn + 1) * EVERY_SECONDS < LAP_SECONDS; turn++) {
    const sound = turn % 2 ? everydaySound(NAMES[turn % 3], turn) : renderTake(turn % 40, turn, 0.03);
    const level = 0.02 / rmsOf(sound);
    for (let n = 0; n < sound.length; n++) samples[turn * EVERY_SECONDS * 16000 + n] += level * sound[n];
  }
  const home = scratch();
  sox(
    writeWav(join(home, "lap.wav"), samples),
    ..."-r 48000 -c 2 -b 32 -e signed".split(" "),
    join(home, "lap.raw"),
    "vol",
    "0.5",
  );
  writeFileSync(
    join(home, ".asoundrc"),
    `pcm.days { type file slave.pcm null file "/dev/null" infile "${home}/lap.raw" }`,
  );
  const arecord = execFileSync("which", ["arecord"], { encoding: "utf8" }).trim();
  // A probe gives its own number of samples.
  const oneLap = `#!/bin/sh\ncase "$*" in *--samples*) ;; *) set -- "$@" --samples=${48000 * LAP_SECONDS} ;; esac\nexec ${arecord} "$@"\n`;
  writeFileSync(join(home, "arecord"), oneLap, { mode: 0o755 });
  return { device: "days", env: { HOME: home, PATH: `${home}:${process.env.PATH}` } };
}

test("memory stays flat, times stay exact, and only teaching writes", async () => {
  const [ear, broker] = [await taught(NAMES), await startBroker()];
  const service = await startService({
    microphone: endlessMicrophone(),
    store: ear.store.folder,
    args: ["--mqtt", broker.url],
  });
  const told = (file, key) =>
    Number(new RegExp(`^${key}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${service.child.pid}/${file}`, "utf8"))[1]);
  const disk = () => [told("io", "write_bytes"), snapshot(service.store)];
  const lapsBegun = () => service.lines.filter(({ state }) => state === "listening");
  const done = async (...call) => {
    const { status, body } = await service.send(...call);
    assert.is(status, 200, JSON.stringify(body));
    return body;
  };
  /** Of each lap, in MB. */
  const rss = { median: [], peak: [] };
  for (let lap = 1; lap <= LAPS; lap++) {
    if (lap % 2 === 1) {
      const [group] = await until(
        async () => (await done("GET", "/api/unknown"))[0] && done("GET", "/api/unknown"),
        "a group",
      );
      if (lap > 1) await done("DELETE", "/api/sounds?label=new");
      await done("POST", "/api/learn", { ids: group.sounds.map(({ id }) => id), label: "new" });
      await done("POST", "/api/sounds?label=new", native().encodeWav(everydaySound("bark", lap)));
      await done("GET", "/api/map");
    }
    const before = disk();
    // Without the pages of Node's own program, which the kernel drops and fetches again as it likes.
    const samples = [];
    await until(() => samples.push(told("status", "RssAnon") / 1024) && lapsBegun().length > lap, "the next lap", 600);
    assert.equal(disk(), before);
    rss.median.push(quantile(samples, 0.5));
    rss.peak.push(quantile(samples, 1));
  }
  const highest = told("status", "VmHWM") / 1024;
  console.log(`The peak RSS, teaching included, is ${highest.toFixed(0)} MB`);
  assert.is(await service.stop(), 0);
  await broker.stop();
  for (const [name, values] of Object.entries(rss)) {
    const hours = (LAP_SECONDS / 3600).toFixed(2);
    console.log(
      `The ${name} anonymous RSS in MB of each ${hours} hours: ${values.map((each) => each.toFixed(1)).join(" ")}`,
    );
  }

  let began = -LAP_SECONDS;
  const laps = [];
  for (const { state, lostSeconds = 0, label, start } of service.lines) {
    if (state === "listening") laps.push([]);
    began += state === "listening" ? LAP_SECONDS + lostSeconds : lostSeconds;
    if (label === "knock") laps.at(-1).push(start - began);
  }
  assert.ok(began * 16000 > 2 ** 32);
  assert.ok(laps[0].length > 40);
  const errors = laps[LAPS - 1].map((start) => Math.min(...laps[0].map((first) => Math.abs(start - first))));
  console.log(
    `${service.sounds().length} sounds; the last lap's times are within ${(1000 * Math.max(...errors)).toFixed(1)} ms of the first's; ${errors.filter((error) => error > 0.0011).length} of ${errors.length} differ by more than rounding`,
  );
  near(laps[LAPS - 1].length, laps[0].length, 2);
  near(Math.max(...errors), 0, 0.0011);
  const medians = rss.median.slice(1);
  near(Math.max(...medians), Math.min(...medians), MOST_GROWTH_MB);
  // A lap's peak depends on when the collector runs, so later peaks are held to the highest of the first three.
  near(Math.max(...rss.peak), Math.max(...rss.peak.slice(0, 3)), MOST_GROWTH_MB);
  assert.ok(highest <= MOST_RSS_MB, `the process reached ${highest} MB`);
});

test.run();
