// The tarball from scripts/package, installed with no compiling, on Debian's Arm Node under QEMU.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { scratch, taught, when, writeWav } from "../support/helpers.ts";

const test = suite("prebuilt");
const onX64 = when(test, process.arch === "x64", "needs an x86-64 host");
const NAMES = ["doorbell", "keys", "knock"];
const cwd = scratch();
const installed = join(cwd, "node_modules/pinna");
const run = ([program, ...args]) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

function armNode(toolchain, emulator, cpu) {
  const root = join(packageRoot, "build-prebuilds", toolchain, "root");
  return [emulator, "-cpu", cpu, "-L", root, join(root, "usr/bin/node")];
}

async function worksOn(node) {
  const pinna = (...args) => run([...node, join(installed, "dist/cli/main.cjs"), ...args]);
  assert.match(pinna("demo"), /played doorbell +heard doorbell/);
  const { store } = await taught(NAMES);
  const clips = [...NAMES, "bark"].map((name) => writeWav(join(cwd, `${name}.wav`), everydaySound(name, 9)));
  const answers = pinna("classify", "--json", "--store", store.folder, ...clips);
  assert.equal(
    answers
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).label),
    [...NAMES, null],
  );
}

onX64("the tarball installs with --ignore-scripts, and works on x64", async () => {
  run([join(packageRoot, "scripts/package"), cwd]);
  const [tarball] = readdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), "{}");
  run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", `./${tarball}`]);
  assert.not.ok(existsSync(join(installed, "build")));
  await worksOn([process.execPath]);
});
onX64("on arm64, the demo works and a store taught on x64 gives the same labels", () =>
  worksOn(armNode("arm64", "qemu-aarch64-static", "cortex-a53")),
);
onX64("on armv7, the demo works and a store taught on x64 gives the same labels", () =>
  worksOn(armNode("armv7", "qemu-arm-static", "cortex-a7")),
);

test.run();
