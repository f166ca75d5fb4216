// What a store holds, as plain data, and how two copies merge. docs/store.md describes the format.
import { PinnaError } from "../errors.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import { labelAmong } from "./label.ts";

/** In place of a sound's id, for a clip that must never be given a name. */
export const IGNORED = "ignored";

/** `revision` is a Lamport clock: of two records with one id, the higher revision is the later word. */
export interface SoundRecord {
  id: string;
  label: string;
  revision: number;
  /** The id of the sound that a rename gave this label. Sounds that were renamed apart never become one. */
  renamed?: string;
  /** Format 1 let labels differ by case or invisible characters alone. Such sounds stay apart. */
  twin?: true;
}

/**
 * One teaching of a clip; `tag` tells it from other teachings of the same audio. `sound` is a sound's id, IGNORED, or
 * null once forgotten. So forgetting cancels only the teachings that the robot knew of.
 */
export interface ClipRecord {
  id: string;
  tag: string;
  sound: string | null;
  revision: number;
}

export type LiveClip = ClipRecord & { sound: string };

/** The part of a manifest that travels, in an export or through a swarm. */
export interface Records {
  sounds: SoundRecord[];
  clips: ClipRecord[];
}

/** What one change replaced: where its clips were (null for nowhere), and the labels that it touched. */
export interface Step {
  sounds: SoundRecord[];
  clips: Pick<ClipRecord, "id" | "sound">[];
}

export interface Manifest extends Records {
  /** Oldest first. */
  history: Step[];
}

/** A sound as users see it. Records that two robots made under one label count as one sound. */
export interface TaughtSound {
  id: string;
  label: string;
  clips: string[];
}

export const EMPTY: Manifest = { sounds: [], clips: [], history: [] };
export const ID = /^[0-9a-f]{24}$/;

/** One record for each clip that is held. Of several teachings, the latest says where it belongs. */
export function liveClips({ clips }: Records): LiveClip[] {
  const byId = new Map<string, ClipRecord>();
  for (const clip of clips)
    if (clip.sound !== null && clip.revision >= (byId.get(clip.id)?.revision ?? 0)) byId.set(clip.id, clip);
  return [...byId.values()] as LiveClip[];
}

/** Each clip's sound, by their ids. */
export function ownersOf(records: Records): Map<string, string> {
  return new Map(liveClips(records).map(({ id, sound }) => [id, sound]));
}

/** The records of the sounds that hold a clip. */
export function liveSounds(records: Records): SoundRecord[] {
  const owners = new Set(ownersOf(records).values());
  return records.sounds.filter(({ id }) => owners.has(id));
}

export function clipsOf(records: Records, sound: string): string[] {
  return liveClips(records).flatMap((clip) => (clip.sound === sound ? [clip.id] : []));
}

export function soundsOf(records: Records): TaughtSound[] {
  const byLabel = new Map<string, TaughtSound>();
  const byId = new Map<string, TaughtSound>();
  for (const { id, label } of liveSounds(records)) {
    const sound = byLabel.get(label) ?? { id, label, clips: [] };
    byLabel.set(label, sound);
    byId.set(id, sound);
  }
  for (const clip of liveClips(records)) byId.get(clip.sound)?.clips.push(clip.id);
  return [...byLabel.values()].sort((a, b) => (a.label < b.label ? -1 : 1));
}

export function soundNamed(records: Records, typed: string): TaughtSound {
  const sounds = new Map(soundsOf(records).map((sound) => [sound.label, sound]));
  const label = labelAmong(sounds.keys(), typed);
  if (label === undefined) throw new PinnaError("no-such-sound", `no sound is named "${typed}"`);
  return sounds.get(label) as TaughtSound;
}

/** The one id that begins like this. */
export function idAmong(ids: string[], start: string, what = "example"): string {
  const found = new Set(ids.filter((id) => start.length >= 4 && id.startsWith(start)));
  if (found.size === 1) return [...found][0];
  throw new PinnaError("no-such-sound", `${found.size === 0 ? "no" : "more than one"} ${what} has the id "${start}"`);
}

export function clipNamed(records: Records, start: string): LiveClip {
  const clips = new Map(liveClips(records).map((clip) => [clip.id, clip]));
  return clips.get(idAmong([...clips.keys()], start)) as LiveClip;
}

function latest<Record extends { id: string; tag?: string; revision: number }>(records: Record[]): Record[] {
  const byKey = new Map<string, Record>();
  for (const record of records) {
    const key = record.id + (record.tag ?? "");
    const held = byKey.get(key);
    // Equal revisions are settled by content, so that every robot chooses alike. A null sorts after any id.
    const later =
      !held ||
      record.revision > held.revision ||
      (record.revision === held.revision && record !== held && JSON.stringify(record) > JSON.stringify(held));
    if (later) byKey.set(key, record);
  }
  return [...byKey.keys()].sort().map((key) => byKey.get(key) as Record);
}

/** `a` with the latest word on every sound and teaching. The order and grouping of merges do not matter. */
export function merged<Held extends Records>(a: Held, { sounds = [], clips = [] }: Partial<Records>): Held {
  return { ...a, sounds: latest([...a.sounds, ...sounds]), clips: latest([...a.clips, ...clips]) };
}

export function nextRevision({ sounds, clips }: Records): number {
  return 1 + [...sounds, ...clips].reduce((most, { revision }) => Math.max(most, revision), 0);
}

export function withinLimits<Held extends Records>(records: Held): Held {
  requireAtMost(soundsOf(records).length, LIMITS.sounds, "sounds in a store");
  requireAtMost(liveClips(records).length, LIMITS.examples, "examples in a store");
  return records;
}
