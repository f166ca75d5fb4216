// A store's sounds as one tar file: manifest.json, then clips/SOUND/CLIP.wav.
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { extract, pack } from "tar-stream";
import { codeOf, messageOf, PinnaError } from "../errors.ts";
import { LIMITS, requireFileWithin } from "../limits.ts";
import { counted } from "../text.ts";
import { clipId } from "./clip-id.ts";
import { replaceFile } from "./files.ts";
import { manifestJson, parseManifest } from "./format.ts";
import { adjustedSounds, liveClips, type Manifest, ownersOf, soundNamed, withinLimits } from "./manifest.ts";
import { type EarlierClip, Placement } from "./placement.ts";
import { readIntact } from "./recordings.ts";
import type { Edit, Store } from "./store.ts";

const MANIFEST = "manifest.json";

/** Writes all of the store's clips, or all of these sounds', or else leaves the file as it was. Returns their number. */
export async function writeBundle(store: Store, path: string, labels?: string[]): Promise<number> {
  const [manifest, find] = [store.read(), store.recordings.finder()];
  const wanted = labels && new Set(labels.flatMap((label) => soundNamed(manifest, label).clips));
  const clips = liveClips(manifest).filter(({ id }) => wanted?.has(id) ?? true);
  if (clips.length === 0) throw new PinnaError("nothing-taught", `${store.folder} holds nothing to export`);
  const archive = pack();
  const add = (name: string, bytes: Buffer): Promise<void> =>
    new Promise((resolve, reject) => archive.entry({ name }, bytes, (error) => (error ? reject(error) : resolve())));
  const fill = async (): Promise<void> => {
    await add(MANIFEST, Buffer.from(manifestJson({ sounds: adjustedSounds({ ...manifest, clips }), clips }, 1)));
    let lacking = 0;
    for (const { sound, id } of clips) {
      const wav = await find(id);
      if (wav) await add(`clips/${sound}/${id}.wav`, wav);
      else lacking++;
    }
    if (lacking === 0) return;
    throw new PinnaError(
      "bad-store",
      `${path} was not written: the store has lost or damaged ${counted(lacking, "example")}; "pinna doctor" says how to mend that`,
    );
  };
  async function* whole(): AsyncGenerator<Uint8Array> {
    const filled = fill().finally(() => archive.finalize());
    filled.catch(() => {}); // awaited below
    yield* archive as AsyncIterable<Uint8Array>;
    await filled;
  }
  await replaceFile(path, whole())
    .catch((error) => {
      if (error instanceof PinnaError) throw error;
      const cause = codeOf(error) === "ENOENT" ? "its folder does not exist" : messageOf(error).split(",")[0];
      throw new PinnaError("invalid-argument", `${path} cannot be written: ${cause}`);
    })
    .finally(() => archive.destroy());
  return clips.length;
}

async function* entriesOf(path: string): AsyncGenerator<{ name: string; bytes: Buffer }> {
  requireFileWithin(path, LIMITS.bundleBytes);
  const [file, archive] = [createReadStream(path), extract()];
  file.on("error", (error) => archive.destroy(error)).pipe(archive);
  try {
    for await (const entry of archive) {
      const { name, size = 0 } = entry.header;
      if (size > (name === MANIFEST ? LIMITS.textBytes : LIMITS.clipBytes))
        throw new Error(`${JSON.stringify(name)} in it is too large`);
      yield { name, bytes: await buffer(entry) };
    }
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: "does not exist",
      EISDIR: 'is a folder, not a file from "pinna export"',
    };
    const cause = causes[codeOf(error) ?? ""] ?? `is not a whole Pinna export: ${messageOf(error)}`;
    throw new PinnaError("invalid-argument", `${path} ${cause}`);
  } finally {
    file.destroy();
  }
}

function clipsById(manifest: Manifest): Map<string, EarlierClip> {
  const sounds = new Map(adjustedSounds(manifest).map((sound) => [sound.id, sound]));
  return new Map(
    liveClips(manifest).map(({ id, sound, taught }) => [id, { id, destination: sounds.get(sound) ?? null, taught }]),
  );
}

/**
 * Adds the clips of a bundle that the store lacks: new, forgotten, missing and damaged ones. It removes, renames and
 * adjusts nothing that is there. `check` throws if a clip is not fit to learn from.
 */
export function importing(
  store: Store,
  path: string,
  check: (wav: Uint8Array) => Promise<unknown>,
  onAdded: (clips: number) => void,
  warn: (message: string) => void,
): Edit {
  return async (manifest, keep) => {
    const [placement, owners] = [new Placement(manifest), ownersOf(manifest)];
    let awaited: Map<string, EarlierClip> | undefined;
    let [added, elsewhere] = [0, 0];
    for await (const { name, bytes } of entriesOf(path)) {
      if (!awaited) {
        if (name !== MANIFEST) break;
        awaited = clipsById(withinLimits(parseManifest(bytes, path)));
        continue;
      }
      const id = clipId(bytes);
      const clip = awaited.get(id);
      if (!clip) continue;
      awaited.delete(id);
      const sound = owners.has(id) ? placement.repeat(id) : placement.placeAgain(clip);
      if (owners.has(id) && placement.labelOf(id) !== (clip.destination?.label ?? null)) elsewhere++;
      if (owners.has(id) && (await readIntact(store.clipPath(sound, id), id))) continue;
      await check(bytes).catch((error) => {
        throw new PinnaError("bad-audio", `${path} holds a bad clip, ${id}: ${messageOf(error)}`);
      });
      await keep(sound, id, bytes);
      added++;
    }
    if (!awaited)
      throw new PinnaError("invalid-argument", `${path} is not a Pinna export: it does not begin with ${MANIFEST}`);
    if (awaited.size > 0)
      throw new PinnaError(
        "invalid-argument",
        `${path} is damaged: ${awaited.size} of its clips are missing or altered`,
      );
    if (elsewhere > 0) warn(`${elsewhere} of its examples are already here under another label, and stay there`);
    onAdded(added);
    return placement.manifest;
  };
}
