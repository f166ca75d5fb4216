// Scenarios in which a microphone array on a robot tells where sounds come from, in a simulated rectangular room.
import { addScaled, peakOf, quantile } from "../../engine/arrays.ts";
import { RATE } from "../../engine/spectrum.ts";
import { Room } from "../../factory/corpus/rooms.ts";
import { mixInto, rmsOf } from "../../synth/mixing.ts";
import { share } from "../metrics.ts";
import { ALL, type Split, teaching } from "./clips.ts";
import type { Scenario, Session } from "./scenario.ts";
import { hitsAmong, sceneOf, scoreScene } from "./scene.ts";
import { cuesOf } from "./streams.ts";

/** [x, y, z] in metres. */
type Point = number[];

const SAMPLES_A_METRE = RATE / 343;
const RESPONSE_SAMPLES = 0.3 * RATE;
/** What a wall does to the pressure. Sound then fades by 60 dB in about 0.4 s. */
const REFLECTION = -0.85;
/** Half the width in samples of the windowed sinc that places an arrival between two samples. */
const REACH = 8;
const SOUNDS = 20;

/** The impulse response between two points in a box, by Allen and Berkley's image sources. */
export function boxResponse(size: Point, source: Point, microphone: Point): Float32Array {
  const response = new Float32Array(RESPONSE_SAMPLES + 3 * REACH);
  const [xs, ys, zs] = size.map((side, axis) => {
    const most = Math.ceil(RESPONSE_SAMPLES / SAMPLES_A_METRE / side);
    return Array.from({ length: 2 * most + 1 }, (_, index) => {
      const walls = index - most;
      const image = walls * side + (walls % 2 === 0 ? source[axis] : side - source[axis]);
      return { squared: (image - microphone[axis]) ** 2, gain: REFLECTION ** Math.abs(walls) };
    });
  });
  const arrive = (metres: number, gain: number): void => {
    const time = metres * SAMPLES_A_METRE;
    if (time > RESPONSE_SAMPLES || Math.abs(gain) < 1e-3) return;
    for (let n = Math.ceil(time - REACH); n < time + REACH; n++) {
      const angle = Math.PI * (n - time);
      const sinc = angle === 0 ? 1 : Math.sin(angle) / angle;
      response[n + REACH] += (gain / metres) * sinc * (0.5 + 0.5 * Math.cos(angle / REACH));
    }
  };
  for (const x of xs)
    for (const y of ys)
      for (const z of zs) arrive(Math.sqrt(x.squared + y.squared + z.squared), x.gain * y.gain * z.gain);
  return response;
}

/** A `Room` drops the delay before its first arrival. So an arrival is put at zero, and taken out of the result again. */
function convolved(sound: Float32Array, response: Float32Array): Float32Array {
  const marker = peakOf(response);
  const heard = new Room(response.with(0, response[0] + marker)).hear(sound);
  addScaled(heard.subarray(0, sound.length), sound, -marker);
  return heard;
}

/** Sounds come at 15 dB from 1 to 2 m, at 0 to `span` degrees, while a motor runs 0.3 m from the array. */
function locating(id: string, title: string, positions: Point[], span: number): Scenario<Split> {
  return {
    id,
    title,
    async measure(stage, split) {
      const { random, surroundings, player } = stage;
      const size = [random.between(4.6, 6), random.between(4.6, 6), random.between(2.4, 3)];
      const robot = [size[0] / 2 + random.between(-0.2, 0.2), size[1] / 2 + random.between(-0.2, 0.2), 0.4];
      const scene = sceneOf((await cuesOf(stage, split, 15)).slice(0, SOUNDS), [1.5, 3], random);
      const channels = positions.map(() => new Float32Array(scene.length));
      const play = (sound: Float32Array, start: number, degrees: number, metres: number, height: number): void => {
        const angle = (degrees * Math.PI) / 180;
        const source = [robot[0] + metres * Math.cos(angle), robot[1] + metres * Math.sin(angle), height];
        const heard = positions.map((position) =>
          convolved(
            sound,
            boxResponse(
              size,
              source,
              position.map((offset, axis) => robot[axis] + offset),
            ),
          ),
        );
        const gain = rmsOf(sound) / rmsOf(heard[0].subarray(0, sound.length));
        for (const [index, channel] of channels.entries())
          mixInto(
            channel,
            heard[index].map((sample) => gain * sample),
            Math.round(start * RATE),
          );
      };
      play(await surroundings.noise(scene.length), 0, random.between(0, 360), 0.3, 0.1);
      const sounds = scene.sounds.map((sound) => ({ ...sound, degrees: random.between(0, span) }));
      for (const { samples, start, degrees } of sounds)
        play(samples, start, degrees, random.between(1, 2), random.between(0.3, 0.9));

      const frames = new Float32Array(scene.length * channels.length).map(
        (_, i) => channels[i % channels.length][Math.floor(i / channels.length)],
      );
      const detections = await player.listen(frames, positions);
      // An event without a direction counts as the worst error there is.
      const errors = hitsAmong(sounds, detections).map(({ sound, detection: { direction = sound.degrees + 180 } }) => {
        const turn = Math.abs(direction - sound.degrees) % 360;
        return Math.min(turn, 360 - turn);
      });
      const located = errors.length > 0 && {
        within15: share(errors, (error) => error <= 15),
        errorDegrees: quantile(errors, 0.5),
      };
      return { figures: { f: scoreScene(sounds, detections).f, ...located } };
    },
  };
}

const SQUARE = [0, 1, 2, 3].map((corner) => [corner % 3 === 0 ? 0.023 : -0.023, corner < 2 ? 0.023 : -0.023, 0]);
const PAIR = [-0.029, 0.029].map((x) => [x, 0, 0]);

export const DIRECTION: Session<Split>[] = [
  {
    teach: teaching(ALL),
    scenarios: [
      locating("square", "A square with 46 mm sides", SQUARE, 360),
      locating("pair", "A pair 58 mm apart, from in front", PAIR, 180),
    ],
  },
];
