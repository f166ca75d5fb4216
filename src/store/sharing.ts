// Merges a robot's manifest with its swarm's. These functions are pure; service/mqtt/swarm.ts does the exchange.
import { LIMITS } from "../limits.ts";
import { labelKey } from "./label-key.ts";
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

/** The records without ignored clips, which are one robot's own noise, and without the labels of forgotten sounds. */
export function shareable(records: Records): Records {
  const clips = records.clips.filter(({ sound }) => sound !== IGNORED);
  const owners = new Set(clips.map(({ sound }) => sound));
  return { sounds: records.sounds.filter(({ id }) => owners.has(id)), clips };
}

/** The first of "door (2)", "door (3)" and so on whose `labelKey` is not in `keys`. Its key is then added there. */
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
export function reconciled(
  ours: Records,
  theirs: Records,
  onClash?: (label: string, instead: string) => void,
): Records {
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

/** The manifest merged with the swarm's records. Clips that it ignores, or whose files it `lacks`, are left out. */
export function withSwarmRecords(
  manifest: Manifest,
  swarm: Records,
  lacks: (id: string) => boolean = () => false,
): Manifest {
  const ignored = new Set(clipsOf(manifest, IGNORED));
  const clips = swarm.clips.filter(({ id, sound }) => !ignored.has(id) && (sound === null || !lacks(id)));
  return merged(manifest, { sounds: swarm.sounds, clips });
}
