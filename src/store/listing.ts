// What a store holds, as users see it: each sound with its takes' dates and lengths.
import { statSync } from "node:fs";
import { RATE } from "../engine/spectrum.ts";
import {
  clipsOf,
  IGNORED,
  type LiveClip,
  liveClips,
  type Manifest,
  type Sound,
  soundNamed,
  soundsOf,
} from "./manifest.ts";
import type { Recordings } from "./recordings.ts";

const WAV_HEADER_BYTES = 44;
const BYTES_A_SECOND = 2 * RATE;

export interface TaughtTake {
  id: string;
  /** When, in ISO 8601. */
  taught: string;
  /** 0 if its file is missing. */
  seconds: number;
}

export interface TaughtSound extends Sound {
  /** Oldest first, like `clips`. */
  takes: TaughtTake[];
}

/** A take from a store that kept no dates gets that of its file. */
function takeOf(recordings: Recordings, { id, sound, taught }: LiveClip): TaughtTake {
  const { size = WAV_HEADER_BYTES, mtimeMs = 0 } =
    statSync(recordings.pathOf(sound, id), { throwIfNoEntry: false }) ?? {};
  const seconds = Math.max(0, Math.round((1000 * (size - WAV_HEADER_BYTES)) / BYTES_A_SECOND) / 1000);
  return { id, taught: new Date(taught ?? mtimeMs).toISOString(), seconds };
}

function takesBy(recordings: Recordings, manifest: Manifest): (id: string) => TaughtTake {
  const clips = new Map(liveClips(manifest).map((clip) => [clip.id, clip]));
  return (id) => takeOf(recordings, clips.get(id) as LiveClip);
}

export function listSounds(recordings: Recordings, manifest: Manifest): TaughtSound[] {
  const take = takesBy(recordings, manifest);
  return soundsOf(manifest).map((sound) => ({ ...sound, takes: sound.clips.map(take) }));
}

export function listSound(recordings: Recordings, manifest: Manifest, label: string): TaughtSound {
  const sound = soundNamed(manifest, label);
  return { ...sound, takes: sound.clips.map(takesBy(recordings, manifest)) };
}

export function listIgnored(recordings: Recordings, manifest: Manifest): TaughtTake[] {
  return clipsOf(manifest, IGNORED).map(takesBy(recordings, manifest));
}
