// Builds test/native for both Arm architectures and with sanitisers, and runs it.
import { suite } from "uvu";
import { packageRoot } from "../../src/engine/load.ts";
import { when } from "../support/helpers.ts";
import { build, passes } from "../support/native.ts";

const test = suite("native builds");
const onX64 = when(test, process.arch === "x64", "needs an x86-64 host");
const cross = (name) => build(name, `-DCMAKE_TOOLCHAIN_FILE=${packageRoot}boards/toolchains/${name}.cmake`);
const sanitised = () =>
  build(
    "sanitised",
    "-DCMAKE_BUILD_TYPE=None",
    "-DCMAKE_CXX_FLAGS=-O1 -fsanitize=address,undefined -fno-sanitize-recover=all",
  );

onX64("NEON on arm64", () =>
  passes("neon", ["qemu-aarch64-static", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu", cross("arm64")]),
);
onX64("the dot product instructions, chosen by a Pi 5's CPU", () =>
  passes("dotprod", ["qemu-aarch64-static", "-cpu", "cortex-a76", "-L", "/usr/aarch64-linux-gnu", cross("arm64")]),
);
onX64("NEON on armv7", () =>
  passes("neon", ["qemu-arm-static", "-cpu", "cortex-a7", "-L", "/usr/arm-linux-gnueabihf", cross("armv7")]),
);
onX64("under AddressSanitizer and UBSan", () => passes("", [sanitised()]));

test.run();
