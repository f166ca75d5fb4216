import type { Random } from "../../engine/random.ts";
import { PinnaError } from "../../errors.ts";
import type { Clip, Dataset } from "./dataset.ts";

export interface Split {
  /** For each label, in the dataset's order. */
  training: Clip[][];
  test: Clip[];
}

/** The most clips of a class that an episode asks about. */
export const QUERIES = 16;

export function requireClasses({ labels }: Dataset, least: number, why: string): void {
  if (labels.length < least)
    throw new PinnaError(
      "invalid-argument",
      `${why} needs at least ${least} classes, and there ${labels.length === 1 ? "is 1" : `are ${labels.length}`}`,
    );
}

/** `shots` clips of each class to train on, and up to `queries` of each that share no recording with any of those. */
export function drawSplit({ labels, clips }: Dataset, shots: number, queries: number, random: Random): Split {
  const byClass = labels.map((label) => random.shuffled(clips.filter((clip) => clip.label === label)));
  // Some recording of each class is kept back from all classes, so that something is always left to test.
  const spared = new Set<string | undefined>();
  for (const members of byClass)
    if (!members.some(({ recording }) => spared.has(recording))) spared.add(members.at(-1)?.recording);
  const training = byClass.map((members) => members.filter(({ recording }) => !spared.has(recording)).slice(0, shots));
  const used = new Set(training.flat().map(({ recording }) => recording));
  const test = byClass.map((members) => members.filter(({ recording }) => !used.has(recording)).slice(0, queries));
  const short = labels.findIndex((_, index) => training[index].length < shots || test[index].length === 0);
  if (short >= 0) {
    const recordings = new Set(byClass[short].map(({ recording }) => recording)).size;
    const from = recordings < byClass[short].length ? ` from ${recordings} recordings` : "";
    throw new PinnaError(
      "invalid-argument",
      `"${labels[short]}" has ${byClass[short].length} clips${from}: too few to teach ${shots} and test on another. Add clips, or lower --shots.`,
    );
  }
  return { training, test: test.flat() };
}
