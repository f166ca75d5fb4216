import { setImmediate } from "node:timers/promises";
import type { Pinna } from "../../pinna.ts";
import type { MapPoint } from "../messages.ts";
import type { RecentSounds } from "./recent.ts";

const MOST_EXAMPLES = 400;

interface Parts {
  ear: Pinna;
  recent: RecentSounds;
  embed(wav: Buffer): Promise<Float32Array>;
}

/** The taught examples and the unknown sounds on the first two principal components of their embeddings. */
export class SoundMap {
  readonly #parts: Parts;
  /** By the example's id. */
  #embeddings = new Map<string, Float32Array>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async points(): Promise<MapPoint[]> {
    const { ear, recent } = this.#parts;
    const sounds = ear.sounds();
    const embeddings = new Map<string, Float32Array>();
    const points: { label: string | null; embedding: Float32Array }[] = [];
    for (const { label, clips } of sounds) {
      for (const id of clips.slice(0, Math.ceil(MOST_EXAMPLES / sounds.length))) {
        const embedding = this.#embeddings.get(id) ?? (await this.#embedExample(id));
        if (!embedding) continue;
        embeddings.set(id, embedding);
        points.push({ label, embedding });
      }
    }
    this.#embeddings = embeddings;
    points.push(...recent.unknown().map(({ embedding }) => ({ label: null, embedding })));
    if (points.length < 3) return [];
    // Loaded here, so that a service whose map is never opened does not hold the matrix library.
    const { principalPlane } = await import("../../learning/plane.ts");
    return principalPlane(points.map(({ embedding }) => embedding)).points.map(([x, y], index) => ({
      label: points[index].label,
      x,
      y,
    }));
  }

  /** Nothing for an example that has gone or is damaged. */
  async #embedExample(id: string): Promise<Float32Array | undefined> {
    await setImmediate(); // listening goes on between examples
    const { ear, embed } = this.#parts;
    return ear
      .recording(id)
      .then(embed)
      .catch(() => undefined);
  }
}
