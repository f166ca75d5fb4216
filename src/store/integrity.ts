import { stat } from "node:fs/promises";
import { type LiveClip, liveClips } from "./manifest.ts";
import { readIntact } from "./recordings.ts";
import type { Store } from "./store.ts";

/** Finds a store's missing and damaged clips. It reads a file again only once that has changed. */
export class IntegrityCheck {
  readonly #store: Store;
  /** When each intact clip's file last changed. */
  #intact = new Map<string, number>();

  constructor(store: Store) {
    this.#store = store;
  }

  async damaged(): Promise<LiveClip[]> {
    const [clips, intact] = [liveClips(this.#store.read()), new Map<string, number>()];
    for (const { id, sound } of clips) {
      const path = this.#store.clipPath(sound, id);
      const changed = (await stat(path).catch(() => undefined))?.ctimeMs;
      if (changed === undefined) continue;
      if (changed === this.#intact.get(id) || (await readIntact(path, id))) intact.set(id, changed);
    }
    this.#intact = intact;
    return clips.filter(({ id }) => !intact.has(id));
  }
}
