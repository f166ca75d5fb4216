// Taking changes back. Each is a new change, so it spreads through a swarm like any other.
import { PinnaError } from "../errors.ts";
import { counted } from "../text.ts";
import { readjusted, relabelled, withoutClips } from "./changes.ts";
import { liveSounds, type Manifest } from "./manifest.ts";
import { type EarlierClip, Placement } from "./placement.ts";
import type { Edit, Keep, Store } from "./store.ts";
import { trashedAs } from "./trash.ts";

type Warn = (message: string) => void;

/** Teaches the clips again from their files, wherever those lie. */
async function broughtBack(
  store: Store,
  manifest: Manifest,
  clips: EarlierClip[],
  keep: Keep,
  warn: Warn,
): Promise<Manifest> {
  const [placement, find] = [new Placement(manifest), store.recordings.finder()];
  let lost = 0;
  for (const clip of clips) {
    const wav = await find(clip.id);
    if (wav) await keep(placement.placeAgain(clip), clip.id, wav);
    else lost++;
  }
  if (lost > 0) warn(`${counted(lost, "example")} cannot come back: erased from the trash, or damaged`);
  return placement.manifest;
}

/** Takes back the last change that has not been taken back yet. */
export function undoing(store: Store, warn: Warn): Edit {
  return async (manifest, keep) => {
    const step = manifest.history.at(-1);
    if (!step) throw new PinnaError("nothing-to-undo", "there is no change to undo");
    const rest = withoutClips(
      { ...manifest, history: manifest.history.slice(0, -1) },
      step.clips.map(({ id }) => id),
    );
    const labels = new Map(liveSounds(rest).map(({ id, label }) => [id, label]));
    const renames = step.sounds.filter(({ id, label }) => (labels.get(id) ?? label) !== label);
    const sounds = new Map(step.sounds.map((sound) => [sound.id, sound]));
    const clips = step.clips.flatMap(({ id, sound, taught }) =>
      sound ? [{ id, destination: sounds.get(sound) ?? null, taught }] : [],
    );
    const restored = await broughtBack(store, relabelled(rest, renames), clips, keep, warn);
    return readjusted(restored, new Map(step.sounds.map(({ id, adjusted }) => [id, adjusted])));
  };
}

/** Brings back what was last forgotten under this label, or of the ignored examples. */
export function restoring(store: Store, typed: string | null, warn: Warn): Edit {
  return async (manifest, keep) => {
    const [{ id, label, clips }] = trashedAs(store.trash(), typed);
    const destination = label === null ? null : { ...manifest.sounds.find((each) => each.id === id), id, label };
    const dates = new Map(
      manifest.clips.toSorted((a, b) => a.revision - b.revision).map((clip) => [clip.id, clip.taught]),
    );
    return broughtBack(
      store,
      manifest,
      clips.map((clip) => ({ id: clip, destination, taught: dates.get(clip) })),
      keep,
      warn,
    );
  };
}
