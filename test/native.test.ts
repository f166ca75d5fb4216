// Builds test/native for this machine, and runs it on each of its instruction sets.
import { readFileSync } from "node:fs";
import { suite } from "uvu";
import { when } from "./support/helpers.ts";
import { build, passes } from "./support/native.ts";

const test = suite("native");
const onX64 = when(test, process.arch === "x64", "needs an x86-64 host");
const hasFlag = (flag) => readFileSync("/proc/cpuinfo", "utf8").includes(` ${flag} `);

if (process.arch !== "x64") test("NEON on this board", () => passes("neon", [build("host")], "neon"));
when(
  test,
  hasFlag("avx512_vnni"),
  "this CPU lacks AVX-512 VNNI",
)("AVX-512", () => passes("avx512", [build("host")], "avx512"));
onX64("AVX2, chosen by a CPU that has no more", () =>
  passes("avx2", ["qemu-x86_64-static", "-cpu", "Haswell", build("host")]),
);
onX64("the baseline, chosen by a CPU without AVX", () =>
  passes("sse2", ["qemu-x86_64-static", "-cpu", "Nehalem", build("host")]),
);

test.run();
