// Scenarios of sounds that differ in count, rhythm or pitch, and of sounds that last. They make their own takes.
import { addScaled, argMax, concat } from "../../engine/arrays.ts";
import type { Random } from "../../engine/random.ts";
import { RATE } from "../../engine/spectrum.ts";
import { PinnaError } from "../../errors.ts";
import { mixInto, trimmed } from "../../synth/mixing.ts";
import { decibels } from "../../synth/note.ts";
import { recordingAt } from "../data/recordings.ts";
import { share } from "../metrics.ts";
import type { Scenario, Session, Stage } from "./scenario.ts";
import { mixed, sceneOf, scoreScene } from "./scene.ts";
import { type Activity, atSnr } from "./surroundings.ts";

/** Gives a new take each time. */
type Source = () => Float32Array;
/** The sound from one of two places in the episode's room, within 3 dB of the SNR. */
type InRoom = (sound: Float32Array, snr: number, random: Random) => Float32Array;

const TEACHING_SNR = 25;
const inSamples = (seconds: number): number => Math.round(seconds * RATE);
const repeat = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index));

/** Teaches `shots` takes of each source in some room, with a second of noise on either side. */
async function teachInRoom(stage: Stage, sources: Record<string, (take: number) => Float32Array>): Promise<InRoom> {
  const { surroundings, player, shots } = stage;
  const places = await surroundings.rooms(2);
  const inRoom: InRoom = (sound, snr, random) =>
    atSnr(trimmed(random.pick(places).hear(sound)), snr + random.between(-3, 3));
  const examples = [];
  for (const [label, source] of Object.entries(sources)) {
    for (const take of repeat(shots, source)) {
      const sound = inRoom(take, TEACHING_SNR, stage.random);
      examples.push({ label, samples: mixInto(await surroundings.noise(sound.length + 2 * RATE), sound, RATE) });
    }
  }
  await player.teach(examples);
  return inRoom;
}

/** `count` sine tones with edges of 5 ms. `on` and `off` are in seconds. */
function beeper(hz: number, count: number, on: number, off = 0): Source {
  const length = inSamples(on);
  const edge = (i: number): number => Math.min(1, Math.min(i, length - i) / inSamples(0.005));
  const beep = Float32Array.from({ length }, (_, i) => edge(i) * Math.sin((2 * Math.PI * hz * i) / RATE));
  return () =>
    concat(
      repeat(count, () => [beep, new Float32Array(inSamples(off))])
        .flat()
        .slice(0, -1),
    );
}

/** 150 ms of a recording from just before its peak, fading over the second half. */
function strokeIn(recording: Float32Array): Float32Array {
  const [first, length] = [Math.max(0, argMax(recording.map(Math.abs)) - inSamples(0.01)), inSamples(0.15)];
  return recording
    .slice(first, first + length)
    .map((sample, i) => sample * Math.min(1, (i + 1) / 40, 2 - (2 * i) / length));
}

/** Strokes with these gaps in seconds, as a hand makes them: each gap up to 15% off, and each stroke up to 4 dB softer. */
function knocker(stroke: Float32Array, gaps: number[], random: Random): Source {
  return () => {
    let time = 0;
    const starts = [0, ...gaps].map((gap) => (time += inSamples(gap * random.between(0.85, 1.15))));
    const take = new Float32Array(time + stroke.length);
    for (const at of starts) addScaled(take.subarray(at, at + stroke.length), stroke, decibels(random.between(-4, 0)));
    return take;
  };
}

interface Repertoire {
  taught: Record<string, Source>;
  lookAlikes: Source[];
}

/** Plays each taught pattern six times at 15 dB, among four of each look-alike. */
function tellingApart(
  id: string,
  title: string,
  draw: (stage: Stage) => Promise<Repertoire>,
): Session<Repertoire & { inRoom: InRoom }> {
  return {
    async teach(stage) {
      const repertoire = await draw(stage);
      return { ...repertoire, inRoom: await teachInRoom(stage, repertoire.taught) };
    },
    scenarios: [
      {
        id,
        title,
        async measure({ random, surroundings, player }, { taught, lookAlikes, inRoom }) {
          const cues = [
            ...Object.entries(taught).flatMap(([label, source]) => repeat(6, () => ({ label, source }))),
            ...lookAlikes.flatMap((source) => repeat(4, () => ({ label: null, source }))),
          ].map(({ label, source }) => ({ label, samples: inRoom(source(), 15, random) }));
          const scene = sceneOf(random.shuffled(cues), [4, 6], random);
          const detections = await player.listen(mixed(scene, await surroundings.noise(scene.length)));
          const { f, misnamed } = scoreScene(scene.sounds, detections);
          return { figures: { f, misnamed } };
        },
      },
    ],
  };
}

/** The pitch of an alarm's sounder in Hz. */
const alarmPitch = (random: Random): number => random.between(2900, 3400);
/** ISO 8201's signal. */
const smokeAlarm = (hz: number): Source => beeper(hz, 3, 0.5, 0.5);

export const PATTERNS: Session[] = [
  tellingApart("knocks", "Knocks that differ in count or rhythm", async ({ dataset, random }) => {
    const stroke = strokeIn(await recordingAt(random.pick(dataset.clips).path));
    const beat = random.between(0.25, 0.7);
    const rhythm = (beats: number[]): Source =>
      knocker(
        stroke,
        beats.map((each) => each * beat),
        random,
      );
    const even = (count: number): Source => rhythm(repeat(count - 1, () => 1));
    return { taught: { two: even(2), three: even(3), secret: rhythm([2, 1, 1]) }, lookAlikes: [1, 4, 5].map(even) };
  }),
  tellingApart("beeps", "Beepers and their look-alikes", async ({ random }) => {
    const [alarm, appliance] = [alarmPitch(random), random.between(1800, 2400)];
    const [on, off] = [random.between(0.2, 0.5), random.between(0.3, 1)];
    return {
      taught: {
        smoke: smokeAlarm(alarm),
        gas: beeper(alarm, 4, 0.1, 0.1),
        oven: beeper(appliance, 3, on, off),
        washer: beeper(appliance, 5, on, off),
      },
      // A low battery's chirp, a key's beep, and the oven's beeps 5% higher.
      lookAlikes: [beeper(alarm, 1, 0.08), beeper(appliance, 1, on), beeper(1.05 * appliance, 3, on, off)],
    };
  }),
];

const TAKE_SECONDS = 3;
const LASTING_SECONDS = 40;
/** A sound counts as on for this long after a detection's end. */
const BRIDGED_SECONDS = 3;

interface LastingSounds {
  machine: Float32Array;
  alarm: Float32Array;
  inRoom: InRoom;
}

/** The share of its seconds in which a sound that begins at `start` is known to be on. */
function lasting(
  id: string,
  title: string,
  label: "machine" | "alarm",
  start: number,
  snr: number,
  over: Activity[],
): Scenario<LastingSounds> {
  return {
    id,
    title,
    needs: over,
    async measure({ random, surroundings, player }, sounds) {
      const length = inSamples(start + LASTING_SECONDS + 5);
      const background = await (over.length > 0
        ? surroundings.background(length, over)
        : surroundings.noise(length, -20));
      const detections = await player.listen(
        mixInto(background, sounds.inRoom(sounds[label], snr, random), inSamples(start)),
      );
      const isOn = (time: number): boolean =>
        detections.some(
          (each) => each.label === label && each.start <= time && time <= each.lastsUntil + BRIDGED_SECONDS,
        );
      return {
        figures: {
          covered: share(
            repeat(LASTING_SECONDS, (second) => start + second + 0.5),
            isOn,
          ),
        },
      };
    },
  };
}

const MACHINE_AND_ALARM: Session<LastingSounds> = {
  async teach(stage) {
    const { path } = stage.random.pick(stage.dataset.clips);
    const [recording, least] = [await recordingAt(path), stage.shots * TAKE_SECONDS + LASTING_SECONDS];
    if (recording.length < inSamples(least))
      throw new PinnaError(
        "invalid-argument",
        `${path} is too short: the lasting protocol needs ${least} s of a machine`,
      );
    const cycle = concat([smokeAlarm(alarmPitch(stage.random))(), new Float32Array(inSamples(1.5))]);
    const inRoom = await teachInRoom(stage, {
      machine: (take) => recording.subarray(inSamples(take * TAKE_SECONDS), inSamples((take + 1) * TAKE_SECONDS)),
      alarm: () => cycle,
    });
    const alarm = concat(repeat(inSamples(LASTING_SECONDS) / cycle.length, () => cycle));
    return { machine: recording.subarray(inSamples(least - LASTING_SECONDS), inSamples(least)), alarm, inRoom };
  },
  scenarios: [
    lasting("switched-on", "A machine that is switched on, at 10 dB over talk", "machine", 5, 10, ["talk"]),
    lasting("already-on", "A machine that is on already", "machine", 0, 20, []),
    lasting("alarm", "An alarm at 0 dB over talk and music", "alarm", 10, 0, ["talk", "music"]),
  ],
};

export const LASTING: Session[] = [MACHINE_AND_ALARM];
