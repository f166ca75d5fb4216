// What robots that share their sounds agree on, and what of that one robot takes.
import { LIMITS } from "../limits.ts";
import { labelKey } from "./label.ts";
import {
  clipsOf,
  IGNORED,
  liveSounds,
  type Manifest,
  merged,
  nextRevision,
  type Records,
  type SoundRecord,
} from "./manifest.ts";

/** Ignored clips are one robot's own noise and surroundings, and forgotten labels are nobody's business. */
export function shareable(records: Records): Records {
  const clips = records.clips.filter(({ sound }) => sound !== IGNORED);
  const owners = new Set(clips.map(({ sound }) => sound));
  return { sounds: records.sounds.filter(({ id }) => owners.has(id)), clips };
}

/** "door (2)", or the first after it that is not among the keys, which it then joins. */
function numbered(label: string, keys: Set<string>): string {
  const stem = [...label].slice(0, LIMITS.labelCharacters - " (500)".length).join("");
  let number = 2;
  while (keys.has(labelKey(`${stem} (${number})`))) number++;
  keys.add(labelKey(`${stem} (${number})`));
  return `${stem} (${number})`;
}

/**
 * Both robots' records as one. Sounds taught under one label join, spelt as the swarm has it. Of sounds that were
 * renamed to one label, the swarm's keeps it and the other gets a number; `onClash` is told.
 */
export function agreed(ours: Records, theirs: Records, onClash?: (label: string, instead: string) => void): Records {
  const all = shareable(merged(theirs, { sounds: ours.sounds, clips: shareable(ours).clips }));
  const known = new Set(theirs.sounds.map(({ id, label }) => id + label));
  const isNew = ({ id, label }: SoundRecord): number => Number(!known.has(id + label));
  const sounds = liveSounds(all).sort((a, b) => isNew(a) - isNew(b) || a.revision - b.revision);
  const twins = new Set(sounds.filter(({ twin }) => twin).map(({ label }) => label));
  const keys = new Set(sounds.map(({ label }) => labelKey(label)));
  const groups = new Map<string, { label: string; byRename: Map<string, string> }>();
  const revision = nextRevision(all);
  const settled = sounds.map((sound) => {
    const key = twins.has(sound.label) ? `\n${sound.label}` : labelKey(sound.label);
    const { label, byRename } = groups.get(key) ?? { label: sound.label, byRename: new Map<string, string>() };
    groups.set(key, { label, byRename });
    if (sound.renamed && !byRename.has(sound.renamed)) {
      byRename.set(sound.renamed, byRename.size === 0 ? label : numbered(label, keys));
      if (byRename.size > 1) onClash?.(label, byRename.get(sound.renamed) as string);
    }
    const given = byRename.get(sound.renamed ?? "") ?? label;
    return given === sound.label ? sound : { ...sound, label: given, revision };
  });
  return merged(all, { sounds: settled });
}

/** The manifest with the swarm's records, but for clips that it ignores and for teachings of clips that it `lacks`. */
export function caughtUp(manifest: Manifest, swarm: Records, lacks: (id: string) => boolean = () => false): Manifest {
  const ignored = new Set(clipsOf(manifest, IGNORED));
  const clips = swarm.clips.filter(({ id, sound }) => !ignored.has(id) && (sound === null || !lacks(id)));
  return merged(manifest, { sounds: swarm.sounds, clips });
}
