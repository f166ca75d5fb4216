import { randomBytes } from "node:crypto";
import { LIMITS, requireAtMost } from "../limits.ts";
import { withoutClips } from "./changes.ts";
import { labelAmong, requireVisible } from "./label.ts";
import {
  type ClipRecord,
  IGNORED,
  type LiveClip,
  liveClips,
  liveSounds,
  type Manifest,
  merged,
  nextRevision,
  type SoundRecord,
} from "./manifest.ts";

/** A label, with the sound's id if it had one before. Null stands for the ignored examples. */
export type Destination = { id?: string; label: string; twin?: true } | null;

/** Works out which sound each clip of one change joins, and the manifest that results. */
export class Placement {
  readonly #before: Manifest;
  readonly #revision: number;
  readonly #tag = randomBytes(4).toString("hex");
  readonly #held: Map<string, LiveClip>;
  readonly #labels: Map<string, string>;
  readonly #byLabel: Map<string, SoundRecord>;
  readonly #sounds: SoundRecord[] = [];
  readonly #placed = new Map<string, LiveClip>();

  constructor(manifest: Manifest) {
    const sounds = liveSounds(manifest);
    this.#before = manifest;
    this.#revision = nextRevision(manifest);
    this.#held = new Map(liveClips(manifest).map((clip) => [clip.id, clip]));
    this.#labels = new Map(sounds.map(({ id, label }) => [id, label]));
    this.#byLabel = new Map(sounds.toReversed().map((sound) => [sound.label, sound]));
  }

  /** Null for an ignored clip, and undefined for one that is not held. */
  labelOf(id: string): string | null | undefined {
    const clip = this.#held.get(id);
    return clip && (this.#labels.get(clip.sound) ?? null);
  }

  /** Teaches the clip, which leaves any other sound. Returns its sound's id. */
  place(id: string, destination: Destination): string {
    const sound = destination === null ? IGNORED : this.#soundFor(destination);
    if (this.labelOf(id) === (this.#labels.get(sound) ?? null)) return this.repeat(id);
    return this.#write({ id, tag: this.#tag, sound, revision: this.#revision });
  }

  /** Teaches a clip again where it is, which outweighs a forget that has not arrived yet. Returns its sound's id. */
  repeat(id: string): string {
    return this.#write({ ...(this.#held.get(id) as LiveClip), revision: this.#revision });
  }

  get manifest(): Manifest {
    const clips = [...this.#placed.values()];
    const moved = clips.filter(({ tag }) => tag === this.#tag);
    // Ignoring is this robot's own affair, so it drops the clip's teachings here and cancels none elsewhere.
    const ignored = new Set(moved.filter(({ sound }) => sound === IGNORED).map(({ id }) => id));
    const stays = ({ id, sound }: ClipRecord): boolean => sound === null || !ignored.has(id);
    const rest = withoutClips(
      { ...this.#before, clips: this.#before.clips.filter(stays) },
      moved.map(({ id }) => id),
    );
    return merged(rest, { sounds: this.#sounds, clips });
  }

  #write(clip: LiveClip): string {
    this.#held.set(clip.id, clip);
    this.#placed.set(clip.id, clip);
    requireAtMost(this.#held.size, LIMITS.examples, "examples in a store");
    return clip.sound;
  }

  /** A sound that comes back keeps its id even where its label is in use, so that a merge can still be undone. */
  #soundFor({ id, label: given, twin }: NonNullable<Destination>): string {
    if (id !== undefined && this.#labels.has(id)) return id;
    const label = twin ? given : (labelAmong(this.#byLabel.keys(), given) ?? given);
    const known = this.#byLabel.get(label);
    if (id === undefined && known) return known.id;
    if (id === undefined) requireVisible(label);
    const fits = (old: SoundRecord): boolean =>
      old.id === id && old.label === label && (!known || old.renamed === known.renamed);
    const fresh = { id: id ?? randomBytes(12).toString("hex"), label, revision: this.#revision };
    const record = this.#before.sounds.find(fits) ?? { ...fresh, renamed: known?.renamed, twin };
    this.#sounds.push(record);
    this.#labels.set(record.id, label);
    this.#byLabel.set(label, known ?? record);
    requireAtMost(this.#byLabel.size, LIMITS.sounds, "sounds in a store");
    return record.id;
  }
}
