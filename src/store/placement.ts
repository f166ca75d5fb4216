import { randomBytes } from "node:crypto";
import { LIMITS, requireAtMost } from "../limits.ts";
import { withoutClips } from "./changes.ts";
import { labelAmong, requireVisible } from "./label.ts";
import {
  type Adjustment,
  adjustedSounds,
  adjustmentOf,
  type ClipRecord,
  IGNORED,
  LAST_DATE,
  type LiveClip,
  liveClips,
  type Manifest,
  merged,
  nextRevision,
  type SoundRecord,
  sameAdjustment,
} from "./manifest.ts";

/** A label, with the sound's id and adjustment if it had them before. Null stands for the ignored examples. */
export type Destination = { id?: string; label: string; twin?: true; adjusted?: Adjustment } | null;

/** A clip that was taught before, here or in another store. It keeps its date. */
export interface EarlierClip {
  id: string;
  destination: Destination;
  taught?: number;
}

/** Works out which sound each clip of one change joins, and the manifest that results. */
export class Placement {
  readonly #before: Manifest;
  readonly #revision: number;
  readonly #tag = randomBytes(4).toString("hex");
  readonly #held: Map<string, LiveClip>;
  readonly #labels: Map<string, string>;
  readonly #byLabel: Map<string, SoundRecord>;
  readonly #sounds: SoundRecord[] = [];
  /** The date of each label's newest clip. Undefined stands for the ignored examples. */
  readonly #newest: Map<string | undefined, number>;
  readonly #placed = new Map<string, LiveClip>();

  constructor(manifest: Manifest) {
    const sounds = adjustedSounds(manifest);
    this.#before = manifest;
    this.#revision = nextRevision(manifest);
    this.#held = new Map(liveClips(manifest).map((clip) => [clip.id, clip]));
    this.#labels = new Map(sounds.map(({ id, label }) => [id, label]));
    this.#byLabel = new Map(sounds.toReversed().map((sound) => [sound.label, sound]));
    this.#newest = new Map([...this.#held.values()].map(({ sound, taught = 0 }) => [this.#labels.get(sound), taught]));
  }

  /** Null for an ignored clip, and undefined for one that is not held. */
  labelOf(id: string): string | null | undefined {
    const clip = this.#held.get(id);
    return clip && (this.#labels.get(clip.sound) ?? null);
  }

  /** Teaches the clip, which leaves any other sound. Returns its sound's id. */
  place(id: string, destination: Destination): string {
    const sound = this.#soundFor(destination);
    // A board without a clock may believe that it is earlier than it was, and the order must hold all the same.
    const taught = Math.min(LAST_DATE, Math.max(Date.now(), (this.#newest.get(this.#labels.get(sound)) ?? 0) + 1));
    this.#newest.set(this.#labels.get(sound), taught);
    return this.#move(id, sound, taught);
  }

  /** Like `place`, for a clip that already has a date. */
  placeAgain({ id, destination, taught }: EarlierClip): string {
    return this.#move(id, this.#soundFor(destination), taught);
  }

  /** Raises a held clip's revision, so that it survives another robot's earlier forget. Returns its sound's id. */
  repeat(id: string): string {
    return this.#write({ ...(this.#held.get(id) as LiveClip), revision: this.#revision });
  }

  get manifest(): Manifest {
    const clips = [...this.#placed.values()];
    const moved = clips.filter(({ tag }) => tag === this.#tag);
    // Ignoring is not shared. The clip's teachings are dropped, not marked as forgotten, so other robots keep them.
    const ignored = new Set(moved.filter(({ sound }) => sound === IGNORED).map(({ id }) => id));
    const stays = ({ id, sound }: ClipRecord): boolean => sound === null || !ignored.has(id);
    const rest = withoutClips(
      { ...this.#before, clips: this.#before.clips.filter(stays) },
      moved.map(({ id }) => id),
    );
    return merged(rest, { sounds: this.#sounds, clips });
  }

  #move(id: string, sound: string, taught?: number): string {
    if (this.labelOf(id) === (this.#labels.get(sound) ?? null)) return this.repeat(id);
    return this.#write({ id, tag: this.#tag, sound, revision: this.#revision, taught });
  }

  #write(clip: LiveClip): string {
    this.#held.set(clip.id, clip);
    this.#placed.set(clip.id, clip);
    requireAtMost(this.#held.size, LIMITS.examples, "examples in a store");
    return clip.sound;
  }

  /** A sound that comes back keeps its id even where its label is in use, so that a merge can still be undone. */
  #soundFor(destination: Destination): string {
    if (destination === null) return IGNORED;
    const { id, label: given, twin } = destination;
    if (id !== undefined && this.#labels.has(id)) return id;
    const label = twin ? given : (labelAmong(this.#byLabel.keys(), given) ?? given);
    const known = this.#byLabel.get(label);
    if (id === undefined && known) return known.id;
    if (id === undefined) requireVisible(label);
    const fits = (old: SoundRecord): boolean =>
      old.id === id && old.label === label && (!known || old.renamed === known.renamed);
    const fresh = { id: id ?? randomBytes(12).toString("hex"), label, revision: this.#revision };
    const record: SoundRecord = { ...(this.#before.sounds.find(fits) ?? { ...fresh, renamed: known?.renamed, twin }) };
    // The sound that is here already keeps its adjustment.
    const { adjusted } = known ?? destination;
    if (!sameAdjustment(this.#before.sounds.find((old) => old.id === id)?.adjusted, adjusted))
      record.adjusted = { ...adjustmentOf(adjusted), revision: this.#revision };
    this.#sounds.push(record);
    this.#labels.set(record.id, label);
    this.#byLabel.set(label, known ?? record);
    requireAtMost(this.#byLabel.size, LIMITS.sounds, "sounds in a store");
    return record.id;
  }
}
