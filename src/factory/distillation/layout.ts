// Draws what happens in a scene: which sounds come when and how loud, over what, and through which microphone.
import type { SceneSpec } from "../../engine/addon.ts";
import type { Random } from "../../engine/random.ts";
import { FLAT, randomMicrophone } from "../../learning/conditions.ts";
import { HOP_FRAMES } from "../../learning/hops.ts";
import type { Kind } from "../corpus/shard.ts";
import { framesOf, type Part, Parts } from "./parts.ts";
import { STYLES, type Style, type StyleName } from "./styles.ts";
import type { Labelled, Material } from "./targets.ts";

/** In lifelike scenes: the chance of a lull before a sound, and the mean frames of a lull and of any other pause. */
const [LULL_CHANCE, LULL, PAUSE] = [0.16, 900, 75];

export interface Layout extends SceneSpec {
  style: Style;
  tracks: Part[];
}

function exponential(mean: number, random: Random): number {
  return -mean * Math.log(random.between(1e-6, 1));
}

/** Levels are in dB, where the usual event has 0. */
export class Layouts {
  readonly #takes: Labelled[];
  readonly #parts: Parts;
  readonly #behind: Parts;
  readonly #style: Style;
  readonly #frames: number;

  /** Clatter and drums are made of the takes in `din`. */
  constructor(material: Material, style: StyleName = "lifelike", din = material.takes) {
    this.#takes = material.takes;
    this.#style = STYLES[style];
    this.#parts = new Parts(material, this.#style);
    this.#behind = new Parts({ ...material, takes: din }, this.#style);
    this.#frames = this.#style.hops * HOP_FRAMES;
  }

  draw(random: Random): Layout {
    const setting = random.between(0, 1);
    const [quiet, noisy, programme] = this.#style.settings.map((share) => setting < share);
    const beds = quiet ? this.#quiet(random) : noisy ? this.#noisy(random) : this.#busy(random, programme);
    if (random.chance(0.15)) beds.push(this.#parts.switched(random));
    const tracks = [...beds, ...this.#events(beds, quiet, random)];
    if (beds.length === 0 && random.chance(0.5))
      tracks.push(...tracks.map((event) => this.#parts.recordedWith(event, random)));
    return {
      style: this.#style,
      hops: this.#style.hops,
      tracks,
      ...(random.chance(noisy ? this.#style.cheap : 0.3) ? randomMicrophone(random) : FLAT),
      hiss: random.chance(0.4) ? -300 : random.between(-75, -35),
      seed: random.bits(),
    };
  }

  /** Talk, music or both, and nothing in the foreground. */
  programme(random: Random): Layout {
    return {
      style: this.#style,
      hops: this.#style.hops,
      tracks: this.#busy(random, true),
      ...FLAT,
      hiss: -70,
      seed: random.bits(),
    };
  }

  #quiet(random: Random): Part[] {
    return random.chance(0.45) ? [] : [this.#parts.bed("machine", random.between(-55, -22), random)];
  }

  #noisy(random: Random): Part[] {
    return [this.#parts.bed("machine", random.between(-22, 3), random)];
  }

  /** Talk, music or both; or else other sounds without a pause. */
  #busy(random: Random, programme: boolean): Part[] {
    const level = random.between(...this.#style[programme ? "programme" : "clatter"]);
    const machine = level + (programme && random.chance(0.25) ? random.between(-8, 12) : random.between(-35, -10));
    const parts = [this.#parts.bed("machine", Math.min(machine, 3), random)];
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
      const beds = kinds.map((kind) =>
        this.#parts.bed(kind, level - (kinds.length - 1) * random.between(0, 6), random),
      );
      const music = beds.find(({ item }) => item.kind === "music");
      if (this.#style.lifelike && music && random.chance(0.4)) beds.push(this.#behind.drums(music, random));
      return [...parts, ...beds];
    }
    return [
      ...parts,
      ...(this.#style.lifelike ? this.#behind.clatter(level, random) : this.#behind.sequence(level, random)),
    ];
  }

  /** Frames from one sound's end to the next one's start. */
  #pause(quiet: boolean, random: Random): number {
    if (!this.#style.lifelike) return random.between(30, quiet ? 110 : 190);
    return 30 + exponential(random.chance(quiet ? LULL_CHANCE / 3 : LULL_CHANCE) ? LULL : PAUSE, random);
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
    let at = random.below(random.chance(0.65) ? 90 : 300);
    if (this.#style.lifelike && random.chance(quiet ? 0.03 : 0.12)) at += Math.round(exponential(LULL, random));
    while (at < this.#frames - 20) {
      const level = (): number => (quiet ? random.between(-9, 9) : random.between(-5, 5));
      const event = this.#parts.take(index, at, repeating ? steady : level(), distant, random);
      events.push(repeating ? { ...event, role: "repeat" } : event);
      let end = at + framesOf(event) - (distant ? 25 : 0);
      if (!repeating && random.chance(0.2)) {
        const second = this.#parts.take(anyTake(), Math.round(random.between(at, end + 30)), level(), distant, random);
        events.push(second);
        end = Math.max(end, second.at + framesOf(second));
      }
      at = Math.max(at + 20, Math.round(end + (repeating ? pace : this.#pause(quiet, random))));
      index = repeating ? index ^ 1 : anyTake();
    }
    return events;
  }
}
