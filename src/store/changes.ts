// Renaming and forgetting, which change the manifest alone.
import { PinnaError } from "../errors.ts";
import { labelAmong, requireVisible } from "./label.ts";
import { liveSounds, type Manifest, merged, nextRevision, type SoundRecord, soundNamed } from "./manifest.ts";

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

export function renamed(manifest: Manifest, from: string, to: string, merge: boolean): Manifest {
  const { label } = soundNamed(manifest, from);
  if (label === to) return manifest;
  requireVisible(to);
  // The record of a sound that was forgotten under this label must not follow, or its clips would come back as this one's.
  const sounds = liveSounds(manifest);
  const others = sounds.map((each) => each.label).filter((each) => each !== label);
  const taken = labelAmong(others, to);
  if (taken !== undefined && !merge) {
    throw new PinnaError(
      "invalid-argument",
      `a sound is already named "${taken}"; "pinna rename --merge" makes the two one`,
    );
  }
  return relabelled(
    manifest,
    sounds.filter((each) => each.label === label).map(({ id }) => ({ id, label: taken ?? to })),
  );
}

/** A forgotten teaching keeps its revision, so that one that was repeated meanwhile on another robot outlives it. */
export function withoutClips(manifest: Manifest, ids: Iterable<string>): Manifest {
  const gone = new Set(ids);
  return { ...manifest, clips: manifest.clips.map((clip) => (gone.has(clip.id) ? { ...clip, sound: null } : clip)) };
}
