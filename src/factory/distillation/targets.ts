// Projects the two teachers' embeddings of each item, and joins them into one unit vector for each head.
import { addScaled, concat, difference, normalise } from "../../engine/arrays.ts";
import { multiply } from "../../engine/matrix.ts";
import { discriminantAxes, standardisation } from "../axes.ts";
import type { Item, Kind, Shard } from "../corpus/shard.ts";

/** Pinna's own teacher knows particular sounds better, and the outside one knows categories. */
const TEACHERS = [
  { foreground: 128, background: 64, share: 0.55, standardised: false },
  { foreground: 80, background: 44, share: 0.45, standardised: true },
];
const AXES = { shrinkage: 0.5, levelling: 0.12 };
const MOST_FITTED = 24000;
/** A take's target leans this far toward its sibling's, and so toward what their source has in common. */
const SIBLING = 0.4;

export interface Labelled {
  kind: Kind;
  views: Uint8Array[];
  /** Unit vectors, for each of the encoder's two embeddings. */
  foreground: Float32Array;
  background: Float32Array;
}

export interface Material {
  /** 2i and 2i + 1 are takes of one source. */
  takes: Labelled[];
  backgrounds: Labelled[];
}

/** Gives an item's coordinates on a teacher's axes, the most discriminative first. */
function projectionOf(takes: Item[], teacher: number): (item: Item) => Float32Array {
  const { foreground: outputs, standardised } = TEACHERS[teacher];
  const every = Math.ceil(takes.length / MOST_FITTED);
  const rows = takes.filter((_, i) => (i >> 1) % every === 0).map(({ taught }) => taught[teacher]);
  const { centre, scales } = standardisation(rows);
  if (!standardised) scales.fill(1);
  const prepared = (row: Float32Array): Float32Array => {
    const centred = difference(row, centre);
    for (let i = 0; i < centred.length; i++) centred[i] *= scales[i];
    return normalise(centred);
  };
  const axes = discriminantAxes(rows.map(prepared), { ...AXES, outputs });
  return ({ taught }) => normalise(multiply(prepared(taught[teacher]), axes, outputs));
}

export function labelled({ takes, backgrounds }: Shard): Material {
  const projections = TEACHERS.map((_, teacher) => projectionOf(takes, teacher));
  const label = (item: Item, sibling: Item): Labelled => {
    const points = projections.map((project) => addScaled(project(item), project(sibling), SIBLING));
    const joined = (head: "foreground" | "background"): Float32Array =>
      concat(TEACHERS.map((teacher, i) => normalise(points[i].slice(0, teacher[head]), Math.sqrt(teacher.share))));
    return { kind: item.kind, views: item.views, foreground: joined("foreground"), background: joined("background") };
  };
  return {
    takes: takes.map((take, i) => label(take, takes[i ^ 1])),
    backgrounds: backgrounds.map((item) => label(item, item)),
  };
}
