// The first paper's unit of work: one MTRNN is trained, and clips are placed in its Cs space.
import { excerptOf } from "../audio/clip.ts";
import { argMax } from "../engine/arrays.ts";
import { featuresOf } from "../recognisers/features.ts";
import type { MtrnnSettings } from "../recognisers/mtrnn/settings.ts";
import { CsSpace, learnSpace } from "../recognisers/mtrnn/space.ts";
import { exampleOf } from "./data/clips.ts";
import type { Clip } from "./data/dataset.ts";

export interface SpaceTrial {
  settings: MtrnnSettings;
  /** Some clips of every class. Only the `known` classes train the network; the others only give prototypes. */
  prototypes: Clip[][];
  known: number[];
  test: Clip[];
  /** Whether to return what the plots need. */
  plotted: boolean;
}

/** A test clip's closest class among the known prototypes and among all, by each classifier. */
export interface Placed {
  known: Record<MtrnnSettings["classifier"], number>;
  all: Record<MtrnnSettings["classifier"], number>;
  error: number;
  point: Float32Array;
}

export interface SpaceResult {
  placed: Placed[];
  threshold: number;
  trainingError: number;
  /** The first test clip of each class, and what the network makes of it. */
  predictions: { label: string; actual: Float32Array; predicted: Float32Array }[];
}

const GRADIENT_BATCH = 240;
const features = new Map<number, Float32Array>();

async function featuresOfClips(clips: Clip[], settings: MtrnnSettings): Promise<Float32Array[]> {
  for (const clip of clips) {
    if (!features.has(clip.index))
      features.set(clip.index, featuresOf(excerptOf(await exampleOf(clip, 0).read()), settings));
  }
  return clips.map(({ index }) => features.get(index) as Float32Array);
}

/** One cell of the first paper's cross table. */
export async function runSpaceTrial({ settings, prototypes, known, test, plotted }: SpaceTrial): Promise<SpaceResult> {
  const untrained = prototypes.map((_, label) => label).filter((label) => !known.includes(label));
  const owners = [...known, ...untrained].flatMap((label) => prototypes[label].map(() => label));
  const training = await featuresOfClips(
    known.flatMap((label) => prototypes[label]),
    settings,
  );
  const learned = await learnSpace(training, settings, 1, {});
  const space = new CsSpace(learned, settings);
  const recognise = async (clips: Clip[]): Promise<{ sequences: Float32Array[]; points: Float32Array[] }> => {
    const sequences = (await featuresOfClips(clips, settings)).map((each) => space.sequenceOf(each));
    const points: Float32Array[] = [];
    for (let at = 0; at < sequences.length; at += GRADIENT_BATCH)
      points.push(...(await space.locateByGradient(sequences.slice(at, at + GRADIENT_BATCH))));
    return { sequences, points };
  };

  const all = [...learned.points, ...(await recognise(untrained.flatMap((label) => prototypes[label]))).points];
  const { sequences, points } = await recognise(test);
  const placed = sequences.map((sequence, index): Placed => {
    const [nearest, prediction] = (["nearest", "prediction"] as const).map((classifier) =>
      space.distances(sequence, points[index], all, classifier).map((distance) => -distance),
    );
    const among = (count: number): Placed["all"] => ({
      nearest: owners[argMax(nearest.slice(0, count))],
      prediction: owners[argMax(prediction.slice(0, count))],
    });
    return {
      known: among(training.length),
      all: among(all.length),
      error: space.predictionError(sequence, points[index]),
      point: points[index].slice(),
    };
  });
  const classes = known.map((label) => owners.flatMap((owner, index) => (owner === label ? [index] : [])));
  const firsts = plotted ? test.flatMap(({ label }, index) => (test[index - 1]?.label === label ? [] : [index])) : [];
  return {
    placed,
    threshold: space.threshold(
      training.map((each) => space.sequenceOf(each)),
      classes,
    ),
    trainingError: learned.error,
    predictions: firsts.map((index) => ({
      label: test[index].label,
      actual: sequences[index],
      predicted: space.predict(sequences[index], points[index]),
    })),
  };
}
