import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { arrayOf } from "../../src/audio/array.ts";
import { decode } from "../../src/audio/input.ts";
import { MICROPHONES } from "../../src/board/microphones.ts";
import { concat } from "../../src/engine/arrays.ts";
import { Locator } from "../../src/runtime/locator.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { degreesApart, heardBy, hiss, interleaved, profileOf, SQUARE } from "../support/array.ts";
import { collect, pinna, rejects, scratch, sox, taught } from "../support/helpers.ts";
import { claps, taughtPatterns } from "../support/patterns.ts";

const test = suite("direction");
const knock = everydaySound("knock", 9);
const knockFrom = (degrees, positions = SQUARE) => heardBy(positions, 2.5, [{ samples: knock, at: 1, degrees }]);
const points = (degrees, expected, within = 5) =>
  assert.ok(degreesApart(degrees, expected) <= within, `${degrees}° is not ${expected}°`);

async function filled(profile, input) {
  const array = arrayOf(MICROPHONES.load(profile));
  await collect(decode(input, { array }));
  return array;
}

/** Of an unknown sound that begins after a second. */
const directionOf = async (profile, input) => new Locator(null).follow(await filled(profile, input), 1, true).first(2);

function wavOf({ samples, channels }, ...effects) {
  const [raw, wav] = ["array.f32", "array.wav"].map((name) => join(scratch(), name));
  writeFileSync(raw, samples);
  sox("-r", "16000", "-c", String(channels), raw, wav, ...effects);
  return wav;
}

test("a square places a sound all around, at any rate, and however it is turned on the robot", async () => {
  for (const degrees of [0, 77, 180, 225, 359])
    points(await directionOf(profileOf(SQUARE), interleaved(knockFrom(degrees))), degrees);
  points(await directionOf(profileOf(SQUARE), wavOf(interleaved(knockFrom(300)), "rate", "44100")), 300);
  points(await directionOf(profileOf(SQUARE, { yaw: 90 }), interleaved(knockFrom(300))), 30);
});

test("a line answers for the side of +y, or of +x if it runs along y", async () => {
  const [alongX, alongY] = [
    [
      [-0.03, 0, 0],
      [0.03, 0, 0],
    ],
    [
      [0, 0.03, 0],
      [0, -0.03, 0],
    ],
  ];
  for (const [positions, degrees, expected] of [
    [alongX, 60, 60],
    [alongX, 240, 120],
    [alongY, 320, 320],
    [alongY, 150, 30],
  ])
    points(await directionOf(profileOf(positions), interleaved(knockFrom(degrees, positions))), expected);
  points(await directionOf(profileOf(alongX, { yaw: -90 }), interleaved(knockFrom(60, alongX))), 330);
});

test("every shipped array places a sound, whatever is on its other channels", async () => {
  const arrays = MICROPHONES.ids().filter((id) => MICROPHONES.load(id).positions);
  assert.is(arrays.length, 4);
  for (const id of arrays) {
    const { positions } = MICROPHONES.load(id);
    const channels = knockFrom(
      35,
      positions.map((position) => position ?? [0, 0, 0]),
    );
    const input = channels.map((channel, index) => (positions[index] ? channel : hiss(channel.length, 0.3, 9)));
    points(await directionOf(id, interleaved(input)), 35);
  }
});

test("three good microphones of four are enough, and where it cannot be told there is no direction", async () => {
  const [a, b, c] = knockFrom(200);
  const [noise, dead] = [hiss(a.length, 3e-3, 7), new Float32Array(a.length)];
  for (const broken of [noise, dead, hiss(a.length, 0.1, 7)])
    points(await directionOf(profileOf(SQUARE), interleaved([a, b, c, broken])), 200, 8);
  const bursts = SQUARE.map((_, seed) => concat([hiss(16000, 1e-3, seed), hiss(24000, 0.1, seed + 4)]));
  for (const channels of [
    [a, a, a, a],
    [a, dead, dead, dead],
    knockFrom(240).with(2, dead).with(3, dead),
    bursts,
    [dead, dead, dead, dead],
  ])
    assert.is(await directionOf(profileOf(SQUARE), interleaved(channels)), undefined);
  assert.is(await directionOf(profileOf([[0, 0, 0], null]), interleaved([a, b])), undefined);
});

test("a taught sound is placed at the door while a voice on the other side is louder", async () => {
  const ear = await taught(["knock", "bark"]);
  const voice = [0.2, 0.95, 1.5].map((at, take) => ({
    samples: everydaySound("bark", 9 + take),
    at,
    degrees: 250,
    gain: 0.3,
  }));
  const array = await filled(
    profileOf(SQUARE),
    interleaved(heardBy(SQUARE, 2.5, [{ samples: knock, at: 1, degrees: 70 }, ...voice])),
  );
  const of = (label) =>
    new Locator(ear.store)
      .follow(
        array,
        1,
        true,
        ear.sounds().find((sound) => sound.label === label),
      )
      .first(2);
  points(of("knock"), 70, 10);
  await ear.close();
});

test("of two sounds that begin together, each is placed by its own spectrum", async () => {
  const ear = await taught(["knock", "keys"]);
  const places = { knock: 70, keys: 250 };
  const sources = Object.entries(places).map(([name, degrees]) => ({
    samples: everydaySound(name, 9),
    at: 1,
    degrees,
  }));
  const array = await filled(profileOf(SQUARE), interleaved(heardBy(SQUARE, 2.5, sources)));
  for (const sound of ear.sounds())
    points(new Locator(ear.store).follow(array, 1, true, sound).first(2), places[sound.label], 10);
  await ear.close();
});

test("the newest part of a steady sound follows it as it moves", async () => {
  const sources = [40, 110].map((degrees, index) => ({
    samples: hiss(16000, 0.3, 20 + index),
    at: 1 + index,
    degrees,
  }));
  const { latest } = new Locator(null).follow(
    await filled(profileOf(SQUARE), interleaved(heardBy(SQUARE, 3, sources))),
    1,
    true,
  );
  points(latest(1.9), 40, 10);
  points(latest(2.9), 110, 10);
});

test("listen gives unknown sounds of a file a direction, only with a profile that fits", async () => {
  const [wav, device] = [wavOf(interleaved(knockFrom(130))), profileOf(SQUARE)];
  const listen = (...args) => pinna(["listen", "--store", scratch(), "--input", wav, ...args]);
  points(listen("--json", "--device", device).lines[0].direction, 130);
  assert.not.ok("direction" in listen("--json").lines[0]);
  assert.match(
    listen("--device", "respeaker-usb").stderr,
    /array.wav has 4 channels, but the microphone's profile describes 6/,
  );
  assert.is(listen("--device", "hw:1").status, 2);
});

test("a slow pattern has its direction, though it is decided long after its strokes", async () => {
  const { ear } = await taughtPatterns({ double: () => claps([1.9]) });
  const input = interleaved(heardBy(SQUARE, 9, [{ samples: claps([1.9]), at: 1, degrees: 200, gain: 1 }]));
  const [{ label, direction, reported }] = await collect(ear.listen({ input, device: profileOf(SQUARE) }));
  assert.equal([label, reported > 5], ["double", true]);
  points(direction, 200);
});

test("a profile with wrong positions is refused with the cause", async () => {
  for (const [profile, cause] of [
    [profileOf(SQUARE, { channels: 6 }), /one entry for each/],
    [
      profileOf([
        [0, 29, 0],
        [0, -29, 0],
      ]),
      /give metres/,
    ],
    [profileOf([null, null]), /1 to 16 microphones/],
    [
      profileOf([
        [0, 0],
        [1, 0],
      ]),
      /positions\.0/,
    ],
  ])
    await rejects((async () => MICROPHONES.load(profile))(), "invalid-argument", cause);
});

test.run();
