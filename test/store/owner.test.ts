import { chownSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { scratch, taught, when } from "../support/helpers.ts";

const test = suite("a store's owner");

when(
  test,
  process.geteuid() === 0,
  "not run as root",
)("all that root makes in another user's store is that user's", async () => {
  const store = scratch();
  chownSync(store, 12345, 23456);
  const ear = await taught(["knock", "keys"], { store });
  await ear.forget("keys");
  await ear.close();
  const names = readdirSync(store, { recursive: true });
  assert.ok(names.length > 10);
  assert.equal(
    names.filter((name) => statSync(join(store, name)).uid !== 12345 || statSync(join(store, name)).gid !== 23456),
    [],
  );
});

test.run();
