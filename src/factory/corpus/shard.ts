// One part of what the streaming encoder learns from: sounds and backgrounds, and both teachers' embeddings of each one
// alone.

import { readWhole } from "../../audio/whole.ts";
import { concat, peakOf } from "../../engine/arrays.ts";
import type { NativeObject } from "../../engine/native-object.ts";
import { Random } from "../../engine/random.ts";
import { BANDS, FRAME, RATE, spectrogram } from "../../engine/spectrum.ts";
import { ExcerptEncoder, type ExcerptParts } from "../../learning/excerpt-encoder.ts";
import { toBytes } from "../../learning/levels.ts";
import { renderNoise, renderTake } from "../../synth/sources.ts";
import { atSpeed, clipped, inSequence, Recording } from "./cuts.ts";
import type { Teacher } from "./efficientat.ts";
import type { Recordings } from "./recordings.ts";
import { madeUpResponse, Room } from "./rooms.ts";

export type Kind = "sound" | "talk" | "music" | "machine";

export interface Item {
  kind: Kind;
  /** Mel power as bytes, [frames × 64]: as it was recorded, then in a room. A background has only one view. */
  views: Uint8Array[];
  /** The excerpt encoder's embedding, and the outside teacher's features. */
  taught: [Float32Array, Float32Array];
}

export interface Shard {
  /** 2i and 2i + 1 are takes of one source. */
  takes: Item[];
  backgrounds: Item[];
}

export interface ShardPlan {
  seed: number;
  /** It draws on every `of`th recording from `index` on. */
  index: number;
  of: number;
  sources: number;
  recordings: Recordings;
}

export const BACKGROUND_SECONDS = 8;
const ROOMS = 40;
/** Numbered past the sources that the excerpt encoder knows. */
const FIRST_SOURCE = 1_000_000_000;

/** Without what stays 50 dB under the peak at its ends, and in enough silence for whole frames. */
export function framed(samples: Float32Array): Float32Array {
  const floor = peakOf(samples) / 300;
  let [first, end] = [0, samples.length];
  while (first < end && Math.abs(samples[first]) < floor) first++;
  while (first < end && Math.abs(samples[end - 1]) < floor) end--;
  return concat([new Float32Array(FRAME), samples.subarray(first, end), new Float32Array(FRAME)]);
}

/** Draws a source, and returns a function that gives its takes. */
type Draw = (random: Random) => () => Float32Array;

function procedural(random: Random): () => Float32Array {
  const [source, spread] = [FIRST_SOURCE + random.below(2 ** 30), random.log(0.04, 0.25)];
  let take = 0;
  return () => renderTake(source, take++, spread);
}

/** A recording at another speed is another source. Short sounds are also repeated, or followed by another. */
function recorded(recordings: Recording[], widestSpeed: number): Draw {
  const deck = recordings.flatMap((each) =>
    Array<Recording>(Math.ceil(2 * Math.sqrt(Math.min(16, each.seconds)))).fill(each),
  );
  return (random) => {
    const [recording, other] = [random.pick(deck), random.pick(deck)];
    const speed = random.chance(0.25) ? 1 : random.log(1 / widestSpeed, widestSpeed);
    const [form, seconds, gap] = [random.between(0, 1), random.log(0.5, 2.8), random.log(0.1, 0.5)];
    const [count, looseness] = [random.log(2, 9), random.log(0.02, 0.5)];
    const brief = recording.seconds < 0.7;
    return () => {
      const cut = (from: Recording, most: number): Float32Array => from.cut(most * speed, random);
      const strokes = Array.from({ length: Math.max(2, count * random.factor(0.25)) }, () => cut(recording, 2 * gap));
      const samples =
        form < (brief ? 0.45 : 0.12)
          ? inSequence(strokes, gap, looseness, random)
          : form > 0.9
            ? inSequence([cut(other, 0.6), cut(recording, seconds)], gap, looseness, random)
            : cut(recording, seconds * random.factor(0.2));
      return atSpeed(samples, speed * (brief ? random.factor(0.04) : 1));
    };
  };
}

async function readShare(paths: string[], { index, of }: ShardPlan): Promise<Recording[]> {
  const share = paths.filter((_, i) => (paths.length < of ? i === index % paths.length : i % of === index));
  const read = await Promise.all(share.map(readWhole));
  return read.filter((samples) => peakOf(samples) > 1e-4).map((samples) => new Recording(samples));
}

export async function makeShard(plan: ShardPlan, excerpt: ExcerptParts, teacher: Teacher): Promise<Shard> {
  const random = new Random(plan.seed, plan.index, 20);
  const [sounds, speech, words, music] = await Promise.all(
    (["sounds", "speech", "words", "music"] as const).map((kind) => readShare(plan.recordings[kind], plan)),
  );
  const rooms: Room[] = [];
  while (rooms.length < ROOMS) {
    const measured = plan.recordings.rooms.length > 0 && random.chance(0.4);
    rooms.push(new Room(measured ? await readWhole(random.pick(plan.recordings.rooms)) : madeUpResponse(random)));
  }
  const owned: NativeObject[] = [];
  const encoder = new ExcerptEncoder(excerpt, owned);
  const itemOf = async (kind: Kind, alone: Float32Array, views: Float32Array[]): Promise<Item> => ({
    kind,
    views: views.map((samples) => toBytes(spectrogram(samples))),
    taught: [
      encoder.encode({ power: spectrogram(alone), background: new Float32Array(BANDS) }).embedding,
      await teacher(alone),
    ],
  });

  const shares: [Kind, Recording[], number, number][] = [
    ["sound", sounds, 1.6, 48],
    ["talk", speech, 1.25, 5],
    ["talk", words, 1.25, 3],
    ["music", music, 1.5, 2],
  ];
  const deck: [Kind, Draw][] = [
    ...Array(42).fill(["sound", procedural]),
    ...shares.flatMap(([kind, from, speed, percent]) =>
      Array(from.length > 0 ? percent : 0).fill([kind, recorded(from, speed)]),
    ),
  ];
  const takes: Item[] = [];
  while (takes.length < 2 * plan.sources) {
    const [kind, draw] = random.pick(deck);
    const nextTake = draw(random);
    const pair = [nextTake(), nextTake()].map(framed);
    if (pair.some((samples) => !(peakOf(samples) > 1e-6))) continue;
    for (const dry of pair) {
      const fault = random.between(0, 1);
      const distant = fault < 0.06 ? dry : framed(random.pick(rooms).hear(dry));
      takes.push(await itemOf(kind, dry, [dry, fault < 0.12 ? clipped(distant, random.between(6, 24)) : distant]));
    }
  }

  const stretchOf = (from: Recording[], widestSpeed: number): Float32Array => {
    const speed = random.log(1 / widestSpeed, widestSpeed);
    return atSpeed(random.pick(from).stretch((BACKGROUND_SECONDS + 0.5) * speed, random), speed);
  };
  const textures = sounds.filter(({ isTexture }) => isTexture);
  const backgrounds: Item[] = [];
  while (backgrounds.length < plan.sources / 8) {
    const [kind, from, speed] = random.pick<[Kind, Recording[], number]>([
      ["talk", speech, 1.25],
      ["music", music, 1.6],
      ["machine", textures, 1.6],
      ["machine", [], 1],
    ]);
    const dry =
      from.length > 0
        ? stretchOf(from, speed)
        : renderNoise(FIRST_SOURCE + random.below(2 ** 30), BACKGROUND_SECONDS + 0.5);
    const heard =
      from.length > 0 && random.chance(kind === "machine" ? 0.3 : 0.75) ? random.pick(rooms).hear(dry) : dry;
    const view = heard.subarray(0.4 * RATE, (0.4 + BACKGROUND_SECONDS) * RATE);
    backgrounds.push(await itemOf(from.length > 0 ? kind : "machine", dry.subarray(RATE, 4 * RATE), [view]));
  }
  for (const each of owned) each.dispose();
  return { takes, backgrounds };
}
