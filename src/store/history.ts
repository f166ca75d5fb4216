// What a change did, as users see it, and the record from which it can be undone.
import { LIMITS } from "../limits.ts";
import {
  type Adjustment,
  adjustedSounds,
  adjustmentOf,
  liveClips,
  liveSounds,
  type Manifest,
  ownersOf,
  type Records,
  type SoundRecord,
  sameAdjustment,
} from "./manifest.ts";

const MOST_STEPS = 20;
/** The most records in all steps together. The newest step is kept whatever its size. */
const MOST_RECORDS = LIMITS.examples;

/** Examples are counted by label, which is null for the ignored ones. One that moved is both removed and added. */
export interface Difference {
  added: { label: string | null; examples: number }[];
  removed: { label: string | null; examples: number }[];
  renamed: { from: string; to: string }[];
  /** The sounds whose sensitivity or pause changed, as they are now. */
  adjusted: ({ label: string } & Adjustment)[];
}

function labelsOf(records: Records): Map<string, string> {
  return new Map(liveSounds(records).map(({ id, label }) => [id, label]));
}

/** The clips of `a` that `b` lacks or gives to another sound. */
function onlyIn(a: Records, b: Records): Difference["added"] {
  const [labels, others, counts] = [labelsOf(a), ownersOf(b), new Map<string | null, number>()];
  for (const [id, sound] of ownersOf(a)) {
    const label = labels.get(sound) ?? null;
    if (others.get(id) !== sound) counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  return [...counts]
    .map(([label, examples]) => ({ label, examples }))
    .sort((x, y) => ((x.label ?? "") < (y.label ?? "") ? -1 : 1));
}

/** The records, as they are in `after`, of the sounds that both hold but adjust differently. */
function adjustedAnew(before: Records, after: Records): SoundRecord[] {
  const was = new Map(adjustedSounds(before).map(({ id, adjusted }) => [id, adjusted]));
  return adjustedSounds(after).filter(({ id, adjusted }) => was.has(id) && !sameAdjustment(was.get(id), adjusted));
}

export function differenceOf(before: Records, after: Records): Difference {
  const now = labelsOf(after);
  const renames = [...labelsOf(before)].map(([id, from]) => ({ from, to: now.get(id) ?? from }));
  const distinct = new Map(renames.filter(({ from, to }) => from !== to).map((each) => [JSON.stringify(each), each]));
  const adjustments = new Map(adjustedAnew(before, after).map(({ label, adjusted }) => [label, adjusted]));
  return {
    added: onlyIn(after, before),
    removed: onlyIn(before, after),
    renamed: [...distinct.values()],
    adjusted: [...adjustments].map(([label, adjusted]) => ({ label, ...adjustmentOf(adjusted) })),
  };
}

/** `after`, with a step in its history from which `before` can be restored. A change of nothing adds no step. */
export function withStep(before: Manifest, after: Manifest): Manifest {
  const [was, is, labels] = [ownersOf(before), ownersOf(after), labelsOf(after)];
  const dates = new Map(liveClips(before).map(({ id, taught }) => [id, taught]));
  const clips = [...new Set([...was.keys(), ...is.keys()])]
    .filter((id) => was.get(id) !== is.get(id))
    .map((id) => ({ id, sound: was.get(id) ?? null, taught: dates.get(id) }));
  const touched = new Set([...clips.map(({ sound }) => sound), ...adjustedAnew(before, after).map(({ id }) => id)]);
  const sounds = adjustedSounds(before).filter(({ id, label }) => touched.has(id) || labels.get(id) !== label);
  if (clips.length + sounds.length === 0) return after;
  let records = 0;
  const history = [{ sounds, clips }, ...before.history.toReversed()].filter((step, age) => {
    records += step.sounds.length + step.clips.length;
    return age === 0 || (age < MOST_STEPS && records <= MOST_RECORDS);
  });
  return { ...after, history: history.reverse() };
}
