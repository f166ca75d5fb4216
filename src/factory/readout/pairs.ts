// The readout's training data: pairs of the tapped layers' mean activations that should give the same embedding.
import { addScaled, concat, logistic, meanRow, rowsOf } from "../../engine/arrays.ts";
import { StreamNetwork } from "../../engine/encoders.ts";
import { mixScene } from "../../engine/features.ts";
import { Random } from "../../engine/random.ts";
import { BANDS } from "../../engine/spectrum.ts";
import { HOP_FRAMES } from "../../learning/hops.ts";
import { toPower } from "../../learning/levels.ts";
import { type Layout, Layouts } from "../distillation/layout.ts";
import type { Part } from "../distillation/parts.ts";
import * as student from "../distillation/student.ts";
import type { Material } from "../distillation/targets.ts";
import { FEATURES, HEADS_AT, networksWith, passing, WIDTH } from "./filters.ts";

const SILENCE = new Float32Array(HOP_FRAMES * BANDS);
/** Hops that a background is averaged over. */
const STRETCH = 20;

/** Rows 2i and 2i + 1 are a sound within a scene, and then alone. */
export interface Pairs {
  /**
   * For the foreground: the row for the sound alone is of another take of its source. `spoken` says which rows are
   * speech.
   */
  events: Float32Array[];
  spoken: boolean[];
  /** For the background: the row for the sound alone is of another stretch of the machine. */
  beds: Float32Array[];
}

/** The hops' features, weighed by their activity, if there is enough of that. */
function pooled(rows: Float32Array[]): Float32Array | undefined {
  const weights = rows.map((row) => logistic(row[HEADS_AT + student.LOGIT.activity]) ** 2);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const sum = new Float32Array(FEATURES);
  return total > 1 ? rows.reduce((mean, row, hop) => addScaled(mean, row, weights[hop] / total), sum) : undefined;
}

function endOf({ at, power }: Part): number {
  return at + power.length / BANDS;
}

/** The events that lie within the scene, and that nothing but clatter overlaps. */
function loneEventsIn({ tracks, hops }: Layout): Part[] {
  const events = tracks.filter(({ role }) => role !== "bed");
  const overlap = (a: Part, b: Part): boolean =>
    a !== b && b.role !== "clatter" && b.at < endOf(a) && endOf(b) > a.at + 20;
  return events.filter(
    (a) => a.role !== "clatter" && a.at >= 0 && a.at < (hops - 10) * HOP_FRAMES && !events.some((b) => overlap(a, b)),
  );
}

/** The machine that runs all through the scene, if nothing else that runs is louder. */
function machineIn({ tracks, hops, hiss }: Layout): Part | undefined {
  const [loudest] = tracks
    .filter(({ role }) => role === "bed" || role === "repeat")
    .sort((a, b) => b.decibels - a.decibels);
  const throughout = loudest?.at <= 0 && endOf(loudest) >= hops * HOP_FRAMES;
  return throughout &&
    !tracks.some(({ role }) => role === "clatter") &&
    loudest.item.kind === "machine" &&
    loudest.decibels > hiss + 10
    ? loudest
    : undefined;
}

/** Mixes scenes until it has the pairs of `count` events, and those of the machines behind them. */
export function describePairs(weights: Uint8Array, material: Material, count: number, seed: number): Pairs {
  const everything = Array.from({ length: WIDTH }, (_, input) => passing(input));
  const encoder = new StreamNetwork(networksWith(weights, everything));
  const encode = (power: Float32Array): Float32Array[] => rowsOf(encoder.encode(power), WIDTH);
  const siblings = new Map(material.takes.map((take, index) => [take, material.takes[index ^ 1]]));
  const layouts = new Layouts(material);
  const pairs: Pairs = { events: [], spoken: [], beds: [] };
  for (let index = 0; pairs.events.length < 2 * count && index < 4 * count; index++) {
    const random = new Random(seed, index, 31);
    const layout = layouts.draw(random);
    const hops = encode(mixScene(layout).power);
    for (const part of loneEventsIn(layout)) {
      const [{ kind }, sibling] = [part.item, siblings.get(part.item) ?? part.item];
      const inScene = pooled(hops.slice(part.at / HOP_FRAMES, endOf(part) / HOP_FRAMES + 1));
      const alone = inScene && pooled(encode(concat([SILENCE, toPower(sibling.views[0]), SILENCE])));
      if (!inScene || !alone) continue;
      pairs.events.push(inScene, alone);
      pairs.spoken.push(kind === "talk", kind === "talk");
    }
    const machine = machineIn(layout);
    if (!machine) continue;
    // The quietest stretch, as a sound on top of it is only there for a moment.
    const stretches = [20, 38, 56, 74].map((first) => meanRow(hops.slice(first, first + STRETCH)));
    const [quietest] = stretches.sort(
      (a, b) => a[HEADS_AT + student.LOGIT.activity] - b[HEADS_AT + student.LOGIT.activity],
    );
    const alone = encode(machine.power.subarray(0, 2 * STRETCH * HOP_FRAMES * BANDS));
    pairs.beds.push(quietest, meanRow(alone.slice(-STRETCH)));
  }
  encoder.dispose();
  return pairs;
}
