// Sorts the taught sounds into families, within which only a check of the audio can tell them apart.
import type { Family } from "../../patterns/family.ts";
import { isPitched, type Pattern } from "../../patterns/pattern.ts";
import { detuning } from "../../patterns/pitch.ts";
import { type Members, StrokeFamily } from "../../patterns/stroke-family.ts";
import { WordFamily } from "../../patterns/word-family.ts";
import type { Structure } from "./structure.ts";

/** The cosines between prototypes from which patterns are checked together, and a loose sound can stand in for one. */
const [KIN, TWIN] = [0.6, 0.8];

/** Whether there is more to check than the embedding sees. A lone stroke has a count only beside other counts. */
function isFixed(pattern?: Pattern): pattern is Pattern {
  return pattern !== undefined && (isPitched(pattern) || pattern.gaps.length > 0);
}

function shareATone(a: Pattern, b: Pattern): boolean {
  const tones = b.voices.flatMap(({ hz }) => hz ?? []);
  return a.voices.some(({ hz }) => hz !== undefined && Math.abs(detuning(tones, hz)) < 0.1);
}

/** Each group lists sounds. `similarities` gives the cosine from one sound's prototype to each. */
export function groupsOf(sounds: Structure[], similarities: (sound: number) => Float32Array): number[][] {
  let groups: number[][] = [];
  for (const [sound, { pattern }] of sounds.entries()) {
    if (!isFixed(pattern)) continue;
    const cosines = similarities(sound);
    const kin = [...sounds.keys()].filter((other) => {
      const { pattern: theirs, word } = sounds[other];
      return isFixed(theirs) ? cosines[other] > KIN || shareATone(pattern, theirs) : !word && cosines[other] > TWIN;
    });
    const joined = groups.filter((group) => group.some((member) => kin.includes(member)));
    groups = [...groups.filter((group) => !joined.includes(group)), [...new Set([...kin, ...joined.flat()])]];
  }
  // A sound that makes long pauses is followed through them.
  const pausing = [...sounds.keys()].filter((sound) => sounds[sound].pattern?.pause && !groups.flat().includes(sound));
  return [...groups, ...pausing.map((sound) => [sound])].map((group) => group.sort((a, b) => a - b));
}

export function strokeFamilyOf(
  group: number[],
  sounds: Structure[],
  ignoring: Pick<Members, "ignoredCounts" | "ignoresLookAlikes">,
): Family {
  const members: Members = { patterns: new Map(), loose: new Map(), ...ignoring };
  for (const sound of group) {
    const { pattern } = sounds[sound];
    if (pattern && pattern.voices.length > 0) members.patterns.set(sound, pattern);
    else members.loose.set(sound, pattern?.pause ?? 0);
  }
  return new StrokeFamily(members);
}

export function wordFamilyOf(sounds: Structure[]): Family {
  return new WordFamily(new Map(sounds.flatMap(({ word }, sound) => (word ? [[sound, word] as const] : []))));
}
