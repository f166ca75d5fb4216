// Sounds that the encoders have never heard, each with takes that differ as a person's or a thing's do.

import { readWhole } from "../../audio/whole.ts";
import { peakOf } from "../../engine/arrays.ts";
import { Random } from "../../engine/random.ts";
import { RATE, spectrogram } from "../../engine/spectrum.ts";
import { toBytes } from "../../learning/levels.ts";
import { familyOf, renderNoise, renderTake } from "../../synth/sources.ts";
import { atSpeed, inSequence, Recording } from "../corpus/cuts.ts";
import { type Recordings, sourceOf } from "../corpus/recordings.ts";
import { madeUpResponse, Room } from "../corpus/rooms.ts";
import { BACKGROUND_SECONDS, framed, type Kind } from "../corpus/shard.ts";
import type { Labelled } from "../distillation/targets.ts";

/** Takes of each source to teach from, and to ask about. */
export const [TAUGHT, ASKED] = [6, 6];
/** Numbered past all that either encoder was trained on. */
const FIRST_SOURCE = 2_100_000_000;

export interface Source {
  /** Sources of one kind may be too alike for one to be a stranger to the other. */
  kind: string;
  taught: Float32Array[];
  asked: Labelled[];
}

export interface HeldOut {
  /** Sounds that come and go, and machines that run on. */
  sounds: Source[];
  machines: Source[];
  /** Talk and music. */
  programmes: Labelled[];
}

function unlabelled(kind: Kind, views: Float32Array[]): Labelled {
  const none = new Float32Array(0);
  return { kind, views: views.map((samples) => toBytes(spectrogram(samples))), foreground: none, background: none };
}

async function readAll(paths: string[]): Promise<Recording[]> {
  const recordings: Recording[] = [];
  for (const path of paths) recordings.push(new Recording(await readWhole(path)));
  return recordings.filter(({ samples }) => peakOf(samples) > 1e-4);
}

/** `count` is the number of procedural sources, and the most recorded ones. */
export async function heldOutSources(recordings: Recordings, count: number, seed: number): Promise<HeldOut> {
  const random = new Random(seed, 40);
  const measured = await Promise.all(recordings.rooms.map(readWhole));
  const rooms = [...measured, ...Array.from({ length: 16 }, () => madeUpResponse(random))].map(
    (response) => new Room(response),
  );
  const times = <Item>(length: number, make: (index: number) => Item): Item[] =>
    Array.from({ length }, (_, i) => make(i));
  const sourceOfTakes = (kind: string, take: (index: number) => Float32Array): Source => ({
    kind,
    taught: times(TAUGHT, (index) => framed(take(index))),
    asked: times(ASKED, (index) => {
      const dry = framed(take(TAUGHT + index));
      return unlabelled("sound", [dry, framed(random.pick(rooms).hear(dry))]);
    }),
  });
  const bedOf = (kind: Kind, dry: Float32Array): Labelled =>
    unlabelled(kind, [
      random
        .pick(rooms)
        .hear(dry)
        .subarray(0.4 * RATE, (0.4 + BACKGROUND_SECONDS) * RATE),
    ]);
  const machineOf = (stretch: (seconds: number) => Float32Array): Source => ({
    kind: "machine",
    taught: times(TAUGHT, () => framed(stretch(3))),
    asked: times(2, () => bedOf("machine", stretch(BACKGROUND_SECONDS + 0.5))),
  });

  const groups = new Map<string, string[]>();
  for (const path of recordings.sounds) groups.set(sourceOf(path), [...(groups.get(sourceOf(path)) ?? []), path]);
  const [sounds, machines]: Source[][] = [[], []];
  for (const paths of random.shuffled([...groups.values()])) {
    const files = await readAll(paths);
    if (files.length === 0) continue;
    if (files[0].isTexture) machines.push(machineOf((seconds) => files[0].stretch(seconds, random)));
    // A lone short file has only one take.
    if (sounds.length >= count || (files.length < 3 && files.every(({ seconds }) => seconds < 5))) continue;
    const [seconds, gap, wobble] = [random.log(0.8, 2.6), random.log(0.12, 0.4), random.log(0.01, 0.12)];
    const repeated = files[0].seconds < 0.6 && random.chance(0.5);
    const cut = (): Float32Array => random.pick(files).cut(seconds * random.factor(0.25), random);
    const take = (): Float32Array => (repeated ? inSequence(times(2 + random.below(4), cut), gap, 0.2, random) : cut());
    sounds.push(
      sourceOfTakes(sourceOf(paths[0]).split(/[-_]/).slice(0, 2).join(), () => atSpeed(take(), random.factor(wobble))),
    );
  }
  for (let index = 0; index < count; index++) {
    const spread = random.log(0.04, 0.35);
    sounds.push(
      sourceOfTakes(familyOf(FIRST_SOURCE + index), (take) => renderTake(FIRST_SOURCE + index, take, spread)),
    );
    if (index % 4 > 0) continue;
    const motor = new Recording(renderNoise(FIRST_SOURCE + index, 20));
    machines.push(machineOf((seconds) => motor.stretch(seconds, random)));
  }

  const [speech, music] = [await readAll(recordings.speech), await readAll(recordings.music)];
  // People teach coughs, laughs and calls, which talk comes closest to. Syllables of one voice stand in for them.
  for (const [index, voice] of speech.slice(0, count / 4).entries()) {
    const [speed, gap, syllables] = [random.log(0.75, 1.4), random.log(0.15, 0.4), random.log(1, 6)];
    const own = times(4, () => voice.cut(1.2 * gap, random));
    const take = (): Float32Array =>
      inSequence(
        times(Math.ceil(syllables * random.factor(0.3)), () => random.pick(own)),
        gap,
        0.2,
        random,
      );
    sounds.push(sourceOfTakes(`voice ${index}`, () => atSpeed(take(), speed * random.factor(0.08))));
  }
  const programmesOf = (kind: Kind, from: Recording[]): Labelled[] =>
    times(from.length > 0 ? count / 3 : 0, () => {
      const speed = random.log(0.8, 1.25);
      return bedOf(kind, atSpeed(random.pick(from).stretch((BACKGROUND_SECONDS + 0.5) * speed, random), speed));
    });
  return { sounds, machines, programmes: [...programmesOf("talk", speech), ...programmesOf("music", music)] };
}
