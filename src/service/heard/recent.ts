import { PinnaError } from "../../errors.ts";
import { recurringSounds } from "../../learning/grouping.ts";
import type { SoundEvent } from "../../runtime/detections.ts";
import type { Answer } from "../../runtime/model-manager.ts";
import type { Group, HeardSound } from "../messages.ts";
import { type Paged, PagePool } from "./page-pool.ts";

const MOST_BYTES = 8 << 20;
const RECENT = 30;

/** An answer that replaces the one that a sound got when it was heard. */
export type Revision = Answer & Pick<HeardSound, "corrected">;

interface Entry {
  /** As it was heard, but for later renames. */
  heard: HeardSound;
  revision?: Revision;
  /** The id of the example in the store that it was taught as, or with. */
  example?: string;
  wav: Paged;
  /** Only a sound that was unknown when it was heard has one. */
  embedding?: Paged;
  listed: boolean;
}

function soundOf({ heard, revision }: Entry): HeardSound {
  return revision ? { ...heard, ignored: undefined, paused: undefined, ...revision } : heard;
}

/** Whether the answer is neither a name, nor an ignored or paused sound. */
export function isUnknown({ label, ignored, paused }: Answer): boolean {
  return label === null && !ignored && !paused;
}

/** The sounds that were heard last, with their audio, and older unknown ones as far as they fit. All of it is in memory. */
export class RecentSounds {
  readonly #entries = new Map<number, Entry>();
  readonly #pages = new PagePool(MOST_BYTES);
  #groups?: Group[];
  // Ids go on from the clock, so that one from before a restart never means another sound.
  #nextId = Math.floor(Date.now() / 1000) % 1e6;

  /** Only a sound with an `embedding` joins a group. One that is not `listed` is left out of `recent`. */
  add(event: SoundEvent, wav: Buffer, embedding?: Float32Array, listed = true): HeardSound {
    const heard = { ...event, id: this.#nextId++ };
    const point = embedding && Buffer.from(embedding.buffer, embedding.byteOffset, embedding.byteLength);
    this.#makeRoom(wav, ...(point ? [point] : []));
    this.#entries.set(heard.id, {
      heard,
      wav: this.#pages.write(wav),
      embedding: point && this.#pages.write(point),
      listed,
    });
    if (embedding) this.#groups = undefined;
    return heard;
  }

  /** Gives a sound that was reported as ongoing its end, and all of its audio if `wav` is given. */
  complete(id: number, end: number, wav?: Buffer): void {
    if (wav) this.#makeRoom(wav);
    const entry = this.#entries.get(id);
    if (!entry) return;
    if (wav) {
      this.#pages.free(entry.wav);
      entry.wav = this.#pages.write(wav);
    }
    entry.heard = { ...entry.heard, end, ongoing: undefined };
    if (entry.embedding) this.#groups = undefined;
  }

  /** Keeps a sound that turned out to be talk or music out of the groups. */
  ungroup(id: number): void {
    const entry = this.#entries.get(id);
    if (!entry?.embedding) return;
    this.#pages.free(entry.embedding);
    [entry.embedding, this.#groups] = [undefined, undefined];
  }

  /** Newest first. */
  recent(): HeardSound[] {
    return [...this.#entries.values()]
      .filter(({ listed }) => listed)
      .slice(-RECENT)
      .map(soundOf)
      .reverse();
  }

  unknown(): { sound: HeardSound; embedding: Float32Array }[] {
    return [...this.#entries.values()].flatMap(({ heard, revision, embedding }) =>
      embedding && !revision ? { sound: heard, embedding: new Float32Array(this.#pages.read(embedding).buffer) } : [],
    );
  }

  /** The unknown sounds that recur, the commonest first. */
  groups(): Group[] {
    if (this.#groups) return this.#groups;
    const unknown = this.unknown();
    this.#groups = recurringSounds(unknown.map(({ embedding }) => embedding)).map((members) => ({
      id: unknown[members[0]].sound.id,
      sounds: members.map((index) => unknown[index].sound),
    }));
    return this.#groups;
  }

  /** The sound with its present answer, if it is still in memory. */
  get(id: number): HeardSound | undefined {
    const entry = this.#entries.get(id);
    return entry && soundOf(entry);
  }

  wavOf(id: number): Buffer {
    const entry = this.#entries.get(id);
    if (!entry) throw new PinnaError("no-such-sound", `sound ${id} is no longer in memory`);
    return this.#pages.read(entry.wav);
  }

  /** The sounds whose answer a change to the store can alter: those that were unknown, and those that were taught. */
  revisable(): { id: number; wasUnknown: boolean; example?: string }[] {
    return [...this.#entries.values()]
      .filter(({ embedding, example }) => embedding || example)
      .map(({ heard, embedding, example }) => ({ id: heard.id, wasUnknown: Boolean(embedding), example }));
  }

  markTaught(id: number, example: string): void {
    const entry = this.#entries.get(id);
    if (entry) entry.example = example;
  }

  /** Without a revision, the sound gets back the answer that it was heard with. */
  revise(id: number, revision: Revision | undefined): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    if (entry.embedding && Boolean(revision) !== Boolean(entry.revision)) this.#groups = undefined;
    entry.revision = revision;
  }

  /** `renames` gives the new label for each old one. */
  rename(renames: Map<string | null, string>): void {
    const renamed = <Named extends Answer>(answer: Named): Named => ({
      ...answer,
      label: renames.get(answer.label) ?? answer.label,
      best: renames.get(answer.best) ?? answer.best,
    });
    for (const entry of this.#entries.values()) {
      entry.heard = renamed(entry.heard);
      entry.revision &&= renamed(entry.revision);
    }
    this.#groups = undefined;
  }

  /** Drops what is neither recent nor was unknown, and then the oldest until these buffers fit. */
  #makeRoom(...buffers: Buffer[]): void {
    for (const [id, entry] of this.#entries) {
      if (this.#pages.fit(...buffers) && (entry.embedding || id >= this.#nextId - RECENT)) continue;
      this.ungroup(id);
      this.#entries.delete(id);
      this.#pages.free(entry.wav);
    }
  }
}
