// The tarball and the Debian packages, which need no compiler, on Debian's Arm Node under QEMU.
import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { bootPartition } from "../support/card.ts";
import { scratch, taught, when, writeWav } from "../support/helpers.ts";

const test = suite("prebuilt");
const onX64 = when(test, process.arch === "x64", "needs an x86-64 host");
const NAMES = ["doorbell", "keys", "knock"];
const cwd = scratch();
const tarball = () => readdirSync(cwd).find((name) => name.endsWith(".tgz"));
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

/** Bundled, as tsx is slow under QEMU, and put two folders into the package, from where they find its addon. */
function bundleOfAddonTests() {
  const outfile = join(installed, "test/engine/all.mjs");
  const files = ["engine/arguments", "engine/features", "engine/training", "audio/decoding"];
  const contents = files.map((name) => `import "./test/${name}.test.ts";`).join("");
  const banner = { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' };
  buildSync({
    stdin: { contents, resolveDir: packageRoot },
    outfile,
    banner,
    bundle: true,
    platform: "node",
    format: "esm",
  });
  cpSync(join(packageRoot, "test/fixtures"), join(installed, "test/fixtures"), { recursive: true });
  return outfile;
}

onX64("the tarball installs with --ignore-scripts, and works on x64", async () => {
  run([join(packageRoot, "scripts/package"), cwd]);
  writeFileSync(join(cwd, "package.json"), "{}");
  run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", `./${tarball()}`]);
  assert.not.ok(existsSync(join(installed, "build")));
  await worksOn([process.execPath]);
});
onX64("on arm64, the demo works and a store taught on x64 gives the same labels", () => worksOn(ARM64));
onX64("on armv7, the demo works and a store taught on x64 gives the same labels", () => worksOn(ARMV7));
onX64("on arm64 and armv7, the addon's tests pass, on NEON", async () => {
  const [bundle, env] = [bundleOfAddonTests(), { ...process.env, FORCE_COLOR: "0" }];
  const passOn = async ([program, ...args]) => {
    const { stdout } = await promisify(execFile)(program, [...args, bundle], { cwd, env }).catch((error) =>
      assert.unreachable(`${program}: ${error.stdout}${error.stderr}`),
    );
    assert.match(stdout, /Total: +([1-9]\d+)\s+Passed: +\1\s/);
    assert.match(run([program, ...args, "-p", `require("node-gyp-build")("${installed}").simd()`]), "neon");
  };
  await Promise.all([ARM64, ARMV7].map(passOn));
});

onX64("the Arm packages pass lintian, and carry the addon and the libraries that the commands need", async () => {
  const { store } = await taught(NAMES);
  for (const [architecture, node] of Object.entries({ arm64: ARM64, armhf: ARMV7 })) {
    const [deb, root] = [tarball().replace(/-(.*)\.tgz/, `_$1_${architecture}.deb`), scratch()];
    run(["lintian", "--fail-on", "error", deb]);
    run(["dpkg-deb", "--extract", deb, root]);
    const main = join(root, "usr/lib/pinna/dist/cli/main.cjs");
    run([...node, main, "export", "--store", store.folder, join(root, "sounds.tar")]);
    assert.match(run(["tar", "-t", "-f", join(root, "sounds.tar")]), /\.wav/);
    for (const library of ["mic", "mqtt", "tinypool", "yaml"])
      run([process.execPath, "-e", `module.constructor.createRequire(process.argv[1])("${library}")`, main]);
  }
});

onX64("without any addon, as on Windows and macOS, the tarball prepares a card", () => {
  rmSync(join(installed, "prebuilds"), { recursive: true });
  const [pinna, card] = [[process.execPath, join(installed, "dist/cli/main.cjs")], bootPartition()];
  assert.match(run([...pinna, "card", card, "--microphone", "inmp441"]), "https://hallway.local:7466/#token=");
  assert.match(run(["dpkg-deb", "--field", join(card, "pinna-install/pinna_armhf.deb"), "Architecture"]), "armhf");
  assert.throws(() => run([...pinna, "demo"]), /addon did not load.*\nTo build it/);
});

test.run();
