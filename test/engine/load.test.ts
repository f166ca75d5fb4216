import { suite } from "uvu";
import * as assert from "uvu/assert";
import { remedyFor, unsupportedReason } from "../../src/engine/load.ts";

const test = suite("loading the addon");

test("a machine that cannot work is told why", () => {
  assert.match(unsupportedReason("linux", "armv6l"), /ARMv6.*Zero 2 W/);
  assert.match(unsupportedReason("darwin", "arm64"), "Linux only");
  for (const cpu of ["armv7l", "armv8l", "aarch64", "x86_64"]) assert.is(unsupportedReason("linux", cpu), undefined);
});

test("a missing library needs no compiler, and anything else does", () => {
  assert.match(remedyFor("libspeexdsp.so.1: cannot open shared object file"), /install libsndfile1 libspeexdsp1$/);
  assert.match(remedyFor("version `GLIBC_2.36' not found"), /install g\+\+.*\n.*install\.js/);
});

test.run();
