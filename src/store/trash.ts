// The recordings that the manifest does not name, and how long they are kept.
import { statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { PinnaError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { labelAmong } from "./label.ts";
import { IGNORED, ownersOf, type Records } from "./manifest.ts";
import { pathOn, type Recordings, recoveredLabel, type Shelf } from "./recordings.ts";

/** Examples of one sound that were forgotten together. */
export interface TrashedSound {
  id: string;
  /** Null for ignored examples. */
  label: string | null;
  clips: string[];
  /** When, in ISO 8601. */
  time: string;
}

const DAY_MS = 86_400_000;

/** Newest first. What still lies under clips/, as after a crash, is about to go to the trash and counts as new. */
function trashedShelves(recordings: Recordings, records: Records): (Shelf & { time: number })[] {
  const [owners, now] = [ownersOf(records), Date.now()];
  return recordings
    .shelves()
    .map((shelf) => ({ ...shelf, time: shelf.time ?? now, clips: shelf.clips.filter((id) => !owners.has(id)) }))
    .filter(({ clips }) => clips.length > 0)
    .sort((a, b) => b.time - a.time);
}

/** Newest first. */
export function trashOf(recordings: Recordings, records: Records): TrashedSound[] {
  const labels = new Map(records.sounds.map(({ id, label }) => [id, label]));
  const entries = new Map<string, TrashedSound>();
  for (const shelf of trashedShelves(recordings, records)) {
    const label = shelf.sound === IGNORED ? null : (labels.get(shelf.sound) ?? recoveredLabel(shelf));
    const key = JSON.stringify([shelf.time, label]);
    const clips = [...(entries.get(key)?.clips ?? []), ...shelf.clips].sort();
    entries.set(key, {
      id: entries.get(key)?.id ?? shelf.sound,
      label,
      clips,
      time: new Date(shelf.time).toISOString(),
    });
  }
  return [...entries.values()];
}

/** The entries with this label, newest first. There is at least one. */
export function trashedAs(trash: TrashedSound[], typed: string | null): TrashedSound[] {
  const labels = trash.flatMap(({ label }) => label ?? []);
  const meant = typed === null ? null : labelAmong(labels, typed);
  const found = trash.filter(({ label }) => label === meant);
  if (found.length > 0) return found;
  throw new PinnaError(
    "no-such-sound",
    `the trash holds no ${typed === null ? "ignored example" : `sound named "${typed}"`}`,
  );
}

/** Deletes these clips for good, unless they are taught. */
export async function eraseTrashed(recordings: Recordings, records: Records, ids: string[]): Promise<void> {
  const doomed = new Set(ids);
  for (const shelf of trashedShelves(recordings, records))
    for (const id of shelf.clips.filter((each) => doomed.has(each))) await rm(pathOn(shelf, id));
}

/**
 * Deletes what is too old, and the oldest of what is too much. Size alone never costs the last thing forgotten, nor a
 * recording that the manifest has no record of, since nobody chose to forget that.
 */
export async function expireTrash(recordings: Recordings, records: Records): Promise<void> {
  const [shelves, recorded] = [trashedShelves(recordings, records), new Set(records.clips.map(({ id }) => id))];
  let bytes = 0;
  for (const shelf of shelves) {
    const old = Date.now() - shelf.time > LIMITS.trashDays * DAY_MS;
    for (const id of shelf.clips) {
      if (recorded.has(id)) bytes += statSync(pathOn(shelf, id)).size;
      const surplus = bytes > LIMITS.trashBytes && recorded.has(id) && shelf.time < shelves[0].time;
      if (old || surplus) await rm(pathOn(shelf, id));
    }
  }
}
