import { execFileSync, spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";

const built = new Set();

/** Builds test/native in a folder of this name, and gives the program's path. */
export function build(name, ...options) {
  const folder = join(packageRoot, "build-tests", name);
  if (!built.has(name)) {
    execFileSync("cmake", ["-S", packageRoot, "-B", folder, ...options]);
    execFileSync("cmake", ["--build", folder, "-j", String(availableParallelism())]);
  }
  built.add(name);
  return join(folder, "native-tests");
}

/** Runs the program, which must choose the kernels of `simd` and pass. */
export function passes(simd, [program, ...args], PINNA_SIMD = "") {
  const { status, stdout, stderr } = spawnSync(program, args, {
    encoding: "utf8",
    env: { ...process.env, PINNA_SIMD },
  });
  assert.is(status, 0, stdout + stderr);
  assert.match(stdout, `simd=${simd}`);
  assert.match(stdout, /test cases: +[1-9]\d+ /);
}
