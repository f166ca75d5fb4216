// The event policy on scores alone. A script is a list of stretches, each of some hops of 80 ms.
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { Tracker } from "../../src/listening/tracker.ts";

const test = suite("tracker");
const QUIET = { hops: 20 };
const [NEVER, SOUNDS] = [-20, [0, 1, 2]];

/** `ahead` and `behind` give the log odds of sounds by their index. `besides` is what is left once another is open. */
function hopsOf({
  hops,
  ahead,
  behind = {},
  besides = ahead,
  onset = Boolean(ahead),
  power,
  activity = ahead ? 0.99 : 0.01,
  programme = 0,
  speech = -9,
  familiarity = 0,
  contested,
}) {
  const best = (odds, open = []) =>
    SOUNDS.filter((sound) => !open.includes(sound))
      .map((sound) => ({ sound, odds: odds?.[sound] ?? NEVER, contested }))
      .sort((a, b) => b.odds - a.odds)[0];
  return Array.from({ length: hops }, (_, hop) => ({
    activity,
    onset: Number(onset && hop < 2),
    programme,
    speech,
    familiarity: () => familiarity,
    settle: () => {},
    spectrum: new Float32Array(64).fill(power ?? (ahead ? 100 / (1 + 30 * (hop % 3)) : 1)),
    scores: {
      foreground: (sound) => ahead?.[sound] ?? NEVER,
      background: (sound) => behind[sound] ?? NEVER,
      leader: (open) => best(open.length > 0 ? besides : ahead, open),
      running: () => best(behind),
    },
  }));
}

/** The second stage agrees with the first unless `examine` is given. */
function run(script, { examine, threshold = 0 } = {}) {
  const hops = script.flatMap(hopsOf);
  const tracker = new Tracker(examine ?? (({ last }) => hops[last].scores.leader([])));
  tracker.threshold = threshold;
  const noted = (reports) => reports.map(({ state, track }) => ({ state, track, ...track, at: tracker.now }));
  return [...hops.flatMap((hop) => noted(tracker.step(hop))), ...noted(tracker.finish())];
}

const nameOf = ({ named, candidate, programme }) => (named ? candidate.sound : programme ? "programme" : "unknown");
const namesIn = (...args) =>
  run(...args)
    .filter(({ state }) => state !== "ended")
    .map(nameOf);

test("a clear sound is reported within half a second, and ends where it ends", () => {
  const [begun, ended, ...more] = run([QUIET, { hops: 30, ahead: [6] }, QUIET]);
  assert.equal([begun.state, begun.first, nameOf(begun), more], ["begun", 20, 0, []]);
  assert.ok(begun.at - begun.first <= 6 && begun.level > 15);
  assert.equal([ended.state, ended.last], ["ended", 49]);
});

test("a doubtful sound waits for more, and one under the threshold is unknown", () => {
  const [sure, doubtful] = [6, 0.2].map((odds) => run([QUIET, { hops: 12, ahead: [odds] }, QUIET])[0]);
  assert.ok(doubtful.named && doubtful.at > sure.at + 4);
  assert.equal(namesIn([QUIET, { hops: 12, ahead: [-0.2] }, QUIET]), ["unknown"]);
  assert.equal(namesIn([QUIET, { hops: 12, ahead: [-0.2] }, QUIET], { threshold: -1 }), [0]);
});

test("a sound that hardly stands out can be named, but is not reported as unknown", () => {
  assert.equal(namesIn([QUIET, { hops: 12, ahead: [3], activity: 0.5 }, QUIET]), [0]);
  assert.equal(namesIn([QUIET, { hops: 12, ahead: [-3], activity: 0.5 }, QUIET]), []);
});

test("a sound begins with its faint edge, but not with a thump or a motor before it", () => {
  const firstAfter = (before) => run([QUIET, before, { hops: 12, ahead: [6], power: 3000 }, QUIET])[0].first;
  assert.is(firstAfter({ hops: 10, power: 2 }), 20);
  assert.is(firstAfter({ hops: 10, power: 15 }), 30);
  assert.is(firstAfter({ hops: 6, ahead: [], activity: 0.6, power: 1 }), 26);
});

test("one sound never gives two names, but two at once give both", () => {
  assert.equal(namesIn([QUIET, { hops: 20, ahead: [6, 4], besides: [6, -2] }, QUIET]), [0]);
  assert.equal(namesIn([QUIET, { hops: 8, ahead: [6] }, { hops: 12, ahead: [3, 5] }, QUIET]), [0, 1]);
});

test("between twins, the second stage decides when all has been heard", () => {
  const examine = ({ first, last }) => ({ sound: last - first > 8 ? 1 : 0, odds: 5, contested: true });
  assert.equal(namesIn([QUIET, { hops: 12, ahead: [6, 5.9], contested: true }, QUIET], { examine }), [1]);
});

test("a sound that the encoder takes for background stays open for an hour, and others are named over it", () => {
  const running = { behind: [3], power: 100 };
  const reports = run([
    QUIET,
    { hops: 20, ahead: [6], power: 100 },
    { hops: 22500, ...running },
    { hops: 8, ...running, ahead: { 1: 6 } },
    { hops: 22500, ...running },
    QUIET,
  ]);
  assert.equal(
    reports.map((report) => [report.state, nameOf(report)]),
    [
      ["begun", 0],
      ["begun", 1],
      ["ended", 1],
      ["ended", 0],
    ],
  );
  assert.is(reports[3].last, 45047);
});

test("a taught sound that is on from the start is found, from the start", () => {
  const [begun] = run([{ hops: 100, behind: [3] }]);
  assert.equal([nameOf(begun), begun.first], [0, 0]);
});

test("talk is one unknown sound through its pauses, and what stands out over it is another", () => {
  const talk = { hops: 100, programme: 0.95 };
  const script = [
    QUIET,
    { hops: 18, ahead: [], programme: 0.95 },
    talk,
    { hops: 25 },
    talk,
    { hops: 8, ahead: [], programme: 0.95 },
    talk,
  ];
  assert.equal(namesIn(script), ["programme", "unknown"]);
  assert.equal(namesIn(script.map((stretch) => ({ ...stretch, familiarity: 0.8 }))), ["programme"]);
});

test("a word is a sound of its own, but sentences with silence between them are one talk", () => {
  const spoken = (hops) => [{ hops, ahead: [], speech: 9 }, { hops: 14 }];
  assert.equal(namesIn([QUIET, ...spoken(8), ...spoken(8)]), ["unknown", "unknown"]);
  assert.equal(namesIn([QUIET, ...spoken(50), ...spoken(8), ...spoken(30)]), ["programme"]);
});

const odds = fc.array(fc.integer({ min: -8, max: 8 }), { maxLength: 3 });
const scripts = fc.array(
  fc.record(
    {
      hops: fc.integer({ min: 1, max: 40 }),
      ahead: odds,
      besides: odds,
      behind: odds,
      onset: fc.boolean(),
      contested: fc.boolean(),
      speech: fc.constantFrom(-9, 9),
      power: fc.constantFrom(0, 1, 100, 1e6),
      programme: fc.constantFrom(0, 0.6, 1),
    },
    { requiredKeys: ["hops"] },
  ),
  { maxLength: 25 },
);

test("whatever the scores, every ongoing sound ends once, no sound is open twice, and times and levels are sane", () => {
  const property = fc.property(scripts, fc.constantFrom(-Infinity, -2, 0, 3, Infinity), (script, threshold) => {
    const open = new Set();
    for (const { state, track, first, last, at, level, named, candidate } of run(script, { threshold })) {
      assert.ok(first >= 0 && first <= last && last <= at && level >= 0 && level <= 70.1);
      assert.is(open.delete(track), state === "ended");
      if (state === "ended") continue;
      assert.ok(!named || candidate.odds >= threshold);
      assert.ok(!named || ![...open].some((other) => other.named && other.candidate.sound === candidate.sound));
      if (state === "begun") open.add(track);
    }
    assert.is(open.size, 0);
  });
  fc.assert(property, { numRuns: 400 });
});

test("whatever the scores, ten seconds of quiet end everything", () => {
  const property = fc.property(scripts, (script) => {
    const hops = script.reduce((sum, { hops }) => sum + hops, 0);
    assert.ok(run([...script, { hops: 300, power: 0 }]).every(({ at }) => at < hops + 125));
  });
  fc.assert(property, { numRuns: 200 });
});

test.run();
