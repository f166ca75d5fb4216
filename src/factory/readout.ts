// Fits the streaming encoder's last step: a projection of inner layers that tells sources apart through any scene.
import type { NetworkSpec, StreamNetworks } from "../engine/addon.ts";
import { addScaled, concat, logistic, rowsOf } from "../engine/arrays.ts";
import { native } from "../engine/load.ts";
import { Random } from "../engine/random.ts";
import { BANDS } from "../engine/spectrum.ts";
import { packDense } from "../learning/bank.ts";
import { BACKGROUND, FOREGROUND, HOP_FRAMES, OUTPUTS } from "../learning/hops.ts";
import { discriminantAxes, standardisation } from "./axes.ts";
import { toPower } from "./corpus/levels.ts";
import { type Layout, Layouts, type Part } from "./distillation/layout.ts";
import * as student from "./distillation/student.ts";
import type { Material } from "./distillation/targets.ts";

export const AXES = { outputs: FOREGROUND, shrinkage: 0.15, levelling: 0.1, head: 0.6 };
/** The most hops that the encoder works on at once. */
const HOPS = 16;
const { layers: tapped, width: WIDTH } = student.TAPPED;
/** The tapped values that the foreground is made of. The background and the logits follow, and pass through. */
const FEATURES = WIDTH - BACKGROUND - student.HEADS.logits;
const SILENCE = new Float32Array(HOP_FRAMES * BANDS);

function networksWith(
  weights: Uint8Array,
  readout: Float32Array,
  outputs: number,
  biases?: Float32Array,
): StreamNetworks {
  const layer = { kind: "convolution", maps: outputs, size: { frames: 1, bands: 1 } } as const;
  const spec: NetworkSpec = { frames: HOPS, bands: 1, maps: WIDTH, layers: [layer] };
  return {
    network: student.streamNetwork(HOPS),
    weights,
    tapped,
    readout: spec,
    readoutWeights: packDense(readout, outputs, biases),
  };
}

/** The hops' features, weighed by their activity, if there is enough of that. */
function pooled(rows: Float32Array[]): Float32Array | undefined {
  const weights = rows.map((row) => logistic(row[WIDTH - student.OUTPUTS + student.LOGIT.activity]) ** 2);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const sum = new Float32Array(FEATURES);
  return total > 1 ? rows.reduce((mean, row, hop) => addScaled(mean, row, weights[hop] / total), sum) : undefined;
}

function endOf({ at, power }: Part): number {
  return at + power.length / BANDS;
}

/** The events that lie within the scene, and that no other one overlaps. */
function lonesIn({ tracks, hops }: Layout): Part[] {
  const events = tracks.filter(({ role }) => role !== "bed");
  const overlap = (a: Part, b: Part): boolean => a !== b && b.at < endOf(a) && endOf(b) > a.at + 20;
  return events.filter((a) => a.at >= 0 && a.at < (hops - 10) * HOP_FRAMES && !events.some((b) => overlap(a, b)));
}

/** Each pair is a take within a scene, and its sibling alone. */
export function describePairs(weights: Uint8Array, material: Material, pairs: number, seed: number): Float32Array[] {
  const identity = Float32Array.from({ length: WIDTH * WIDTH }, (_, i) => Number(i % (WIDTH + 1) === 0));
  const encoder = native().newStreamEncoder(networksWith(weights, identity, WIDTH));
  const encode = (power: Float32Array): Float32Array[] => rowsOf(native().encodeClip(encoder, power), WIDTH);
  const siblings = new Map(material.takes.map((take, index) => [take, material.takes[index ^ 1]]));
  const [layouts, rows] = [new Layouts(material), [] as Float32Array[]];
  for (let index = 0; rows.length < 2 * pairs && index < 4 * pairs; index++) {
    const layout = layouts.draw(new Random(seed, index, 31));
    const hops = encode(native().mixScene(layout).power);
    for (const part of lonesIn(layout)) {
      const inScene = pooled(hops.slice(part.at / HOP_FRAMES, endOf(part) / HOP_FRAMES + 1));
      const alone =
        inScene && pooled(encode(concat([SILENCE, toPower((siblings.get(part.item) ?? part.item).views[0]), SILENCE])));
      if (inScene && alone) rows.push(inScene, alone);
    }
  }
  native().dispose(encoder);
  return rows;
}

export function withReadout(weights: Uint8Array, pairs: Float32Array[]): StreamNetworks {
  const { centre, scales } = standardisation(pairs);
  for (let i = FEATURES - student.HEADS.foreground; i < FEATURES; i++) scales[i] *= AXES.head;
  const axes = discriminantAxes(
    pairs.map((row) => row.map((value, i) => (value - centre[i]) * scales[i])),
    AXES,
  );
  const readout = Float32Array.from({ length: WIDTH * OUTPUTS }, (_, i) => {
    const [input, output] = [Math.floor(i / OUTPUTS), i % OUTPUTS];
    if (input >= FEATURES || output >= FOREGROUND) return Number(input - FEATURES === output - FOREGROUND);
    return scales[input] * axes[input * FOREGROUND + output];
  });
  const biases = native().multiply(concat([centre, new Float32Array(WIDTH - FEATURES)]), readout, OUTPUTS);
  return networksWith(
    weights,
    readout,
    OUTPUTS,
    biases.map((value) => -value),
  );
}
