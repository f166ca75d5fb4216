import { readClip } from "../audio/clip.ts";
import { encodeWav } from "../engine/codecs.ts";
import { release } from "../engine/load.ts";
import { clipId } from "../store/clip-id.ts";

/** The id that this recording has in a store once it is taught. Teaching decodes it and encodes it anew. */
export async function exampleIdOf(wav: Buffer): Promise<string> {
  const samples = await readClip(wav);
  const id = clipId(encodeWav(samples));
  release(samples);
  return id;
}
