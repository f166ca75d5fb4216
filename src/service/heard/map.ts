import { setImmediate } from "node:timers/promises";
import { excerptOf, readClip } from "../../audio/clip.ts";
import type { Encoders } from "../../learning/encoders.ts";
import { principalPlane } from "../../learning/plane.ts";
import type { Pinna } from "../../pinna.ts";
import type { MapPoint } from "../messages.ts";
import type { RecentSounds } from "./recent.ts";

const MOST_EXAMPLES = 400;

interface Parts {
  ear: Pinna;
  encoder: Encoders["excerpt"];
  recent: RecentSounds;
}

/** The taught examples and the unknown sounds on the plane that spreads them most. */
export class SoundMap {
  readonly #parts: Parts;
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
        const embedding = this.#embeddings.get(id) ?? (await this.#embed(id));
        if (!embedding) continue;
        embeddings.set(id, embedding);
        points.push({ label, embedding });
      }
    }
    this.#embeddings = embeddings;
    points.push(...recent.unknown().map(({ embedding }) => ({ label: null, embedding })));
    if (points.length < 3) return [];
    return principalPlane(points.map(({ embedding }) => embedding)).points.map(([x, y], index) => ({
      label: points[index].label,
      x,
      y,
    }));
  }

  /** Nothing for a clip that has gone or is damaged. */
  async #embed(id: string): Promise<Float32Array | undefined> {
    await setImmediate(); // listening goes on between clips
    const clip = await this.#parts.ear
      .recording(id)
      .then(readClip)
      .catch(() => undefined);
    return clip && this.#parts.encoder.encode(excerptOf(clip)).embedding;
  }
}
