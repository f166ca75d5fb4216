import { suite } from "uvu";
import * as assert from "uvu/assert";
import { SignalMonitor } from "../../src/audio/microphone.ts";

const test = suite("the microphone's monitor");

/** A minute of 125 ms blocks. `late(index)` is how many seconds after its time a block arrives. */
function statesOf(late, level = () => 0.1) {
  const monitor = new SignalMonitor();
  return Array.from({ length: 480 }, (_, index) => [
    ...monitor.inspect(new Float32Array(2000).fill(level(index)), index / 8 + late(index)),
  ]).flat();
}

test("lost audio is counted once, and a backlog or a drifting clock is not", () => {
  const [gap, ...more] = statesOf((index) => (index < 200 ? 0 : 1.5));
  assert.equal([gap.state, gap.lostSeconds, more], ["gap", 1.5, []]);
  assert.equal(
    statesOf((index) => (index >= 200 && index < 216 ? (216 - index) / 8 : 0)),
    [],
  );
  assert.equal(
    statesOf((index) => index / 8000),
    [],
  );
});

test("an overrun that arecord reports is a gap at once, and the clocks do not count it again", () => {
  const monitor = new SignalMonitor();
  const gaps = Array.from({ length: 480 }, (_, index) => {
    if (index === 200) monitor.overrun(1.5);
    return [...monitor.inspect(new Float32Array(2000).fill(0.1), index / 8 + (index < 200 ? 0 : 1.5))].map(
      ({ lostSeconds }) => [index, lostSeconds],
    );
  });
  assert.equal(gaps.flat(), [[200, 1.5]]);
});

test("dead input is reported, and so is its return", () => {
  assert.equal(
    statesOf(
      () => 0,
      (index) => (index < 100 ? 0 : 1e-6),
    ).map(({ state }) => state),
    ["silent", "listening"],
  );
});

test.run();
