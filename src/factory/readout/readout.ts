// Fits the streaming encoder's last step: a projection of inner layers that tells sources apart through any scene.
import type { StreamNetworks } from "../../engine/addon.ts";
import { difference, dot, meanRow, rowsOf, transposed } from "../../engine/arrays.ts";
import { multiply } from "../../engine/matrix.ts";
import { BACKGROUND, FOREGROUND } from "../../learning/hops.ts";
import { MetricLearner } from "../../learning/metric.ts";
import { discriminantAxes, standardisation } from "../axes.ts";
import { LOGIT } from "../distillation/student.ts";
import { FEATURES, type Filter, HEADS_AT, networksWith, passing } from "./filters.ts";
import type { Pairs } from "./pairs.ts";

/** `head` is the weight of the values that imitate the teachers, beside the inner layers'. */
const AXES = { shrinkage: 0.15, levelling: 0.1, head: 0.6 };

/**
 * Fisher's discriminant of speech, scaled to log odds at even chances. Without speech to learn from, it always gives
 * -10.
 */
function speechFilter(rows: Float32Array[], spoken: boolean[]): Filter {
  const classes = [true, false].map((wanted) => rows.filter((_, index) => spoken[index] === wanted));
  if (classes.some(({ length }) => length < 2)) return { weights: new Float32Array(FEATURES), bias: -10 };
  const metric = new MetricLearner(FEATURES);
  for (const members of classes) metric.add(members);
  const [whitening, means] = [metric.whitening(0.05), classes.map(meanRow)];
  const apart = multiply(difference(means[0], means[1]), whitening, FEATURES);
  const axis = multiply(whitening, apart, 1);
  const [speech, other] = means.map((mean) => dot(mean, axis));
  const variance =
    rows.reduce((sum, row, i) => sum + (dot(row, axis) - (spoken[i] ? speech : other)) ** 2, 0) / rows.length;
  const scale = (speech - other) / variance;
  return { weights: axis.map((weight) => scale * weight), bias: (-scale * (speech + other)) / 2 };
}

/** The filters that `fit` makes of the standardised rows, as they apply to the rows themselves. */
function onStandardised(rows: Float32Array[], fit: (standard: Float32Array[]) => Filter[]): Filter[] {
  const { centre, scales } = standardisation(rows);
  for (let i = HEADS_AT; i < scales.length; i++) scales[i] *= AXES.head;
  return fit(rows.map((row) => row.map((value, i) => (value - centre[i]) * scales[i]))).map((filter) => {
    const weights = filter.weights.map((weight, i) => weight * scales[i]);
    return { weights, bias: filter.bias - dot(weights, centre) };
  });
}

function discriminants(pairs: Float32Array[], outputs: number): Filter[] {
  const axes = transposed(discriminantAxes(pairs, { ...AXES, outputs }), outputs);
  return rowsOf(axes, pairs[0].length).map((weights) => ({ weights, bias: 0 }));
}

/** The streaming encoder with its fitted readout. learning/hops.ts gives the layout of the outputs. */
export function withReadout(weights: Uint8Array, { events, spoken, beds }: Pairs): StreamNetworks {
  return networksWith(weights, [
    ...onStandardised(events, (rows) => discriminants(rows, FOREGROUND)),
    ...onStandardised(beds, (rows) => discriminants(rows, BACKGROUND)),
    ...[LOGIT.activity, LOGIT.onset, LOGIT.talk, LOGIT.music].map((logit) => passing(HEADS_AT + logit)),
    ...onStandardised(events, (rows) => [speechFilter(rows, spoken)]),
  ]);
}
