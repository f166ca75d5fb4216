// Builds the banks: samples of the trained encoder's embeddings of many sounds, against which a match's cosine is
// normalised.
import type { StreamNetworks } from "../../engine/addon.ts";
import { rowsOf } from "../../engine/arrays.ts";
import { StreamNetwork } from "../../engine/encoders.ts";
import { mixScene } from "../../engine/features.ts";
import { Random } from "../../engine/random.ts";
import { BANDS } from "../../engine/spectrum.ts";
import { packBank } from "../../learning/bank.ts";
import type { Programmes } from "../../learning/copies.ts";
import { OUTPUTS } from "../../learning/hops.ts";
import { activityOf, backgroundOf, foregroundOf, type StreamParts } from "../../learning/stream-encoder.ts";
import type { Shard } from "../corpus/shard.ts";
import { answersFor } from "../distillation/answers.ts";
import { Layouts } from "../distillation/layout.ts";
import * as student from "../distillation/student.ts";
import type { Material } from "../distillation/targets.ts";

const [FOREGROUND_ENTRIES, BACKGROUND_ENTRIES, COHORT_ENTRIES] = [1536, 512, 1024];
/** The share of the foreground's entries that come from false activity in talk, music or noise. */
const FALSE_SHARE = 0.2;
/** Hops that an entry is pooled over. */
const POOLED = 6;
const PROGRAMMES = { talk: 5, music: 4, frames: 256 };

/** The excerpt encoder's embeddings of takes from all over the corpus. */
export function cohortOf({ takes }: Shard, seed: number): Uint8Array {
  const random = new Random(seed, 33);
  return packBank(Array.from({ length: COHORT_ENTRIES }, () => random.pick(takes).taught[0]));
}

/** A few stretches of talk and of music, which teaching mixes its examples with. */
export function programmesIn({ backgrounds }: Material, seed: number): Programmes {
  const shuffled = new Random(seed, 32).shuffled(backgrounds);
  const some = (kind: keyof Programmes): Uint8Array[] =>
    shuffled
      .filter((bed) => bed.kind === kind)
      .slice(0, PROGRAMMES[kind])
      .map(({ views }) => views[0].slice(0, PROGRAMMES.frames * BANDS));
  return { talk: some("talk"), music: some("music") };
}

export function withBanks(networks: StreamNetworks, material: Material, seed: number): StreamParts {
  const [layouts, encoder] = [new Layouts(material), new StreamNetwork(networks)];
  const [sounds, falseAlarms, backgrounds]: Float32Array[][] = [[], [], []];
  for (let index = 0; sounds.length + falseAlarms.length < FOREGROUND_ENTRIES; index++) {
    const random = new Random(seed, index, 30);
    const layout = layouts.draw(random);
    const scene = mixScene(layout);
    const outputs = encoder.encode(scene.power);
    const [rows, truth] = [rowsOf(outputs, OUTPUTS), rowsOf(answersFor(layout, scene)[0], student.OUTPUTS)];
    const upTo = (hop: number, hops: number): Float32Array =>
      outputs.subarray(Math.max(0, hop + 1 - hops) * OUTPUTS, (hop + 1) * OUTPUTS);
    const isOn = (hop: number): boolean => truth[hop]?.[student.LOGIT.activity] === 1;
    const active = [...rows.keys()].filter((hop) => activityOf(rows[hop]) > 0.4);
    const [real, spurious] = [
      active.filter((hop) => isOn(hop) && isOn(hop - 3)),
      active.filter((hop) => !isOn(hop) && !isOn(hop - POOLED)),
    ];
    if (spurious.length > 0 && falseAlarms.length < FALSE_SHARE * FOREGROUND_ENTRIES)
      falseAlarms.push(foregroundOf(upTo(random.pick(spurious), POOLED)).direction);
    else sounds.push(foregroundOf(upTo(real.length > 0 ? random.pick(real) : rows.length - 1, POOLED)).direction);
    if (backgrounds.length < BACKGROUND_ENTRIES) backgrounds.push(backgroundOf(upTo(rows.length - 1, 2 * POOLED)));
  }
  encoder.dispose();
  return { ...networks, foregroundBank: packBank([...sounds, ...falseAlarms]), backgroundBank: packBank(backgrounds) };
}
