// Fits the streaming encoder's last step: a projection of inner layers that tells sources apart through any scene.
import type { NetworkSpec, StreamNetworks } from "../engine/addon.ts";
import { addScaled, concat, difference, dot, logistic, meanRow, rowsOf, transposed } from "../engine/arrays.ts";
import { native } from "../engine/load.ts";
import { Random } from "../engine/random.ts";
import { BANDS } from "../engine/spectrum.ts";
import { packDense } from "../learning/bank.ts";
import { FOREGROUND, HOP_FRAMES, LOGIT, OUTPUTS } from "../learning/hops.ts";
import { MetricLearner } from "../learning/metric.ts";
import { discriminantAxes, standardisation } from "./axes.ts";
import { toPower } from "./corpus/levels.ts";
import { type Layout, Layouts, type Part } from "./distillation/layout.ts";
import * as student from "./distillation/student.ts";
import type { Material } from "./distillation/targets.ts";

/** `head` is the weight of the values that imitate the teachers, beside the inner layers'. */
export const AXES = { outputs: FOREGROUND, shrinkage: 0.15, levelling: 0.1, head: 0.6 };
/** The most hops that the encoder works on at once. */
const HOPS = 16;
const { layers: tapped, width: WIDTH } = student.TAPPED;
/** Where the trained outputs lie among the tapped values, and the values that the foreground is made of. */
const HEADS_AT = WIDTH - student.OUTPUTS;
const FEATURES = HEADS_AT + student.HEADS.foreground;
const SILENCE = new Float32Array(HOP_FRAMES * BANDS);

/** Rows 2i and 2i + 1 are a take within a scene and its sibling alone. `spoken` says which rows are speech. */
export interface Pairs {
  rows: Float32Array[];
  spoken: boolean[];
}

/** An output of the readout: its weight on each of the first tapped values, and its bias. */
interface Filter {
  weights: Float32Array;
  bias: number;
}

function networksWith(weights: Uint8Array, filters: Filter[]): StreamNetworks {
  const layer = { kind: "convolution", maps: filters.length, size: { frames: 1, bands: 1 } } as const;
  const readout: NetworkSpec = { frames: HOPS, bands: 1, maps: WIDTH, layers: [layer] };
  const rows = filters.flatMap(({ weights }) => [weights, new Float32Array(WIDTH - weights.length)]);
  const biases = Float32Array.from(filters, ({ bias }) => bias);
  const readoutWeights = packDense(transposed(concat(rows), WIDTH), filters.length, biases);
  return { network: student.streamNetwork(HOPS), weights, tapped, readout, readoutWeights };
}

function passing(input: number): Filter {
  return { weights: new Float32Array(input + 1).fill(1, input), bias: 0 };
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

/** The events that lie within the scene, and that no other one overlaps. */
function loneEventsIn({ tracks, hops }: Layout): Part[] {
  const events = tracks.filter(({ role }) => role !== "bed");
  const overlap = (a: Part, b: Part): boolean => a !== b && b.at < endOf(a) && endOf(b) > a.at + 20;
  return events.filter((a) => a.at >= 0 && a.at < (hops - 10) * HOP_FRAMES && !events.some((b) => overlap(a, b)));
}

export function describePairs(weights: Uint8Array, material: Material, count: number, seed: number): Pairs {
  const everything = Array.from({ length: WIDTH }, (_, input) => passing(input));
  const encoder = native().newStreamEncoder(networksWith(weights, everything));
  const encode = (power: Float32Array): Float32Array[] => rowsOf(native().encodeClip(encoder, power), WIDTH);
  const siblings = new Map(material.takes.map((take, index) => [take, material.takes[index ^ 1]]));
  const layouts = new Layouts(material);
  const pairs: Pairs = { rows: [], spoken: [] };
  for (let index = 0; pairs.rows.length < 2 * count && index < 4 * count; index++) {
    const layout = layouts.draw(new Random(seed, index, 31));
    const hops = encode(native().mixScene(layout).power);
    for (const part of loneEventsIn(layout)) {
      const [{ kind }, sibling] = [part.item, siblings.get(part.item) ?? part.item];
      const inScene = pooled(hops.slice(part.at / HOP_FRAMES, endOf(part) / HOP_FRAMES + 1));
      const alone = inScene && pooled(encode(concat([SILENCE, toPower(sibling.views[0]), SILENCE])));
      if (!inScene || !alone) continue;
      pairs.rows.push(inScene, alone);
      pairs.spoken.push(kind === "talk", kind === "talk");
    }
  }
  native().dispose(encoder);
  return pairs;
}

/** Fisher's discriminant of speech, scaled to log odds at even chances. Without speech to learn from, it says no. */
function speechFilter(rows: Float32Array[], spoken: boolean[]): Filter {
  const classes = [true, false].map((wanted) => rows.filter((_, index) => spoken[index] === wanted));
  if (classes.some(({ length }) => length < 2)) return { weights: new Float32Array(FEATURES), bias: -10 };
  const metric = new MetricLearner(FEATURES);
  for (const members of classes) metric.add(members);
  const [whitening, means] = [metric.whitening(0.05), classes.map(meanRow)];
  const apart = native().multiply(difference(means[0], means[1]), whitening, FEATURES);
  const axis = native().multiply(whitening, apart, 1);
  const [speech, other] = means.map((mean) => dot(mean, axis));
  const variance =
    rows.reduce((sum, row, i) => sum + (dot(row, axis) - (spoken[i] ? speech : other)) ** 2, 0) / rows.length;
  const scale = (speech - other) / variance;
  return { weights: axis.map((weight) => scale * weight), bias: (-scale * (speech + other)) / 2 };
}

export function withReadout(weights: Uint8Array, { rows, spoken }: Pairs): StreamNetworks {
  const { centre, scales } = standardisation(rows);
  for (let i = HEADS_AT; i < FEATURES; i++) scales[i] *= AXES.head;
  const standard = rows.map((row) => row.map((value, i) => (value - centre[i]) * scales[i]));
  const onRaw = (filter: Filter): Filter => {
    const weights = filter.weights.map((weight, i) => weight * scales[i]);
    return { weights, bias: filter.bias - dot(weights, centre) };
  };
  const axes = rowsOf(transposed(discriminantAxes(standard, AXES), FOREGROUND), FEATURES);
  const filters = Array.from({ length: OUTPUTS }, (_, output) =>
    output < FOREGROUND ? onRaw({ weights: axes[output], bias: 0 }) : passing(FEATURES + output - FOREGROUND),
  );
  for (const [name, output] of Object.entries(student.LOGIT))
    filters[LOGIT[name as keyof typeof LOGIT]] = passing(HEADS_AT + output);
  filters[LOGIT.speech] = onRaw(speechFilter(standard, spoken));
  return networksWith(weights, filters);
}
