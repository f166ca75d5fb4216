import { suite } from "uvu";
import * as assert from "uvu/assert";
import { rowsOf } from "../../src/engine/arrays.ts";
import { HOP, HOP_FRAMES } from "../../src/engine/constants.ts";
import { native } from "../../src/engine/load.ts";
import { memoryUse } from "../../src/engine/system.ts";
import { Listener } from "../../src/runtime/listener.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { renderNoise } from "../../src/synth/sources.ts";
import { taught } from "../support/helpers.ts";

const test = suite("the hot path");

test("between sounds, a chunk from the microphone crosses into the addon once and takes no memory", async () => {
  const runtime = await Runtime.open({ store: (await taught(["knock", "whistle"])).store.folder });
  await runtime.modelManager.refresh({});
  const listener = new Listener(runtime, false);
  const chunks = rowsOf(renderNoise(2, 20), HOP_FRAMES * HOP);
  for (const chunk of chunks.splice(0, 100)) [...listener.push(chunk)];

  const [addon, original, calls] = [native(), { ...native() }, []];
  const [nativeBefore, arraysBefore] = [memoryUse().used, process.memoryUsage().arrayBuffers];
  for (const name of Object.keys(addon)) addon[name] = (...args) => calls.push(name) && original[name](...args);
  try {
    for (const chunk of chunks) [...listener.push(chunk)];
  } finally {
    Object.assign(addon, original);
  }
  assert.equal(calls, Array(chunks.length).fill("listenerPush"));
  assert.is(memoryUse().used, nativeBefore);
  assert.ok(process.memoryUsage().arrayBuffers <= arraysBefore);
  listener.dispose();
});

test.run();
