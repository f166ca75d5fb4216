// The recordings that the manifest does not name, and how long they are kept.
import { statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { PinnaError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { labelAmong } from "./label.ts";
import { IGNORED, ownersOf, type Records } from "./manifest.ts";
import { type ClipFolder, pathIn, type Recordings, recoveredLabel } from "./recordings.ts";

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
function trashedFolders(recordings: Recordings, records: Records): (ClipFolder & { time: number })[] {
  const [owners, now] = [ownersOf(records), Date.now()];
  return recordings
    .folders()
    .map((folder) => ({ ...folder, time: folder.time ?? now, clips: folder.clips.filter((id) => !owners.has(id)) }))
    .filter(({ clips }) => clips.length > 0)
    .sort((a, b) => b.time - a.time);
}

/** Newest first. */
export function trashOf(recordings: Recordings, records: Records): TrashedSound[] {
  const labels = new Map(records.sounds.map(({ id, label }) => [id, label]));
  const entries = new Map<string, TrashedSound>();
  for (const folder of trashedFolders(recordings, records)) {
    const label = folder.sound === IGNORED ? null : (labels.get(folder.sound) ?? recoveredLabel(folder));
    const key = JSON.stringify([folder.time, label]);
    const clips = [...(entries.get(key)?.clips ?? []), ...folder.clips].sort();
    entries.set(key, {
      id: entries.get(key)?.id ?? folder.sound,
      label,
      clips,
      time: new Date(folder.time).toISOString(),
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
  for (const folder of trashedFolders(recordings, records))
    for (const id of folder.clips.filter((each) => doomed.has(each))) await rm(pathIn(folder, id));
}

/**
 * Deletes what is older than LIMITS.trashDays, and the oldest of what exceeds LIMITS.trashBytes. The size limit spares
 * the last thing forgotten, and recordings that the manifest has no record of, since nobody chose to forget those.
 */
export async function expireTrash(recordings: Recordings, records: Records): Promise<void> {
  const [folders, recorded] = [trashedFolders(recordings, records), new Set(records.clips.map(({ id }) => id))];
  let bytes = 0;
  for (const folder of folders) {
    const old = Date.now() - folder.time > LIMITS.trashDays * DAY_MS;
    for (const id of folder.clips) {
      if (recorded.has(id)) bytes += statSync(pathIn(folder, id)).size;
      const surplus = bytes > LIMITS.trashBytes && recorded.has(id) && folder.time < folders[0].time;
      if (old || surplus) await rm(pathIn(folder, id));
    }
  }
}
