// Draws what happens in a scene: which sounds come when and how loud, over what, and through which microphone.
import type { SceneSpec, Track } from "../../engine/addon.ts";
import type { Random } from "../../engine/random.ts";
import { BANDS } from "../../engine/spectrum.ts";
import { DRY, FLAT, randomAcoustics, randomMicrophone } from "../../learning/conditions.ts";
import { HOP_FRAMES } from "../../learning/hops.ts";
import { toPower } from "../corpus/levels.ts";
import type { Kind } from "../corpus/shard.ts";
import type { Labelled, Material } from "./targets.ts";

export const SCENE_HOPS = 96;
const FRAMES = SCENE_HOPS * HOP_FRAMES;

/** An "event" comes and goes. A "repeat" is one of a long run of them. A "bed" is a background, which may start late. */
export interface Part extends Track {
  role: "event" | "repeat" | "bed";
  item: Labelled;
}

export interface Layout extends SceneSpec {
  tracks: Part[];
}

function framesOf({ power }: Track): number {
  return power.length / BANDS;
}

/** Levels are in dB, where the usual event has 0. */
export class Layouts {
  readonly #takes: Labelled[];
  readonly #beds: (kind: Kind) => Labelled[];

  constructor({ takes, backgrounds }: Material) {
    const byKind = new Map(
      ["talk", "music", "machine"].map((kind) => [kind, backgrounds.filter((bed) => bed.kind === kind)]),
    );
    this.#takes = takes;
    this.#beds = (kind) => (byKind.get(kind)?.length ? (byKind.get(kind) as Labelled[]) : backgrounds);
  }

  draw(random: Random): Layout {
    const setting = random.between(0, 1);
    const beds =
      setting < 0.26 ? this.#quiet(random) : setting < 0.52 ? this.#noisy(random) : this.#busy(random, setting < 0.91);
    if (random.chance(0.15)) beds.push(this.#switched(random));
    const tracks = [...beds, ...this.#events(beds, setting < 0.26, random)];
    if (beds.length === 0 && random.chance(0.5))
      tracks.push(...tracks.map((event) => this.#recordedWith(event, random)));
    return {
      hops: SCENE_HOPS,
      tracks,
      ...(random.chance(0.3) ? randomMicrophone(random) : FLAT),
      hiss: random.chance(0.4) ? -300 : random.between(-75, -35),
      seed: random.bits(),
    };
  }

  /** Talk, music or both, and nothing in the foreground. */
  programme(random: Random): Layout {
    return { hops: SCENE_HOPS, tracks: this.#busy(random, true), ...FLAT, hiss: -70, seed: random.bits() };
  }

  #bed(kind: Kind, decibels: number, random: Random): Part {
    const item = random.pick(this.#beds(kind));
    const power = toPower(item.views[0]);
    const at = -random.below(Math.max(1, power.length / BANDS - FRAMES));
    return { ...randomAcoustics(random, 0), role: "bed", item, power, at, decibels };
  }

  #take(index: number, at: number, decibels: number, distant: boolean, random: Random): Part {
    const item = this.#takes[index];
    const acoustics = random.chance(0.3) ? DRY : randomAcoustics(random, distant ? 0 : 0.12);
    return { ...acoustics, role: "event", item, power: toPower(item.views[Number(distant)]), at, decibels };
  }

  #quiet(random: Random): Part[] {
    return random.chance(0.45) ? [] : [this.#bed("machine", random.between(-55, -22), random)];
  }

  #noisy(random: Random): Part[] {
    return [this.#bed("machine", random.between(-22, 3), random)];
  }

  /** Talk, music or both; or else other sounds without a pause. */
  #busy(random: Random, programme: boolean): Part[] {
    const level = programme ? random.between(-16, 2) : random.between(-13, -3);
    const machine = level + (programme && random.chance(0.25) ? random.between(-8, 12) : random.between(-35, -10));
    const parts = [this.#bed("machine", Math.min(machine, 3), random)];
    if (programme) {
      const kinds = random.pick<Kind[]>([
        ["talk"],
        ["talk"],
        ["music"],
        ["music"],
        ["talk", "music"],
        ["talk", "music"],
        ["talk"],
      ]);
      return [
        ...parts,
        ...kinds.map((kind) => this.#bed(kind, level - (kinds.length - 1) * random.between(0, 6), random)),
      ];
    }
    for (
      let at = -random.below(100), index = 0;
      at < FRAMES;
      at += Math.max(20, framesOf(parts[parts.length - 1]) - 40)
    ) {
      index = parts.length > 1 && random.chance(0.5) ? index ^ 1 : random.below(this.#takes.length);
      parts.push(this.#take(index, at, level + random.between(-3, 3), true, random));
    }
    return parts;
  }

  /** A background that starts within the scene, or stops in it, or both. */
  #switched(random: Random): Part {
    const bed = this.#bed(random.pick<Kind>(["machine", "machine", "talk", "music"]), random.between(-10, 6), random);
    const at = random.chance(0.75) ? random.below(FRAMES - 200) + 20 : 0;
    const frames = at === 0 || random.chance(0.3) ? 250 + random.below(300) : FRAMES;
    const power = bed.power.subarray(0, frames * BANDS);
    const ramp = random.log(1, 60) * BANDS;
    for (let i = 0; i < ramp; i++) {
      power[i] *= at > 0 ? (i / ramp) ** 2 : 1;
      power[power.length - 1 - i] *= (i / ramp) ** 2;
    }
    return { ...bed, power, at };
  }

  /** The faint noise of a clip that is framed in digital silence. */
  #recordedWith(event: Part, random: Random): Part {
    const bed = this.#bed("machine", event.decibels - random.between(18, 45), random);
    const lead = random.below(40);
    return {
      ...bed,
      at: event.at - lead,
      power: bed.power.subarray(0, (lead + framesOf(event) + random.below(40)) * BANDS),
    };
  }

  #events(beds: Part[], quiet: boolean, random: Random): Part[] {
    // A word within talk, or a tune within music, is not a sound of its own.
    const masked = beds.filter(({ role, decibels }) => role === "bed" && decibels > -10).map(({ item }) => item.kind);
    const anyTake = (): number => {
      const index = random.below(this.#takes.length);
      return masked.includes(this.#takes[index].kind) && random.chance(0.9) ? anyTake() : index;
    };
    const [distant, repeating] = [random.chance(0.42), random.chance(0.08)];
    const [pace, steady] = [random.between(-10, 90), random.between(-5, 5)];
    const events: Part[] = [];
    let index = anyTake();
    for (let at = random.below(random.chance(0.65) ? 90 : 300); at < FRAMES - 20; ) {
      const level = (): number => (quiet ? random.between(-9, 9) : random.between(-5, 5));
      const event = this.#take(index, at, repeating ? steady : level(), distant, random);
      events.push(repeating ? { ...event, role: "repeat" } : event);
      let end = at + framesOf(event) - (distant ? 25 : 0);
      if (!repeating && random.chance(0.2)) {
        const second = this.#take(anyTake(), Math.round(random.between(at, end + 30)), level(), distant, random);
        events.push(second);
        end = Math.max(end, second.at + framesOf(second));
      }
      at = Math.max(at + 20, Math.round(end + (repeating ? pace : random.between(30, quiet ? 110 : 190))));
      index = repeating ? index ^ 1 : anyTake();
    }
    return events;
  }
}
