import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { Hooks } from "../../src/service/hooks.ts";
import { scratch, start, until } from "../support/helpers.ts";

const test = suite("hooks");
const heard = (label) => ({ type: "sound", label, best: label, confidence: 1, start: 0, end: 1 });
const linesOf = (path) => (existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : []);
const alive = (pids) => /^[^Z]/m.test(spawnSync("ps", ["-o", "stat=", "-p", pids.join()], { encoding: "utf8" }).stdout);

/** A process that runs one hook, as the service does, and stays. */
function runner(command) {
  const script = `
    const { Hooks } = await import(${JSON.stringify(join(packageRoot, "src/service/hooks.ts"))});
    new Hooks(["a=" + process.argv[1]], 60, console.log).fire({ label: "a" }, ["a"]);
    setInterval(() => {}, 1000);`;
  return start(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script, command]);
}

test("a command that hangs is stopped with all that it started, which is said, and then runs again", async () => {
  const [file, warnings] = [join(scratch(), "pids"), []];
  const command = `trap "" TERM; sleep 999 & echo $$,$! >> ${file}; wait`;
  const hooks = new Hooks([`knock=${command}`], 0.2, (message) => warnings.push(message));
  hooks.fire(heard("knock"), ["knock"]);
  hooks.fire(heard("knock"), ["knock"]);
  await until(() => warnings.length > 0 && linesOf(file).length > 0 && !alive(linesOf(file)), "the command's end");
  assert.equal(warnings, ['the command for "knock" was stopped after 0.2 s; "hook-timeout" sets that limit']);
  assert.is(linesOf(file).length, 1);
  await until(() => hooks.fire(heard("knock"), ["knock"]) ?? linesOf(file).length === 2, "another run");
  await hooks.stop();
  await until(() => !alive(linesOf(file)), "the second run's end");
});

test("a killed service leaves nothing behind, not even what a command put in the background", async () => {
  const file = join(scratch(), "pids");
  const services = ["", "; wait"].map((end) =>
    runner(`sleep 999 >/dev/null 2>&1 & sleep 0.2; echo $! >> ${file}${end}`),
  );
  await until(() => linesOf(file).length === 2, "the commands");
  assert.ok(linesOf(file).every((pid) => alive([pid])));
  for (const service of services) await service.stop("SIGKILL");
  await until(() => !alive(linesOf(file)), "the commands to go");
});

test("output is capped, and the command goes on", async () => {
  const service = runner("yes | head -c 5000000; exit 3");
  await until(() => service.lines.length === 2, "the command's end");
  await service.stop();
  assert.equal(service.lines, [
    'the command for "a" printed over 16 kB; the rest is dropped',
    'the command for "a" exited with 3',
  ]);
  assert.is(2 * service.errors.match(/^y$/gm).length, 16 << 10);
});

test("a hook's label matches as any label does", async () => {
  const file = join(scratch(), "heard");
  const hooks = new Hooks([`KNOCK=echo "$PINNA_LABEL" >> ${file}`, `tap=echo twin >> ${file}`], 60, assert.unreachable);
  const taught = ["knock", "tap", "Tap"];
  for (const label of ["Tap", null, "knock"]) hooks.fire(heard(label), taught);
  await until(() => linesOf(file).length > 0, "the command");
  await hooks.stop();
  assert.equal([linesOf(file), hooks.untaught(taught), hooks.untaught(["tap"])], [["knock"], [], ["KNOCK"]]);
});

test("a hook is told the direction if there is one, and never a camera's address", async () => {
  const file = join(scratch(), "heard");
  const hooks = new Hooks(
    ["knock", "tap"].map((label) => `${label}=echo "$PINNA_LABEL:$PINNA_DIRECTION:$PINNA_DEVICE" >> ${file}`),
    60,
    assert.unreachable,
  );
  process.env.PINNA_DEVICE = "rtsp://eye:s3cret@127.0.0.1/live";
  for (const event of [{ ...heard("knock"), direction: 0 }, heard("tap")]) hooks.fire(event, ["knock", "tap"]);
  delete process.env.PINNA_DEVICE;
  await until(() => linesOf(file).length === 2, "the commands");
  await hooks.stop();
  assert.equal(linesOf(file).sort(), ["knock:0:", "tap::"]);
});

test.run();
