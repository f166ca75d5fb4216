import { readClip } from "../audio/clip.ts";
import { encodeWav } from "../engine/codecs.ts";
import { release } from "../engine/load.ts";
import type { Pinna } from "../pinna.ts";
import { clipId } from "../store/clip-id.ts";

/** The id that this recording has in a store once it is taught. Teaching decodes it and encodes it anew. */
export async function exampleIdOf(wav: Buffer): Promise<string> {
  const samples = await readClip(wav);
  const id = clipId(encodeWav(samples));
  release(samples);
  return id;
}

/** Each example's label by its id. The label is null for an ignored one. */
export function exampleLabels(ear: Pinna): Map<string | undefined, string | null> {
  const sounds = [...ear.sounds(), { label: null, clips: ear.ignored() }];
  return new Map(sounds.flatMap(({ label, clips }) => clips.map((id) => [id, label])));
}
