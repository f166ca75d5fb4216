// Writes that survive a power cut, and the lock that keeps writers apart.
import { lchownSync, lstatSync, readdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import { type FileHandle, mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "../engine/system.ts";
import { codeOf, PinnaError } from "../errors.ts";

const LOCK_POLL_MS = 25;
const LOCK_PATIENCE_MS = 300_000;
let temporaries = 0;

/** The name of a file that is being written, or whose writer died. */
export const TEMPORARY = /\.\d+-\d+\.tmp$/;

export function isFull(error: unknown): boolean {
  return codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
}

/** When run as root, gives a new file to the owner of its folder, who could not replace it otherwise. */
export function inheritOwner(path: string): void {
  if (process.geteuid?.() !== 0) return;
  const { uid, gid } = statSync(dirname(path));
  if (uid !== 0) lchownSync(path, uid, gid);
}

async function flushFolder(path: string): Promise<void> {
  // Windows, where `pinna card` runs too, cannot flush a folder.
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}

export async function makeFolder(path: string, mode?: number): Promise<void> {
  const first = await mkdir(path, { recursive: true, mode });
  if (first === undefined) return;
  const folders: string[] = [];
  for (let made = resolve(path); made.length >= resolve(first).length; made = dirname(made)) folders.unshift(made);
  for (const made of folders) inheritOwner(made);
  for (const made of folders.reverse()) await flushFolder(dirname(made));
}

/** Readers see the old file or the new one. The new one is on the disk when this returns. */
export async function replaceFile(path: string, data: Parameters<typeof writeFile>[1], mode?: number): Promise<void> {
  const temporary = `${path}.${process.pid}-${temporaries++}.tmp`;
  try {
    await writeFile(temporary, data, { flush: true, mode });
    inheritOwner(temporary);
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  await flushFolder(dirname(path));
}

/**
 * Deletes the files in a folder whose names `isOurs` accepts, with their temporaries, and then the folder if it is
 * empty. A store may be a folder in which its owner keeps other things. Returns whether any file was deleted.
 */
export function removeFiles(folder: string, isOurs: (name: string) => boolean): boolean {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  const names = readdirSync(folder);
  const ours = names.filter((name) => isOurs(name.replace(TEMPORARY, "")));
  for (const name of ours) rmSync(join(folder, name), { force: true });
  if (ours.length === names.length && !lstatSync(folder).isSymbolicLink()) rmdirSync(folder);
  return ours.length > 0;
}

/** Moves each file or folder, as [from, to]. The new names are on the disk when this returns. */
export async function moveAll(moves: [string, string][]): Promise<void> {
  const folders = new Set(moves.map(([, to]) => dirname(to)));
  for (const folder of folders) await makeFolder(folder);
  for (const [from, to] of moves) await rename(from, to);
  for (const folder of folders) await flushFolder(folder);
}

/** Takes the lock for as long as the returned file stays open, or gives nothing if another process holds it. */
export async function holdLock(path: string): Promise<FileHandle | undefined> {
  const file = await open(path, "a");
  inheritOwner(path);
  if (tryLock(file.fd)) return file;
  await file.close();
  return undefined;
}

/** Runs `work` while holding the lock. The kernel releases it if the process dies, so none is ever stale. */
export async function withLock<Result>(
  path: string,
  work: () => Promise<Result>,
  { signal, onWait }: { signal?: AbortSignal; onWait(): void },
): Promise<Result> {
  for (let waited = 0; waited < LOCK_PATIENCE_MS; waited += LOCK_POLL_MS) {
    signal?.throwIfAborted();
    const lock = await holdLock(path);
    if (lock) return work().finally(() => lock.close());
    if (waited === 1000) onWait();
    await sleep(LOCK_POLL_MS);
  }
  throw new PinnaError("store-locked", `another process has been writing to ${dirname(path)} for five minutes`);
}
