import { PinnaError } from "../../errors.ts";
import { groupsOf, SAME_SOUND } from "../../learning/grouping.ts";
import type { SoundEvent } from "../../runtime/listener.ts";
import type { Group, HeardSound } from "../messages.ts";
import { type Paged, PagePool } from "./page-pool.ts";

const MOST_BYTES = 8 << 20;
const RECENT = 30;
/** Naming a group teaches all of it, so a stray member does more harm than a group in two halves. */
const APART = 0.28;

interface Entry {
  sound: HeardSound;
  wav: Paged;
  embedding: Paged;
  /** Until it is named or ignored. */
  unknown: boolean;
}

/** What was merely heard: the recent sounds, and older unknown ones as far as they fit. It never reaches the disk. */
export class RecentSounds {
  readonly #entries = new Map<number, Entry>();
  readonly #pages = new PagePool(MOST_BYTES);
  #groups?: Group[];
  // Ids go on from the clock, so that one from before a restart never means another sound.
  #nextId = Math.floor(Date.now() / 1000) % 1e6;

  /** Only an unknown sound comes with an embedding. */
  add(event: SoundEvent, wav: Buffer, embedding?: Float32Array): HeardSound {
    const sound = { ...event, id: this.#nextId++ };
    const point = embedding
      ? Buffer.from(embedding.buffer, embedding.byteOffset, embedding.byteLength)
      : Buffer.alloc(0);
    this.#makeRoom(wav, point);
    this.#entries.set(sound.id, {
      sound,
      wav: this.#pages.write(wav),
      embedding: this.#pages.write(point),
      unknown: Boolean(embedding),
    });
    if (embedding) this.#groups = undefined;
    return sound;
  }

  /** Gives a sound that was reported as ongoing its end, and all of its audio. */
  complete(id: number, end: number, wav: Buffer): void {
    this.#makeRoom(wav);
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#pages.free(entry.wav);
    entry.wav = this.#pages.write(wav);
    entry.sound = { ...entry.sound, end, ongoing: undefined };
    if (entry.unknown) this.#groups = undefined;
  }

  /** Keeps a sound that turned out to be talk or music out of the groups. */
  dismiss(id: number): void {
    const entry = this.#entries.get(id);
    if (entry?.unknown) [entry.unknown, this.#groups] = [false, undefined];
  }

  /** Newest first. */
  recent(): HeardSound[] {
    return [...this.#entries.values()]
      .slice(-RECENT)
      .map(({ sound }) => sound)
      .reverse();
  }

  unknown(): { sound: HeardSound; embedding: Float32Array }[] {
    return [...this.#entries.values()]
      .filter(({ unknown }) => unknown)
      .map(({ sound, embedding }) => ({ sound, embedding: new Float32Array(this.#pages.read(embedding).buffer) }));
  }

  has(id: number): boolean {
    return this.#entries.has(id);
  }

  wavOf(id: number): Buffer {
    const entry = this.#entries.get(id);
    if (!entry) throw new PinnaError("no-such-sound", `sound ${id} is no longer in memory`);
    return this.#pages.read(entry.wav);
  }

  /** Gives a sound its right name, or with null marks it as ignored. Either way it is no longer unknown. */
  settle(id: number, label: string | null): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    entry.sound = { ...entry.sound, label, best: label ?? entry.sound.best, ignored: label === null || undefined };
    entry.unknown = false;
    this.#groups = undefined;
  }

  /** The unknown sounds that recur, the commonest first. */
  groups(): Group[] {
    if (this.#groups) return this.#groups;
    const unknown = this.unknown();
    this.#groups = groupsOf(
      unknown.map(({ embedding }) => embedding),
      { same: SAME_SOUND, apart: APART },
    )
      .filter(({ length }) => length > 1)
      .map((members) => ({ id: unknown[members[0]].sound.id, sounds: members.map((index) => unknown[index].sound) }));
    return this.#groups.sort((a, b) => b.sounds.length - a.sounds.length);
  }

  #makeRoom(...buffers: Buffer[]): void {
    for (const [id, entry] of this.#entries) {
      if (this.#pages.fit(...buffers) && (entry.unknown || id >= this.#nextId - RECENT)) continue;
      this.#entries.delete(id);
      this.#pages.free(entry.wav);
      this.#pages.free(entry.embedding);
      if (entry.unknown) this.#groups = undefined;
    }
  }
}
