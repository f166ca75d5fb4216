// The training targets and loss weights for each hop of a mixed scene.
import type { Scene } from "../../engine/addon.ts";
import { addScaled, normalise, rowsOf } from "../../engine/arrays.ts";
import { BANDS } from "../../engine/spectrum.ts";
import { HOP_FRAMES } from "../../learning/hops.ts";
import type { Layout } from "./layout.ts";
import type { Part } from "./parts.ts";
import { HEADS, LOGIT, OUTPUTS, TARGET_LENGTH } from "./student.ts";

/**
 * In cells of a hop that a sound dominates: the least for it to be audible, and the number at which its weight is
 * halved.
 */
const [AUDIBLE, HALF_CLEAR] = [5, 20];
/**
 * In hops: how long a background that starts counts as foreground, and how long a sound stays the target after its end.
 */
const [NOVEL, LINGER] = [20, 2];
/** The share of a sound's audibility and power that lasts into the next hop. */
const KEPT = 0.8;
/** How much clatter counts beside a sound of its own, in the targets and in the loss. */
const CLATTER = 0.35;
/** The weights of the two embeddings' losses. */
const WEIGHTS = {
  foreground: 1 / TARGET_LENGTH ** 2,
  background: 0.08 / TARGET_LENGTH ** 2,
};

/** A part while it is in the foreground, from hop `first` to `last`, with its fading audibility and power. */
interface Presence {
  part: Part;
  first: number;
  last: number;
  audible: Float32Array;
  loudness: Float32Array;
}

function fading(values: Float32Array): Float32Array {
  for (let hop = 1; hop < values.length; hop++) values[hop] = Math.max(values[hop], KEPT * values[hop - 1]);
  return values;
}

function presences({ tracks, hops }: Layout, scene: Scene): Presence[] {
  const [audible, loudness] = [rowsOf(scene.audible, hops), rowsOf(scene.loudness, hops)];
  return tracks.flatMap((part, i) => {
    const first = audible[i].findIndex((cells) => cells > AUDIBLE);
    const heardUntil = audible[i].findLastIndex((cells) => cells > AUDIBLE);
    const runs = part.role === "bed" || part.item.kind === "machine";
    if (first < 0 || (runs && (part.at <= 0 || part.decibels < -10))) return [];
    const last = runs ? Math.min(heardUntil, first + NOVEL) : heardUntil;
    return { part, first, last, audible: fading(audible[i]), loudness: fading(loudness[i]) };
  });
}

function shareOf({ role }: Part): number {
  return role === "clatter" ? CLATTER : 1;
}

function isRunning({ role, item, at, power }: Part, hop: number): boolean {
  const frame = hop * HOP_FRAMES;
  return (role === "bed" || item.kind === "machine") && at <= frame && frame < at + power.length / BANDS;
}

/** Writes the sum of the sounds that are on, in which the clear, the loud and the new count most. Gives its weight. */
function foregroundAt(hop: number, all: Presence[], row: Float32Array): number {
  const sounding = all.filter(({ first, last }) => first <= hop && hop <= last);
  const current = sounding.length > 0 ? sounding : all.filter(({ last }) => last < hop && hop <= last + LINGER);
  const loudest = Math.max(...current.map(({ loudness }) => loudness[hop]));
  const embedding = row.subarray(0, HEADS.foreground);
  for (const { part, first, audible, loudness } of current) {
    const clarity = audible[hop] / (audible[hop] + HALF_CLEAR);
    const novelty = 1 + 0.7 * Math.exp((first - hop) / 10);
    addScaled(embedding, part.item.foreground, shareOf(part) * clarity * novelty * (loudness[hop] / loudest) ** 0.22);
  }
  normalise(embedding, TARGET_LENGTH);
  row[LOGIT.activity] = Math.max(
    0,
    ...all.filter(({ first, last }) => first <= hop && hop <= last + 1).map(({ part }) => shareOf(part)),
  );
  row[LOGIT.onset] = Math.max(
    0,
    ...all.filter(({ first }) => hop === first || hop === first + 1).map(({ part }) => shareOf(part)),
  );
  // So that long sounds do not drown short ones in the loss.
  const weightOf = ({ part, first, last }: Presence): number =>
    shareOf(part) * Math.min(1.6, 4 / Math.sqrt(last - first + 1 + LINGER));
  return Math.max(0, ...current.map(weightOf));
}

/**
 * Between sounds, the foreground is the talk or music itself, so that false activity in them matches no other sound.
 */
function lullAt(hop: number, { tracks, style }: Layout, row: Float32Array): number {
  const embedding = row.subarray(0, HEADS.foreground);
  const programmes = tracks.filter((part) => isRunning(part, hop) && part.item.kind !== "machine");
  for (const { item, decibels } of programmes) addScaled(embedding, item.foreground, 10 ** (decibels / 25));
  normalise(embedding, TARGET_LENGTH);
  return programmes.length > 0 ? style.lull : 0;
}

/** Writes the sum of what runs on, in which the loud counts most. Gives its weight. */
function backgroundAt(hop: number, { tracks }: Layout, row: Float32Array): number {
  const frame = hop * HOP_FRAMES;
  const running = tracks.filter((part) => isRunning(part, hop));
  const repeat = tracks.find(({ role }) => role === "repeat");
  if (repeat && frame > repeat.at + NOVEL * HOP_FRAMES) running.push(repeat);
  const loudest = Math.max(...running.map(({ decibels }) => decibels));
  const embedding = row.subarray(HEADS.foreground, HEADS.foreground + HEADS.background);
  for (const { item, decibels, role } of running) {
    // Talk and music count less, so that a machine is still found under them.
    const programme = role === "bed" && item.kind !== "machine";
    addScaled(embedding, item.background, (programme ? 0.6 : 1) * 10 ** ((decibels - loudest) / 25));
    if (programme && decibels > loudest - 15) row[item.kind === "talk" ? LOGIT.talk : LOGIT.music] = 1;
  }
  normalise(embedding, TARGET_LENGTH);
  return Number(running.length > 0);
}

/** The targets [hops × OUTPUTS], and the weight of each head's loss [hops × 3]. */
export function answersFor(layout: Layout, scene: Scene): [targets: Float32Array, weights: Float32Array] {
  const all = presences(layout, scene);
  const [targets, weights] = [new Float32Array(layout.hops * OUTPUTS), new Float32Array(3 * layout.hops)];
  for (const [hop, row] of rowsOf(targets, OUTPUTS).entries()) {
    weights[3 * hop] = WEIGHTS.foreground * (foregroundAt(hop, all, row) || lullAt(hop, layout, row));
    weights[3 * hop + 1] = WEIGHTS.background * backgroundAt(hop, layout, row);
    weights[3 * hop + 2] = layout.style.logits;
  }
  return [targets, weights];
}
