// Leaves each example out in turn. The learned metric has seen them all and would flatter them, so it is not used here.
import { argMax, concat, dot, logistic, meanRow, transposed } from "../../engine/arrays.ts";
import { native } from "../../engine/load.ts";
import { EMBEDDING_SIZE, type Encoder } from "../../learning/encoder.ts";
import type { Lesson, Review } from "../recogniser.ts";
import { confidenceOf, type Standing } from "./confidence.ts";

/** The embedding of each of a sound's examples as it was recorded, and the mean of it and its copies. */
export interface Outline {
  originals: Float32Array[];
  centres: Float32Array[];
}

/** A lead in squared distance that noise or a new take easily undoes. */
const CLOSE_CALL = 0.02;
/** Two sounds are confusable if this share of their examples go, or nearly go, to the other. */
const CONFUSED_SHARE = 0.3;

const MOST_COMPARED = 12;

function cosine(embedding: Float32Array, mean: Float32Array): number {
  return dot(embedding, mean) / Math.sqrt(dot(mean, mean));
}

export function reviewOf(lesson: Lesson, outlines: Outline[], standings: Standing[], encoder: Encoder): Review {
  const means = outlines.map(({ centres }) => meanRow(centres));
  const columns = transposed(concat(means), EMBEDDING_SIZE);
  const lengths = means.map((mean) => dot(mean, mean));
  const confusion = new Map<string, number>();
  const examples = outlines.flatMap(({ originals, centres }, sound) => {
    const count = originals.length;
    return (count > 1 ? originals : []).map((original, index) => {
      const siblings = means[sound].map((value, i) => (count * value - centres[index][i]) / (count - 1));
      // Minus the squared distance, but for the original's own length.
      const own = 2 * dot(original, siblings) - dot(siblings, siblings);
      const others = native()
        .multiply(original, columns, means.length)
        .map((product, other) => (other === sound ? Number.NEGATIVE_INFINITY : 2 * product - lengths[other]));
      const rival = argMax(others);
      const pair = [sound, rival].sort((a, b) => a - b).join();
      const share = logistic((others[rival] - own) / CLOSE_CALL) / (count + outlines[rival].originals.length);
      confusion.set(pair, (confusion.get(pair) ?? 0) + share);
      const closest = Math.max(
        ...centres.slice(0, MOST_COMPARED).map((centre, other) => (other === index ? -1 : cosine(original, centre))),
      );
      const evidence = {
        cosine: cosine(original, siblings),
        closest,
        crowding: encoder.crowding(original),
        clarity: Number.POSITIVE_INFINITY,
        surprise: 0,
      };
      return {
        id: lesson.sounds[sound][index].id,
        sound,
        closest: others[rival] > own ? rival : sound,
        confidence: confidenceOf(evidence, { ...standings[sound], examples: count - 1 }),
      };
    });
  });
  const confusable = [...confusion]
    .filter(([, share]) => share >= CONFUSED_SHARE)
    .map(([pair]) => pair.split(",").map(Number) as [number, number]);
  return { examples, confusable };
}
