// What a store holds, as plain data, and how two copies merge. docs/store.md describes the format.
import { PinnaError } from "../errors.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import { labelAmong } from "./label.ts";

/** In place of a sound's id, for a clip that must never be given a name. */
export const IGNORED = "ignored";

/** How one sound is listened for. It changes no model. */
export interface Adjustment {
  /** From 0 to 1. For this sound it replaces the general sensitivity. */
  sensitivity?: number;
  /** A paused sound is still told from the others, but is not reported. */
  paused?: true;
}

/** `revision` is a Lamport clock: of two records with one id, the one with the higher revision wins. */
export interface SoundRecord {
  id: string;
  label: string;
  revision: number;
  /** The id of the sound that a rename gave this label. Sounds that were renamed apart never become one. */
  renamed?: string;
  /** Format 1 let labels differ by case or invisible characters alone. Such sounds stay apart. */
  twin?: true;
  /** It has a revision of its own, so that a rename on one robot and a pause on another both survive a merge. */
  adjusted?: Adjustment & { revision: number };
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
  /** When, in milliseconds since 1970. It also orders a sound's takes. Older stores lack it. */
  taught?: number;
}

export type LiveClip = ClipRecord & { sound: string };

/** The part of a manifest that travels, in an export or through a swarm. */
export interface Records {
  sounds: SoundRecord[];
  clips: ClipRecord[];
}

/** What one change replaced: where its clips were (null for nowhere), and the sounds that it touched. */
export interface Step {
  sounds: SoundRecord[];
  clips: Pick<ClipRecord, "id" | "sound" | "taught">[];
}

export interface Manifest extends Records {
  /** Oldest first. */
  history: Step[];
}

/** Records that two robots made under one label count as one sound. */
export interface Sound extends Adjustment {
  id: string;
  label: string;
  /** Its clips' ids, in the order in which they were taught. */
  clips: string[];
}

export const EMPTY: Manifest = { sounds: [], clips: [], history: [] };
/** The latest `taught` that a manifest may hold. */
export const LAST_DATE: number = Date.UTC(9999, 0);
export const ID = /^[0-9a-f]{24}$/;

/** One record for each clip that is held, oldest first. Of several teachings, the latest says where it belongs. */
export function liveClips({ clips }: Records): LiveClip[] {
  const byId = new Map<string, ClipRecord>();
  for (const clip of clips)
    if (clip.sound !== null && clip.revision >= (byId.get(clip.id)?.revision ?? 0)) byId.set(clip.id, clip);
  return ([...byId.values()] as LiveClip[]).sort((a, b) => (a.taught ?? 0) - (b.taught ?? 0));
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

/** Only the fields that are set, always in the same order. */
export function adjustmentOf({ sensitivity, paused }: Adjustment = {}): Adjustment {
  return { ...(sensitivity !== undefined && { sensitivity }), ...(paused && { paused }) };
}

export function sameAdjustment(a: Adjustment = {}, b: Adjustment = {}): boolean {
  return a.sensitivity === b.sensitivity && a.paused === b.paused;
}

/** The live sounds' records, each with the latest adjustment among those that share its label. */
export function adjustedSounds(records: Records): SoundRecord[] {
  const [sounds, byLabel] = [liveSounds(records), new Map<string, SoundRecord["adjusted"]>()];
  for (const { label, adjusted } of sounds) byLabel.set(label, later(byLabel.get(label), adjusted));
  return sounds.map((sound) => withAdjusted(sound, byLabel.get(sound.label)));
}

export function soundsOf(records: Records): Sound[] {
  const byLabel = new Map<string, Sound>();
  const byId = new Map<string, Sound>();
  for (const { id, label, adjusted } of adjustedSounds(records)) {
    const sound = byLabel.get(label) ?? { id, label, clips: [], ...adjustmentOf(adjusted) };
    byLabel.set(label, sound);
    byId.set(id, sound);
  }
  for (const clip of liveClips(records)) byId.get(clip.sound)?.clips.push(clip.id);
  return [...byLabel.values()].sort((a, b) => (a.label < b.label ? -1 : 1));
}

export function soundNamed(records: Records, typed: string): Sound {
  const sounds = new Map(soundsOf(records).map((sound) => [sound.label, sound]));
  const label = labelAmong(sounds.keys(), typed);
  if (label === undefined) throw new PinnaError("no-such-sound", `no sound is named "${typed}"`);
  return sounds.get(label) as Sound;
}

/** The one id that begins like this. */
export function idAmong(ids: string[], start: string, what = "example"): string {
  const found = new Set(ids.filter((id) => start.length >= 4 && id.startsWith(start)));
  if (found.size === 1) return [...found][0];
  throw new PinnaError("no-such-sound", `${found.size === 0 ? "no" : "more than one"} ${what} has the id "${start}"`);
}

export function clipNamed(records: Records, start: string): LiveClip {
  const candidates = records.clips.filter(({ id }) => id.startsWith(start));
  const clips = new Map(liveClips({ ...records, clips: candidates }).map((clip) => [clip.id, clip]));
  return clips.get(idAmong([...clips.keys()], start)) as LiveClip;
}

/** Equal revisions are settled by content, so that every robot chooses alike. A null sorts after any id. */
function later<Record extends { revision: number } | undefined>(a: Record, b: Record): Record {
  if (!a || !b || a === b) return a ?? b;
  if (a.revision !== b.revision) return a.revision > b.revision ? a : b;
  return JSON.stringify(b) > JSON.stringify(a) ? b : a;
}

function withAdjusted({ adjusted: _, ...sound }: SoundRecord, adjusted?: SoundRecord["adjusted"]): SoundRecord {
  return adjusted ? { ...sound, adjusted } : sound;
}

function mergedSound(a: SoundRecord, b: SoundRecord): SoundRecord {
  return withAdjusted(later(withAdjusted(a), withAdjusted(b)), later(a.adjusted, b.adjusted));
}

/** One record for each id and tag, sorted by them. */
function distinct<Record extends { id: string; tag?: string }>(
  records: Record[],
  merge: (a: Record, b: Record) => Record,
): Record[] {
  const byKey = new Map<string, Record>();
  for (const record of records) {
    const key = record.id + (record.tag ?? "");
    const held = byKey.get(key);
    byKey.set(key, held ? merge(held, record) : record);
  }
  return [...byKey.keys()].sort().map((key) => byKey.get(key) as Record);
}

/** `a` with the latest record of every sound and teaching. The order and grouping of merges do not matter. */
export function merged<Held extends Records>(a: Held, { sounds = [], clips = [] }: Partial<Records>): Held {
  return {
    ...a,
    sounds: distinct([...a.sounds, ...sounds], mergedSound),
    clips: distinct([...a.clips, ...clips], later),
  };
}

export function nextRevision({ sounds, clips }: Records): number {
  const records = [...sounds, ...sounds.flatMap(({ adjusted }) => adjusted ?? []), ...clips];
  return 1 + records.reduce((most, { revision }) => Math.max(most, revision), 0);
}

export function withinLimits<Held extends Records>(records: Held): Held {
  requireAtMost(soundsOf(records).length, LIMITS.sounds, "sounds in a store");
  requireAtMost(liveClips(records).length, LIMITS.examples, "examples in a store");
  return records;
}
