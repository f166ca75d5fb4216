// Builds test/native for each architecture and runs it on every instruction set.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../src/engine/load.ts";
import { when } from "./support/helpers.ts";

const test = suite("native");
const onX64 = when(test, process.arch === "x64", "needs an x86-64 host");
const hasFlag = (flag) => readFileSync("/proc/cpuinfo", "utf8").includes(` ${flag} `);
const built = new Set();

function build(name, ...options) {
  const folder = join(packageRoot, "build-tests", name);
  if (!built.has(name)) {
    execFileSync("cmake", ["-S", packageRoot, "-B", folder, ...options]);
    execFileSync("cmake", ["--build", folder, "-j", String(availableParallelism())]);
  }
  built.add(name);
  return join(folder, "native-tests");
}

function passes(simd, [program, ...args], PINNA_SIMD = "") {
  const { status, stdout, stderr } = spawnSync(program, args, {
    encoding: "utf8",
    env: { ...process.env, PINNA_SIMD },
  });
  assert.is(status, 0, stdout + stderr);
  assert.match(stdout, `simd=${simd}`);
  assert.match(stdout, /test cases: +[1-9]\d+ /);
}

const cross = (name) => build(name, `-DCMAKE_TOOLCHAIN_FILE=${packageRoot}boards/toolchains/${name}.cmake`);
const sanitised = () =>
  build(
    "sanitised",
    "-DCMAKE_BUILD_TYPE=None",
    "-DCMAKE_CXX_FLAGS=-O1 -fsanitize=address,undefined -fno-sanitize-recover=all",
  );

if (process.arch !== "x64") test("NEON on this board", () => passes("neon", [build("host")]));
when(test, hasFlag("avx512f"), "this CPU lacks AVX-512")("AVX-512", () => passes("avx512", [build("host")], "avx512"));
onX64("AVX2, chosen by a CPU that has no more", () =>
  passes("avx2", ["qemu-x86_64-static", "-cpu", "Haswell", build("host")]),
);
onX64("the baseline, chosen by a CPU without AVX", () =>
  passes("sse2", ["qemu-x86_64-static", "-cpu", "Nehalem", build("host")]),
);
onX64("NEON on arm64", () =>
  passes("neon", ["qemu-aarch64-static", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu", cross("arm64")]),
);
onX64("NEON on armv7", () =>
  passes("neon", ["qemu-arm-static", "-cpu", "cortex-a7", "-L", "/usr/arm-linux-gnueabihf", cross("armv7")]),
);
onX64("under AddressSanitizer and UBSan", () => passes("", [sanitised()]));

test.run();
