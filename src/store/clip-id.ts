import { createHash } from "node:crypto";

/** A clip's id is the start of its file's SHA-256, so every robot gives the same audio the same id. */
export function clipId(wav: Uint8Array): string {
  return createHash("sha256").update(wav).digest("hex").slice(0, 24);
}
