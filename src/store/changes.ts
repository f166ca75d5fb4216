// Renaming, adjusting and forgetting, which change the manifest alone.
import { PinnaError } from "../errors.ts";
import { labelAmong, requireVisible } from "./label.ts";
import {
  type Adjustment,
  adjustedSounds,
  adjustmentOf,
  liveSounds,
  type Manifest,
  merged,
  nextRevision,
  type SoundRecord,
  sameAdjustment,
  soundNamed,
} from "./manifest.ts";

/** Gives each of these records its label. Those that then share one with others become one sound with them. */
export function relabelled(manifest: Manifest, records: Pick<SoundRecord, "id" | "label" | "twin">[]): Manifest {
  const revision = nextRevision(manifest);
  const [given, labels] = [new Map(records.map((each) => [each.id, each])), new Set(records.map(({ label }) => label))];
  const touched = liveSounds(manifest)
    .map((record) => given.get(record.id) ?? record)
    .filter(({ label }) => labels.has(label));
  const firsts = new Map(touched.toReversed().map(({ id, label }) => [label, id]));
  return merged(manifest, {
    sounds: touched.map(({ id, label, twin }) => ({ id, label, revision, renamed: firsts.get(label), twin })),
  });
}

/** Gives each sound record whose id is in `wanted` that adjustment, unless it has it already. */
export function readjusted(manifest: Manifest, wanted: Map<string, Adjustment | undefined>): Manifest {
  const revision = nextRevision(manifest);
  const sounds = adjustedSounds(manifest)
    .filter(({ id, adjusted }) => wanted.has(id) && !sameAdjustment(adjusted, wanted.get(id)))
    .map((sound) => ({ ...sound, adjusted: { ...adjustmentOf(wanted.get(sound.id)), revision } }));
  return merged(manifest, { sounds });
}

/** Replaces the whole adjustment of the sound with exactly this label. */
export function adjusted(manifest: Manifest, label: string, adjustment: Adjustment): Manifest {
  const records = liveSounds(manifest).filter((sound) => sound.label === label);
  return readjusted(manifest, new Map(records.map(({ id }) => [id, adjustment])));
}

/** A sound that is merged into another takes that one's adjustment. */
export function renamed(manifest: Manifest, from: string, to: string, merge: boolean): Manifest {
  const { label } = soundNamed(manifest, from);
  if (label === to) return manifest;
  requireVisible(to);
  // Only live records are renamed. A sound that was forgotten under this label keeps it, and can be restored under it.
  const sounds = liveSounds(manifest);
  const others = sounds.map((each) => each.label).filter((each) => each !== label);
  const taken = labelAmong(others, to);
  if (taken !== undefined && !merge) {
    throw new PinnaError(
      "invalid-argument",
      `a sound is already named "${taken}"; "pinna rename --merge" makes the two one`,
    );
  }
  const records = sounds.filter((each) => each.label === label).map(({ id }) => ({ id, label: taken ?? to }));
  const after = relabelled(manifest, records);
  return taken === undefined ? after : adjusted(after, taken, soundNamed(manifest, taken));
}

/** Marks these clips as forgotten. Their revisions stay, so a robot that has taught one again meanwhile wins the merge. */
export function withoutClips(manifest: Manifest, ids: Iterable<string>): Manifest {
  const gone = new Set(ids);
  return { ...manifest, clips: manifest.clips.map((clip) => (gone.has(clip.id) ? { ...clip, sound: null } : clip)) };
}
