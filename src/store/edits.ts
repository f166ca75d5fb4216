// Clips and their ids.
import { createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { native } from "../engine/load.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import { amended, type ClipRecord, IGNORED, liveClips, type Manifest, soundsOf } from "./manifest.ts";
import type { Edit, Store } from "./store.ts";

/** One example on its way into the store. `label` is null for one to ignore; `name` says where it came from. */
export interface Take {
  label: string | null;
  name: string;
  samples: Float32Array;
}

export interface KeptTake {
  label: string | null;
  name: string;
  id: string;
  /** False if the store already held this very clip under this label. */
  added: boolean;
}

/** A clip's id is the start of its file's SHA-256, so every robot gives the same audio the same id. */
export function clipId(wav: Uint8Array): string {
  return createHash("sha256").update(wav).digest("hex").slice(0, 24);
}

/** The clips whose files are missing or do not match their ids. */
export function damagedClips(store: Store, manifest: Manifest): ClipRecord[] {
  return liveClips(manifest).filter(({ id, sound }) => {
    const path = store.clipPath(sound as string, id);
    return !existsSync(path) || clipId(readFileSync(path)) !== id;
  });
}

/** Stores the takes one at a time, and tells `onKept` of each. A clip that another sound holds moves over. */
export function addingTakes(
  takes: AsyncIterable<Take>,
  onKept: (take: KeptTake) => void,
  warn: (message: string) => void,
): Edit {
  return async (manifest, keep) => {
    const labels = new Map<string | null, string | null>([
      [IGNORED, null],
      ...manifest.sounds.map(({ id, label }) => [id, label] as const),
    ]);
    const owners = new Map(liveClips(manifest).map(({ id, sound }) => [id, sound as string]));
    const ids = new Map<string | null, string>([
      [null, IGNORED],
      ...soundsOf(manifest).map(({ id, label }) => [label, id] as const),
    ]);
    const sounds: { id: string; label: string }[] = [];
    const clips = new Map<string, string>();
    for await (const { label, name, samples } of takes) {
      const wav = native().encodeWav(samples);
      const id = clipId(wav);
      const owner = owners.get(id);
      const added = owner === undefined || labels.get(owner) !== label;
      const sound = added ? (ids.get(label) ?? randomBytes(12).toString("hex")) : owner;
      if (label !== null && !ids.has(label)) sounds.push({ id: sound, label });
      if (added && owner !== undefined)
        warn(
          `${name} was ${labels.get(owner) === null ? "ignored" : `an example of "${labels.get(owner)}"`} and no longer is`,
        );
      if (added) clips.set(id, sound);
      ids.set(label, ids.get(label) ?? sound);
      labels.set(sound, label);
      owners.set(id, sound);
      requireAtMost(ids.size - 1, LIMITS.sounds, "sounds in a store");
      requireAtMost(owners.size, LIMITS.examples, "examples in a store");
      // Written even if it is known, which mends a damaged clip.
      await keep(sound, id, wav);
      onKept({ label, name, id, added });
    }
    return clips.size === 0
      ? manifest
      : amended(
          manifest,
          sounds,
          [...clips].map(([id, sound]) => ({ id, sound })),
        );
  };
}
