import * as v from "valibot";
import type { HeardSound, Timeline } from "../messages.ts";

const SLOT_SECONDS = 600;
const SLOTS = 144;

interface Tally {
  count: number;
  seconds: number;
}

/** For each label, the slots since 1970 in which it was heard, as [slot, count, seconds]. */
export const SavedHistory = v.array(
  v.tuple([v.nullable(v.string()), v.array(v.tuple([v.number(), v.number(), v.number()]))]),
);
type SavedHistory = v.InferOutput<typeof SavedHistory>;

function slotAt(seconds: number): number {
  return Math.floor(seconds / SLOT_SECONDS);
}

/** Seconds since 1970 at which a sound began. */
function beginningOf({ time }: HeardSound): number {
  return Date.parse(time as string) / 1000;
}

/** How often and how long each sound was heard in the last day, in slots of ten minutes. It holds no audio. */
export class History {
  /** By label, which is null for the unknown sounds, and then by slot. */
  readonly #tallies = new Map<string | null, Map<number, Tally>>();

  /** Counts a sound that has ended. With a `weight` of -1, takes it out again. */
  add(sound: HeardSound, weight = 1): void {
    if (sound.ignored || sound.paused) return;
    const begin = beginningOf(sound);
    const end = begin + Math.max(0, sound.end - sound.start);
    for (let slot = Math.max(slotAt(begin), slotAt(end) - SLOTS); slot <= slotAt(end); slot++) {
      const seconds = Math.min(end, (slot + 1) * SLOT_SECONDS) - Math.max(begin, slot * SLOT_SECONDS);
      this.#tally(sound.label, slot, { count: slot === slotAt(begin) ? weight : 0, seconds: weight * seconds });
    }
    this.#prune();
  }

  /** `renames` gives the new label for each old one. Sounds that come to share a label are added up. */
  rename(renames: Map<string | null, string>): void {
    const saved = this.save();
    this.#tallies.clear();
    this.load(saved.map(([label, slots]) => [renames.get(label) ?? label, slots]));
  }

  save(): SavedHistory {
    return [...this.#tallies].map(([label, slots]) => [
      label,
      [...slots].map(([slot, { count, seconds }]) => [slot, count, seconds]),
    ]);
  }

  load(saved: SavedHistory): void {
    for (const [label, slots] of saved)
      for (const [slot, count, seconds] of slots) this.#tally(label, slot, { count, seconds });
  }

  /** The last day, with the `ongoing` sounds counted up to now. Unknown sounds come last. */
  timeline(ongoing: HeardSound[]): Omit<Timeline, "kept"> {
    const [now, all] = [Date.now() / 1000, new History()];
    all.load(this.save());
    for (const sound of ongoing) all.add({ ...sound, end: sound.start + now - beginningOf(sound) });
    const first = slotAt(now) - SLOTS + 1;
    const sounds = all.save().map(([label, slots]) => ({
      label,
      heard: slots
        .map(([slot, count, seconds]) => ({ slot: slot - first, count, seconds: Math.round(10 * seconds) / 10 }))
        .filter(({ slot }) => slot >= 0 && slot < SLOTS)
        .sort((a, b) => a.slot - b.slot),
    }));
    return {
      from: new Date(1000 * first * SLOT_SECONDS).toISOString(),
      slotSeconds: SLOT_SECONDS,
      slots: SLOTS,
      sounds: sounds
        .filter(({ heard }) => heard.length > 0)
        .sort((a, b) => (b.label === null || (a.label !== null && a.label < b.label) ? -1 : 1)),
    };
  }

  #tally(label: string | null, slot: number, more: Tally): void {
    const slots = this.#tallies.get(label) ?? new Map<number, Tally>();
    const { count, seconds } = slots.get(slot) ?? { count: 0, seconds: 0 };
    const sum = { count: Math.max(0, count + more.count), seconds: Math.max(0, seconds + more.seconds) };
    if (sum.count > 0 || sum.seconds > 1e-3) slots.set(slot, sum);
    else slots.delete(slot);
    this.#tallies.set(label, slots);
  }

  /** A board without a clock may boot in the past, so slots up to a day ahead are kept too. */
  #prune(): void {
    const now = slotAt(Date.now() / 1000);
    for (const [label, slots] of this.#tallies) {
      for (const slot of slots.keys()) if (Math.abs(slot - now) >= SLOTS) slots.delete(slot);
      if (slots.size === 0) this.#tallies.delete(label);
    }
  }
}
