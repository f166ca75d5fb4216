// Count, rhythm, pitch and order, through classify and listen alike.
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../src/engine/arrays.ts";
import { Random } from "../../src/engine/random.ts";
import { madeUpResponse, Room } from "../../src/factory/corpus/rooms.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { near } from "../support/helpers.ts";
import { assertNames, beeps, claps, clipOf, inTurn, repeated, taughtPatterns } from "../support/patterns.ts";
import { atRms, babble, eventsIn, mixed, noise, RATE, soundsIn } from "../support/scenes.ts";

const test = suite("patterns");
const even = (count, gap, tempo = 1) => claps(Array(count - 1).fill(gap), tempo);
const [smoke, gas] = [() => beeps(3100, 0.5, 0.5, 3), () => beeps(3100, 0.1, 0.1, 4)];
const named = (sounds) => sounds.filter(({ label }) => label !== null);

test("a double clap is not one, three, four or five, at short gaps and at long ones", async () => {
  for (const gap of [0.25, 0.6, 1.9]) {
    const { ear, understood } = await taughtPatterns({ double: () => even(2, gap) });
    assert.match(understood.double, /^2 strokes, [\d.]+ s apart; other counts will not be named/);
    await assertNames(
      ear,
      [1, 2, 3, 4, 5, 2].map((count) => [count === 2 ? "double" : null, even(count, gap)]),
    );
  }
});

test("a single, a double, a triple and a rhythm are taught side by side, and may be a quarter faster or slower", async () => {
  const gaps = { single: [], double: [0.4], triple: [0.4, 0.4], secret: [0.8, 0.4, 0.4] };
  const { ear } = await taughtPatterns(
    Object.fromEntries(Object.entries(gaps).map(([label, each]) => [label, () => claps(each)])),
  );
  const played = [0.8, 1.25].flatMap((tempo) => Object.keys(gaps).map((label) => [label, claps(gaps[label], tempo)]));
  await assertNames(ear, [...played, [null, even(4, 0.4)]]);
});

test("a pattern is reported within a gap and a half of its last stroke, and other sounds do not wait for it", async () => {
  const whistle = (take) => atRms(everydaySound("whistle", take), 0.01);
  const delays = async (makers) => {
    const { samples, starts } = inTurn([whistle(9), even(3, 1)]);
    const sounds = named(await soundsIn((await taughtPatterns(makers)).ear, samples));
    return sounds.map(({ reported }, index) => reported - starts[index]);
  };
  const [[alone], [beside, pattern]] = [await delays({ whistle }), await delays({ whistle, triple: () => even(3, 1) })];
  near(beside, alone, 0.17);
  near(pattern, 2 + 1.5, 0.35);
});

test("a smoke alarm and a CO alarm are not their low-battery chirp or a single beep", async () => {
  const { ear } = await taughtPatterns({ smoke, gas });
  await assertNames(ear, [
    ["smoke", smoke()],
    [null, beeps(3100, 0.08, 0, 1)],
    ["gas", gas()],
    [null, beeps(3100, 0.5, 0, 1)],
    [null, beeps(3100, 0.06, 0.94, 3)],
  ]);
});

test("three slow beeps are not five, and a pitch is held to about 2%", async () => {
  const at = (hz, count) => beeps(hz, 0.3, 0.3, count);
  const { ear, understood } = await taughtPatterns({ oven: () => at(2050, 3), washer: () => at(2050, 5) });
  assert.match(understood.oven, /^3 beeps at 2,050 Hz, 0\.6 s apart; .*add a take that differs$/);
  await assertNames(ear, [
    ["oven", at(2050, 3)],
    ["washer", at(2050, 5)],
    [null, at(2050, 4)],
    ["oven", at(2070, 3)],
    [null, at(2110, 3)],
    [null, at(1850, 5)],
  ]);
});

test("a take that differs loosens what it differs in, and nothing else", async () => {
  const { ear } = await taughtPatterns({ oven: () => beeps(2050, 0.3, 0.7, 3), door: () => even(2, 0.7) });
  const { taught } = await ear.teach("oven", clipOf(beeps(2050, 0.3, 0.7, 5)));
  assert.match(taught[0].understood, /^any number of beeps at 2,050 Hz; other pitches/);
  assert.is((await ear.teach("door", clipOf(even(4, 0.7)))).taught[0].understood, undefined);
  await assertNames(ear, [
    ["oven", beeps(2050, 0.3, 0.7, 7)],
    [null, beeps(2250, 0.3, 0.7, 3)],
    ["door", even(5, 0.7)],
  ]);
});

test("an alarm that repeats is one ongoing event, also if its takes hold several rounds, and so is a long tone", async () => {
  const { ear, understood } = await taughtPatterns({
    smoke,
    gas: (take) => repeated(gas(), 5, 1 + (take % 3)).slice(0, -5 * RATE),
    kettle: () => beeps(1500, 3, 0, 1),
  });
  assert.match(understood.gas, /^4 beeps/);
  for (const [label, samples, seconds] of [
    ["smoke", repeated(smoke(), 1.5, 10), 38.5],
    ["gas", repeated(gas(), 5, 6), 29.2],
    ["kettle", beeps(1500, 30, 0, 1), 30],
  ]) {
    const sounds = named(await soundsIn(ear, inTurn([samples]).samples));
    assert.equal(
      sounds.map((sound) => [sound.label, sound.ongoing]),
      [[label, true]],
    );
    near(sounds[0].end - sounds[0].start, seconds, 0.5);
    assert.ok(sounds[0].reported < 3 + 4, `${label} took until ${sounds[0].reported}`);
  }
});

test("an alarm that is too doubtful at first is named once it has repeated", async () => {
  const { ear } = await taughtPatterns({ smoke });
  const { samples } = inTurn([repeated(smoke(), 1.5, 6)]);
  const [{ confidence }] = await soundsIn(ear, samples);
  await ear.adjust("smoke", { sensitivity: (1 - confidence) / 10 });
  const [first, second, ...others] = await soundsIn(ear, samples);
  assert.equal([first.label, second?.label, others], [null, "smoke", []]);
  near(second.end, 3 + 22.5, 0.5);
});

test("a beep that swells as its echo arrives is one stroke", async () => {
  const echoing = (count) => {
    const direct = beeps(2400, 0.4, 0.6, count);
    return mixed(concat([direct, new Float32Array(RATE / 10)]), [0.1, direct]);
  };
  const { ear, understood } = await taughtPatterns({ oven: () => echoing(3) });
  assert.match(understood.oven, /^3 beeps at 2,400 Hz, 1\.0 s apart/);
  await assertNames(ear, [
    ["oven", beeps(2400, 0.4, 0.6, 3)],
    [null, echoing(2)],
  ]);
});

test("each ring of a doorbell is an event of its own", async () => {
  const ring = (take) => atRms(everydaySound("doorbell", take), 0.01);
  const { ear } = await taughtPatterns({ doorbell: ring });
  const sounds = await soundsIn(ear, inTurn([7, 8, 9].map(ring), 1).samples);
  assert.equal(
    sounds.map(({ label }) => label),
    Array(3).fill("doorbell"),
  );
});

test("a pattern of 15 s is counted to its end", async () => {
  const { ear } = await taughtPatterns({ long: () => beeps(2600, 0.3, 0.47, 20) });
  await assertNames(
    ear,
    [19, 20, 21].map((count) => [count === 20 ? "long" : null, beeps(2600, 0.3, 0.47, count)]),
  );
});

test("a falling two-tone is not a rising one, and claps are counted, in a room and over talk", async () => {
  const room = new Room(madeUpResponse(new Random(4)));
  const heard = (samples) => atRms(room.hear(samples).slice(0, samples.length + 0.4 * RATE), 0.012);
  const chime = (first, second) => heard(concat([beeps(first, 0.35, 0, 1), beeps(second, 0.5, 0, 1)]));
  const { ear } = await taughtPatterns({ bell: () => chime(784, 622), double: () => heard(even(2, 0.5)) });
  const cases = [
    ["bell", chime(784, 622)],
    [null, chime(622, 784)],
    ["double", heard(even(2, 0.5))],
    [null, heard(even(3, 0.5))],
  ];
  await assertNames(ear, cases, (seconds) => mixed(babble(seconds, 0.001), [0, noise(seconds, 0.0005)]));
});

test("ignoring a single clap leaves the double clap named", async () => {
  const { ear } = await taughtPatterns({ double: () => even(2, 0.7) });
  assert.not.ok((await ear.ignore([clipOf(even(1)), clipOf(even(1))])).overruled);
  assert.is((await ear.classify(clipOf(even(1)))).ignored, true);
  await assertNames(ear, [["double", even(2, 0.7)]]);
});

test("any chunking gives the same events, and every ongoing one ends, wherever the input stops", async () => {
  const { ear } = await taughtPatterns({ smoke, double: () => even(2, 0.5) });
  const { samples } = inTurn([even(2, 0.5), repeated(smoke(), 1.5, 2), even(4, 0.5)], 2);
  const property = fc.asyncProperty(
    fc.integer({ min: 100, max: 40000 }),
    fc.integer({ min: 3 * RATE, max: samples.length }),
    async (chunk, length) => {
      const events = await eventsIn(ear, samples.subarray(0, length), chunk);
      assert.equal(events, await eventsIn(ear, samples.subarray(0, length)));
      const startsOf = (chosen) => chosen.map(({ start, label }) => `${start} ${label}`).sort();
      assert.equal(
        startsOf(events.filter(({ type }) => type === "sound-end")),
        startsOf(events.filter(({ ongoing }) => ongoing)),
      );
    },
  );
  await fc.assert(property, { numRuns: 10, seed: 13 });
});

test.run();
