import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat, rowsOf } from "../../src/engine/arrays.ts";
import { takeEvents } from "../../src/runtime/guided.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { near, sox } from "../support/helpers.ts";

const test = suite("takes from a microphone");
const HISS = new Float32Array(
  Uint8Array.from(sox("-n", "-r", "16000", "-t", "f32", "-", "synth", "70", "whitenoise", "vol", "0.002")).buffer,
);
const quiet = (seconds) => new Float32Array(16000 * seconds);

/** The events for these sounds and marks over a hiss, each with the second at which it came. */
async function eventsFor(...parts) {
  let at = 0;
  async function* feed() {
    for (const part of parts) {
      if (typeof part === "string") yield part;
      else {
        for (const block of rowsOf(part, 640)) {
          at += block.length;
          yield block.map((sample, index) => sample + HISS[at + index]);
        }
      }
    }
  }
  const events = [];
  for await (const { type } of takeEvents(feed())) events.push({ type, at: at / 16000 });
  return Object.assign(events, { types: events.map(({ type }) => type).join(" ") });
}

test("silence gets a hint within five seconds and ends after a minute", async () => {
  const events = await eventsFor(quiet(65));
  assert.is(events.types, "ready silent timeout");
  assert.ok(events[1].at < 5);
  near(events[2].at, 60.5, 0.1);
});

test("a sound is acknowledged at once, even long after the hint, and its take follows without another hint", async () => {
  const events = await eventsFor(quiet(20), concat([everydaySound("knock", 0), quiet(3.5)]));
  assert.is(events.types, "ready silent onset take");
  near(events[2].at, 20, 0.3);
});

test("a clipped take is not one, and does not spoil the next", async () => {
  const [first, second] = [0, 1].map((take) => everydaySound("whistle", take));
  const events = await eventsFor(
    quiet(2),
    first.subarray(0, 4000),
    "clipped",
    first.subarray(4000),
    quiet(3.5),
    second,
    quiet(3.5),
  );
  assert.is(events.types, "ready onset clipped onset take");
});

test("the click where playback was cut out is no take", async () => {
  const click = Float32Array.from({ length: 640 }, (_, index) => 0.3 * Math.exp(-index / 100) * Math.sin(index ** 1.5));
  assert.match((await eventsFor(quiet(2), click, quiet(3.5))).types, "take");
  assert.not.match((await eventsFor(quiet(2), "spliced", click, quiet(3.5))).types, "take");
});

test.run();
