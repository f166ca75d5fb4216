// The tarball and the Debian packages, which need no compiler, on Debian's Arm Node under QEMU.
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

const ARM64 = armNode("arm64", "qemu-aarch64-static", "cortex-a53");
const ARMV7 = armNode("armv7", "qemu-arm-static", "cortex-a7");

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
onX64("on arm64, the demo works and a store taught on x64 gives the same labels", () => worksOn(ARM64));
onX64("on armv7, the demo works and a store taught on x64 gives the same labels", () => worksOn(ARMV7));

onX64("the Arm packages pass lintian, and carry the addon and the libraries that the commands need", async () => {
  const [tarball] = readdirSync(cwd).filter((name) => name.endsWith(".tgz"));
  run([join(packageRoot, "scripts/package-debs"), tarball]);
  const { store } = await taught(NAMES);
  for (const [architecture, node] of Object.entries({ arm64: ARM64, armhf: ARMV7 })) {
    const [deb, root] = [tarball.replace(/-(.*)\.tgz/, `_$1_${architecture}.deb`), scratch()];
    run(["lintian", "--fail-on", "error", deb]);
    run(["dpkg-deb", "--extract", deb, root]);
    const main = join(root, "usr/lib/pinna/dist/cli/main.cjs");
    run([...node, main, "export", "--store", store.folder, join(root, "sounds.tar")]);
    assert.match(run(["tar", "-t", "-f", join(root, "sounds.tar")]), /\.wav/);
    for (const library of ["mic", "mqtt", "tinypool"])
      run([process.execPath, "-e", `module.constructor.createRequire(process.argv[1])("${library}")`, main]);
  }
});

test.run();
