// Draws the single tracks of a scene: sounds, and the backgrounds behind them.
import type { Track } from "../../engine/addon.ts";
import { addScaled, normalise } from "../../engine/arrays.ts";
import type { Random } from "../../engine/random.ts";
import { BANDS } from "../../engine/spectrum.ts";
import { DRY, randomAcoustics } from "../../learning/conditions.ts";
import { HOP_FRAMES } from "../../learning/hops.ts";
import { toPower } from "../../learning/levels.ts";
import type { Kind } from "../corpus/shard.ts";
import type { Style } from "./styles.ts";
import type { Labelled, Material } from "./targets.ts";

/**
 * An "event" comes and goes. A "repeat" is one of a long run of them. "Clatter" is one of the fainter sounds that
 * follow each other without a pause. A "bed" is a background, which may start late.
 */
export interface Part extends Track {
  role: "event" | "repeat" | "clatter" | "bed";
  item: Labelled;
}

export function framesOf({ power }: Track): number {
  return power.length / BANDS;
}

/** `frames` of a background from anywhere in it, going round, and moved up or down by a few bands. */
function stretchOf(levels: Uint8Array, frames: number, random: Random): Uint8Array {
  const stretch = new Uint8Array(frames * BANDS);
  const [first, pace, shift] = [random.below(levels.length / BANDS), random.log(0.85, 1.18), random.below(5) - 2];
  for (let frame = 0; frame < frames; frame++) {
    const from = (Math.floor(first + frame * pace) * BANDS) % levels.length;
    for (let band = 0; band < BANDS; band++)
      stretch[frame * BANDS + band] = levels[from + Math.max(0, Math.min(BANDS - 1, band + shift))];
  }
  return stretch;
}

/** The frames of a sound in a room, without its reverberant tail. */
function spanOf(part: Part): number {
  return Math.max(20, framesOf(part) - 40);
}

/** Levels are in dB, where the usual event has 0. */
export class Parts {
  readonly #takes: Labelled[];
  readonly #beds: (kind: Kind) => Labelled[];
  readonly #lifelike: boolean;
  readonly #frames: number;

  constructor({ takes, backgrounds }: Material, { hops, lifelike }: Style) {
    this.#lifelike = lifelike;
    this.#frames = hops * HOP_FRAMES;
    const byKind = new Map(
      ["talk", "music", "machine"].map((kind) => [kind, backgrounds.filter((bed) => bed.kind === kind)]),
    );
    this.#takes = takes;
    this.#beds = (kind) => (byKind.get(kind)?.length ? (byKind.get(kind) as Labelled[]) : backgrounds);
  }

  bed(kind: Kind, decibels: number, random: Random): Part {
    const item = random.pick(this.#beds(kind));
    const levels = item.views[0];
    const power = toPower(this.#lifelike ? stretchOf(levels, this.#frames, random) : levels);
    const at = -random.below(Math.max(1, power.length / BANDS - this.#frames));
    return { ...randomAcoustics(random, 0), role: "bed", item, power, at, decibels };
  }

  take(index: number, at: number, decibels: number, distant: boolean, random: Random): Part {
    const item = this.#takes[index];
    const acoustics = random.chance(0.3) ? DRY : randomAcoustics(random, distant ? 0 : 0.12);
    return { ...acoustics, role: "event", item, power: toPower(item.views[Number(distant)]), at, decibels };
  }

  /** Short sounds on a beat, as part of this music. The recorded pieces have few drums. */
  drums(music: Part, random: Random): Part {
    const power = new Float32Array(this.#frames * BANDS);
    const beat = random.log(14, 40);
    for (let drums = 1 + random.below(3); drums > 0; drums--) {
      const stroke = toPower(random.pick(this.#takes).views[1].subarray(0, 40 * BANDS));
      const [every, decay, gain] = [beat * random.pick([1, 1, 2, 2, 4]), random.log(3, 12), random.log(0.1, 1)];
      for (let i = 0; i < stroke.length; i++) stroke[i] *= Math.exp(-Math.floor(i / BANDS) / decay);
      normalise(stroke, gain);
      for (let at = random.below(2) * beat; at < this.#frames; at += every) {
        const rest = power.subarray(Math.floor(at) * BANDS).subarray(0, stroke.length);
        if (random.chance(0.9)) addScaled(rest, stroke, random.log(0.5, 1));
      }
    }
    return { ...music, power, at: 0, decibels: music.decibels - random.between(3, 15) };
  }

  /** One thing after another, each for some seconds: a sound again and again, or something that runs. */
  clatter(level: number, random: Random): Part[] {
    const parts: Part[] = [];
    for (let at = -random.below(300); at < this.#frames; ) {
      const [end, decibels] = [at + 100 + random.below(400), level + random.between(-2, 2)];
      if (random.chance(0.4)) {
        const bed = this.bed("machine", decibels, random);
        parts.push({ ...bed, role: "clatter", at, power: bed.power.subarray(0, (end - at) * BANDS) });
        at = end;
      }
      for (let index = random.below(this.#takes.length); at < end; index ^= 1) {
        parts.push({ ...this.take(index, at, decibels, true, random), role: "clatter" });
        at += spanOf(parts[parts.length - 1]);
      }
    }
    return parts;
  }

  /** Sounds of their own, without a pause. */
  sequence(level: number, random: Random): Part[] {
    const parts: Part[] = [];
    for (let at = -random.below(100), index = 0; at < this.#frames; at += spanOf(parts[parts.length - 1])) {
      index = parts.length > 0 && random.chance(0.5) ? index ^ 1 : random.below(this.#takes.length);
      parts.push(this.take(index, at, level + random.between(-3, 3), true, random));
    }
    return parts;
  }

  /** A background that starts within the scene, or stops in it, or both. */
  switched(random: Random): Part {
    const bed = this.bed(random.pick<Kind>(["machine", "machine", "talk", "music"]), random.between(-10, 6), random);
    const at = random.chance(0.75) ? random.below(this.#frames - 200) + 20 : 0;
    const frames = at === 0 || random.chance(0.3) ? 250 + random.below(300) : this.#frames;
    const power = bed.power.subarray(0, frames * BANDS);
    const ramp = random.log(1, 60) * BANDS;
    for (let i = 0; i < ramp; i++) {
      power[i] *= at > 0 ? (i / ramp) ** 2 : 1;
      power[power.length - 1 - i] *= (i / ramp) ** 2;
    }
    return { ...bed, power, at };
  }

  /** The faint noise of a clip that is framed in digital silence. */
  recordedWith(event: Part, random: Random): Part {
    const bed = this.bed("machine", event.decibels - random.between(18, 45), random);
    const lead = random.below(40);
    return {
      ...bed,
      at: event.at - lead,
      power: bed.power.subarray(0, (lead + framesOf(event) + random.below(40)) * BANDS),
    };
  }
}
