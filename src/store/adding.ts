// Teaching takes into a store.
import { encodeWav } from "../engine/codecs.ts";
import { PinnaError } from "../errors.ts";
import { clipId } from "./clip-id.ts";
import { soundsOf } from "./manifest.ts";
import { Placement } from "./placement.ts";
import type { Edit } from "./store.ts";

/** One example on its way into the store. `label` is null for one to ignore; `name` says where it came from. */
export interface Take {
  label: string | null;
  name: string;
  samples: Float32Array;
}

export interface KeptTake {
  /** As the store spells it. */
  label: string | null;
  name: string;
  id: string;
  /** False if the store already held this very clip under this label. */
  added: boolean;
}

/** Stores the takes one at a time, and tells `onKept` of each. A clip that another sound holds moves over. */
export function addingTakes(
  takes: AsyncIterable<Take>,
  onKept: (take: KeptTake) => void,
  warn: (message: string) => void,
): Edit {
  return async (manifest, keep) => {
    const placement = new Placement(manifest);
    const moves: string[] = [];
    for await (const { label: typed, name, samples } of takes) {
      const wav = encodeWav(samples);
      const id = clipId(wav);
      const was = placement.labelOf(id);
      const sound = placement.place(id, typed === null ? null : { label: typed });
      const label = placement.labelOf(id) as string | null;
      if (was !== undefined && was !== label)
        moves.push(`${name} was ${was === null ? "ignored" : `an example of "${was}"`} and no longer is`);
      // Written even if it is known, which repairs a damaged clip.
      await keep(sound, id, wav);
      onKept({ label, name, id, added: was !== label });
    }
    const silenced = soundsOf(manifest).find(({ clips }) => clips.every((id) => placement.labelOf(id) === null));
    if (silenced) {
      throw new PinnaError(
        "invalid-argument",
        `ignoring that would leave "${silenced.label}" without an example; teach it another first, or forget the sound`,
      );
    }
    for (const move of moves) warn(move);
    return placement.manifest;
  };
}
