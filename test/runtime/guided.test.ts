import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat, rowsOf } from "../../src/engine/arrays.ts";
import { takeEvents, teachFromFeed } from "../../src/runtime/guided.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { collect, near, sox } from "../support/helpers.ts";

const test = suite("takes from a microphone");
const HISS = new Float32Array(
  Uint8Array.from(sox("-n", "-r", "16000", "-t", "f32", "-", "synth", "70", "whitenoise", "vol", "0.002")).buffer,
);
const quiet = (seconds) => new Float32Array(16000 * seconds);

/** These sounds and marks over a hiss. `read` counts the samples given so far. */
async function* feedOf(parts, read = { samples: 0 }) {
  for (const part of parts) {
    if (typeof part === "string") yield part;
    else {
      for (const block of rowsOf(part, 640)) {
        read.samples += block.length;
        yield block.map((sample, index) => sample + HISS[read.samples + index]);
      }
    }
  }
}

/** The events for these parts, each with the second at which it came. */
async function eventsFor(...parts) {
  const [events, read] = [[], { samples: 0 }];
  for await (const { type } of takeEvents(feedOf(parts, read))) events.push({ type, at: read.samples / 16000 });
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

test("prompted teaching sets one clipped take aside, but teaches a sound that always clips, with warnings", async () => {
  const outcome = async (clips) => {
    const parts = clips.flatMap((clipped, take) => [
      ...(clipped ? ["clipped"] : []),
      everydaySound("whistle", take),
      quiet(3.5),
    ]);
    const recording = { label: "alarm", takes: 3, seconds: 0 };
    const notices = await collect(
      teachFromFeed(feedOf([quiet(2), ...parts]), recording, async (examples) => ({ count: examples.length })),
    );
    const told = notices.flatMap(({ message = "" }) => /Got take \d|\d was clipped, \w+ \w+ \w+/.exec(message) ?? []);
    return [...told, notices.at(-1).count];
  };
  const again = (take) => `${take} was clipped, so make it`;
  const kept = (take) => `${take} was clipped, and is kept`;
  assert.equal(await outcome([true, true, true]), [again(1), kept(1), kept(2), kept(3), 3]);
  assert.equal(await outcome([true, false, false, true, true]), [
    again(1),
    "Got take 1",
    "Got take 2",
    again(3),
    kept(3),
    3,
  ]);
});

test("the click where playback was cut out is no take", async () => {
  const click = Float32Array.from({ length: 640 }, (_, index) => 0.3 * Math.exp(-index / 100) * Math.sin(index ** 1.5));
  assert.match((await eventsFor(quiet(2), click, quiet(3.5))).types, "take");
  assert.not.match((await eventsFor(quiet(2), "spliced", click, quiet(3.5))).types, "take");
});

test.run();
