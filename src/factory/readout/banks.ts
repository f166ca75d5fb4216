// Samples what the trained encoder gives for the world's sounds, so that a match can be weighed against chance.
import type { StreamNetworks } from "../../engine/addon.ts";
import { rowsOf } from "../../engine/arrays.ts";
import { native } from "../../engine/load.ts";
import { Random } from "../../engine/random.ts";
import { packBank } from "../../learning/bank.ts";
import { OUTPUTS } from "../../learning/hops.ts";
import { activityOf, backgroundOf, foregroundOf, type StreamParts } from "../../learning/stream-encoder.ts";
import { answersFor } from "../distillation/answers.ts";
import { Layouts } from "../distillation/layout.ts";
import * as student from "../distillation/student.ts";
import type { Material } from "../distillation/targets.ts";

const [FOREGROUND_ENTRIES, BACKGROUND_ENTRIES] = [1536, 512];
/** Of the foreground's entries, those that are stirrings in talk, music or noise. */
const FALSE_SHARE = 0.2;
/** Hops that an entry is pooled over. */
const POOLED = 6;

export function withBanks(networks: StreamNetworks, material: Material, seed: number): StreamParts {
  const [layouts, encoder] = [new Layouts(material), native().newStreamEncoder(networks)];
  const [sounds, stirrings, backgrounds]: Float32Array[][] = [[], [], []];
  for (let index = 0; sounds.length + stirrings.length < FOREGROUND_ENTRIES; index++) {
    const random = new Random(seed, index, 30);
    const layout = layouts.draw(random);
    const scene = native().mixScene(layout);
    const outputs = native().encodeClip(encoder, scene.power);
    const [rows, truth] = [rowsOf(outputs, OUTPUTS), rowsOf(answersFor(layout, scene)[0], student.OUTPUTS)];
    const upTo = (hop: number, hops: number): Float32Array =>
      outputs.subarray(Math.max(0, hop + 1 - hops) * OUTPUTS, (hop + 1) * OUTPUTS);
    const isOn = (hop: number): boolean => truth[hop]?.[student.LOGIT.activity] === 1;
    const heard = [...rows.keys()].filter((hop) => activityOf(rows[hop]) > 0.4);
    const [real, stirred] = [
      heard.filter((hop) => isOn(hop) && isOn(hop - 3)),
      heard.filter((hop) => !isOn(hop) && !isOn(hop - POOLED)),
    ];
    if (stirred.length > 0 && stirrings.length < FALSE_SHARE * FOREGROUND_ENTRIES)
      stirrings.push(foregroundOf(upTo(random.pick(stirred), POOLED)).direction);
    else sounds.push(foregroundOf(upTo(real.length > 0 ? random.pick(real) : rows.length - 1, POOLED)).direction);
    if (backgrounds.length < BACKGROUND_ENTRIES) backgrounds.push(backgroundOf(upTo(rows.length - 1, 2 * POOLED)));
  }
  native().dispose(encoder);
  return { ...networks, foregroundBank: packBank([...sounds, ...stirrings]), backgroundBank: packBank(backgrounds) };
}
