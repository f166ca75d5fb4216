import { execFileSync, spawn, spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import * as assert from "uvu/assert";
import { native, packageRoot } from "../../src/engine/load.ts";
import { Pinna } from "../../src/index.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { everydaySound } from "../../src/synth/everyday.ts";

fc.configureGlobal({ seed: 1, numRuns: 60 });

export const BIN = join(packageRoot, "dist/cli/main.cjs");
/** Public recordings, which are no part of the project. */
export const DATA = process.env.PINNA_DATA ?? join(packageRoot, "../shared/data");

const root = mkdtempSync(join(tmpdir(), "pinna-test-"));
const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(root, { recursive: true, force: true });
});

// A test that fails may leave a server running, which would keep the process alive after uvu has set its exit code.
setInterval(() => process.exitCode !== undefined && process.exit(), 200).unref();

export const scratch = () => mkdtempSync(join(root, "case-"));

/** A new folder that holds these files. */
export function folderOf(files) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files).filter(([, each]) => each !== undefined)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function copyOf(folder) {
  const copy = scratch();
  cpSync(folder, copy, { recursive: true });
  return copy;
}

/** `test` if the condition holds; otherwise a skip that says why. */
export function when(test, condition, reason) {
  if (condition) return test;
  return (name, body) => {
    console.log(`SKIPPED (${reason}): ${name}`);
    test.skip(name, body);
  };
}

export const withData = (test) => when(test, existsSync(DATA), "no recordings at $PINNA_DATA");

export const audio = (samples) => ({ samples, rate: 16000 });
export const takes = (name, count = 4, first = 0) =>
  Array.from({ length: count }, (_, take) => audio(everydaySound(name, first + take)));

export function writeWav(path, samples) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, native().encodeWav(samples));
  return path;
}

/** A folder with one sub-folder of takes for each name. */
export function soundFolder(names, count = 4) {
  const folder = scratch();
  for (const name of names)
    takes(name, count).map(({ samples }, take) => writeWav(join(folder, name, `${take}.wav`), samples));
  return folder;
}

/** A Pinna that knows these synthesised sounds, with its warnings and the parts of its runtime beside it. */
export async function taught(names, options = {}) {
  const warnings = [];
  const runtime = await Runtime.open({ store: scratch(), onWarning: (message) => warnings.push(message), ...options });
  const ear = new Pinna(runtime);
  if (names.length > 0) await ear.teachFolder(soundFolder(names));
  return Object.assign(ear, { warnings, store: runtime.store, modelManager: runtime.modelManager });
}

/** Such as "keys 4,knock 2": each label with its number of examples. */
export const listed = (sounds) => sounds.map(({ label, clips }) => `${label} ${clips.length}`).join();

/** The sounds without the order and dates of their takes, for a store that does not hold those. */
export const undated = (ear) => ear.sounds().map(({ id, label, clips }) => ({ id, label, clips: clips.toSorted() }));

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

export const sox = (...args) => execFileSync("sox", ["-V1", "-R", ...args], { maxBuffer: 1 << 28 });

/** Runs the built command line. `lines` is its JSON output. */
export function pinna(args, options = {}) {
  const result = spawnSync(process.execPath, [BIN, ...args], { encoding: "utf8", timeout: 300_000, ...options });
  const lines = args.includes("--json")
    ? result.stdout
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line))
    : [];
  return { ...result, lines };
}

/** Starts a program that is killed when the tests end, and gathers its output. */
export function start(program, args, options = {}) {
  const child = spawn(program, args, options);
  children.add(child);
  const running = { child, lines: [], errors: "", exited: new Promise((resolve) => child.on("close", resolve)) };
  createInterface(child.stdout).on("line", (line) =>
    running.lines.push(line.startsWith("{") ? JSON.parse(line) : line),
  );
  child.stderr.on("data", (text) => {
    running.errors += text;
  });
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return running.exited;
  };
  return Object.assign(running, { stop });
}

export const startPinna = (args, env = {}) =>
  start(process.execPath, [BIN, ...args], { env: { ...process.env, ...env } });

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(probe, what, seconds = 30) {
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await sleep(25)) {
    const value = await probe();
    if (value) return value;
  }
  assert.unreachable(`timed out waiting for ${what}`);
}

export async function rejects(promise, code, pattern = /./) {
  const error = await promise.then(
    () => assert.unreachable(`expected the error ${code}`),
    (failure) => failure,
  );
  assert.is(error.code, code, `${error.code}: ${error.message}`);
  assert.match(error.message, pattern);
}

/** Every file under a folder, with its content. */
export function snapshot(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.sort().map((name) => [name, readFileSync(join(folder, name), "base64")]));
}

export const near = (actual, expected, within) =>
  assert.ok(Math.abs(actual - expected) <= within, `${actual} is not within ${within} of ${expected}`);
