// A manifest as JSON, and the migration from format 1.
import * as v from "valibot";
import { PinnaError } from "../errors.ts";
import { checked, checkedJson, numberWithin, wholeNumber } from "../schema.ts";
import { isCleanLabel } from "./label.ts";
import { labelKey } from "./label-key.ts";
import {
  EMPTY,
  ID,
  IGNORED,
  LAST_DATE,
  type Manifest,
  merged,
  type Records,
  type SoundRecord,
  soundsOf,
} from "./manifest.ts";

const FORMAT = 2;

const Id = v.pipe(v.string(), v.regex(ID));
const Owner = v.union([Id, v.literal(IGNORED), v.null()]);
const Revision = wholeNumber(0, 2 ** 48);
const Taught = v.optional(wholeNumber(0, LAST_DATE));
const Sound = v.object({
  id: Id,
  label: v.pipe(v.string(), v.check(isCleanLabel, "not a valid label")),
  revision: Revision,
  renamed: v.optional(Id),
  twin: v.optional(v.literal(true)),
  adjusted: v.optional(
    v.object({ sensitivity: v.optional(numberWithin(0, 1)), paused: v.optional(v.literal(true)), revision: Revision }),
  ),
});

interface Listing {
  sounds: SoundRecord[];
  clips: { id: string; tag?: string; sound: string | null }[];
}

function isConsistent({ sounds, clips }: Listing): boolean {
  const owners = new Set([null, IGNORED, ...sounds.map(({ id }) => id)]);
  const keys = new Set(clips.map(({ id, tag }) => id + tag));
  return (
    owners.size === sounds.length + 2 && keys.size === clips.length && clips.every(({ sound }) => owners.has(sound))
  );
}

const consistent = <Value extends Listing>(): v.CheckAction<Value, string> =>
  v.check((value: Value) => isConsistent(value), "an id occurs twice, or a clip belongs to no sound");

const Format1 = v.pipe(
  v.object({
    format: v.literal(1),
    sounds: v.array(Sound),
    clips: v.array(v.object({ id: Id, sound: Owner, revision: Revision })),
  }),
  consistent(),
);

const Step = v.pipe(
  v.object({ sounds: v.array(Sound), clips: v.array(v.object({ id: Id, sound: Owner, taught: Taught })) }),
  consistent(),
);

const Format2 = v.pipe(
  v.object({
    format: v.literal(FORMAT),
    sounds: v.array(Sound),
    clips: v.array(
      v.object({
        id: Id,
        tag: v.pipe(v.string(), v.regex(/^\w{1,8}$/)),
        sound: Owner,
        revision: Revision,
        taught: Taught,
      }),
    ),
    history: v.optional(v.array(Step), []),
  }),
  consistent(),
);

/**
 * Every robot gives a format 1 record the same tag. Its deletions are dropped: they do not say which teaching they
 * cancel, so they could delete one that nobody forgot.
 */
export function fromFormat1({ sounds, clips }: Omit<v.InferOutput<typeof Format1>, "format">): Manifest {
  const manifest = merged(EMPTY, {
    sounds,
    clips: clips.flatMap(({ id, sound, revision }) => (sound ? [{ id, tag: sound.slice(0, 8), sound, revision }] : [])),
  });
  const spellings = new Map<string, number>();
  for (const key of soundsOf(manifest).map(({ label }) => labelKey(label)))
    spellings.set(key, (spellings.get(key) ?? 0) + 1);
  const twins = sounds.filter(({ label }) => (spellings.get(labelKey(label)) ?? 0) > 1);
  return {
    ...manifest,
    sounds: manifest.sounds.map((each) => (twins.includes(each) ? { ...each, twin: true } : each)),
  };
}

/** Throws "unsupported" for a later format, and "bad-store" for anything else that is wrong. */
export function parseManifest(bytes: Uint8Array, source: string): Manifest {
  const value = checkedJson(v.looseObject({ format: v.number() }), bytes, source, "bad-store");
  if (value.format > FORMAT) {
    throw new PinnaError(
      "unsupported",
      `${source} was written by a newer Pinna (format ${value.format}; this one reads ${FORMAT}). Upgrade Pinna to open it.`,
    );
  }
  if (value.format === 1) return fromFormat1(checked(Format1, value, source, "bad-store"));
  const { history, ...records } = checked(Format2, value, source, "bad-store");
  return merged({ ...EMPTY, history }, records);
}

export function manifestJson(manifest: Records | Manifest, indent?: number): string {
  return JSON.stringify({ format: FORMAT, ...manifest }, null, indent);
}
