// Lays sounds out in time, and scores what a subject detects among them.
import { quantile } from "../../engine/arrays.ts";
import type { Random } from "../../engine/random.ts";
import { RATE } from "../../engine/spectrum.ts";
import { mixInto } from "../../synth/mixing.ts";
import { retrieval, share } from "../metrics.ts";
import type { Detection } from "./player.ts";

export interface Cue {
  /** Null for a sound that must get no name. */
  label: string | null;
  samples: Float32Array;
  /** Seconds after the start of the cue before, which it may overlap. By default it follows a pause. */
  after?: number;
}

/** Times are in seconds. */
export interface PlayedSound {
  label: string | null;
  start: number;
  end: number;
}

export interface Scene {
  sounds: (PlayedSound & Cue)[];
  /** In samples. */
  length: number;
}

const LEAD_SECONDS = 5;

/** `pause` is the range of the seconds between sounds. */
export function sceneOf(cues: Cue[], pause: [number, number], random: Random): Scene {
  let [start, free] = [0, LEAD_SECONDS];
  const sounds = cues.map((cue) => {
    start = cue.after === undefined ? free : start + cue.after;
    const end = start + cue.samples.length / RATE;
    free = Math.max(free, end + random.between(...pause));
    return { ...cue, start, end };
  });
  return { sounds, length: Math.ceil(free * RATE) };
}

/** Adds the scene's sounds to the background in place. */
export function mixed({ sounds }: Scene, background: Float32Array): Float32Array {
  for (const { samples, start } of sounds) mixInto(background, samples, Math.round(start * RATE));
  return background;
}

export type Match = (detection: Detection, sound: PlayedSound) => boolean;

export const overlapping: Match = (detection, sound) => detection.start < sound.end && sound.start < detection.end;

/** It also begins within half a second of the sound, and outlasts it by a second at most. */
export const wellTimed: Match = (detection, sound) =>
  overlapping(detection, sound) && Math.abs(detection.start - sound.start) <= 0.5 && detection.end <= sound.end + 1;

/** Gives each sound the first detection that has its label, matches it, and is not yet taken. */
export function hitsAmong<Sound extends PlayedSound>(
  sounds: Sound[],
  detections: Detection[],
  matches: Match = overlapping,
): { sound: Sound; detection: Detection }[] {
  const unused = [...detections];
  return sounds.flatMap((sound) => {
    const index = unused.findIndex((detection) => detection.label === sound.label && matches(detection, sound));
    return index < 0 ? [] : [{ sound, detection: unused.splice(index, 1)[0] }];
  });
}

/** Every detection that is no hit is false. */
export function scoreScene(
  sounds: PlayedSound[],
  detections: Detection[],
  matches: Match = overlapping,
): { f: number; misnamed?: number; delayMs?: number } {
  const [wanted, others] = [true, false].map((taught) => sounds.filter(({ label }) => (label !== null) === taught));
  const hits = hitsAmong(wanted, detections, matches);
  const delays = hits.flatMap(({ sound, detection: { reported } }) =>
    reported === undefined ? [] : 1000 * (reported - sound.start),
  );
  const named = (sound: PlayedSound): boolean => detections.some((detection) => overlapping(detection, sound));
  return {
    f: retrieval(hits.length, detections.length, wanted.length).f,
    misnamed: others.length > 0 ? share(others, named) : undefined,
    delayMs: delays.length > 0 ? quantile(delays, 0.5) : undefined,
  };
}
