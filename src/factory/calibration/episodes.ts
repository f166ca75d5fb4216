// Gathers the data for calibration. Each episode teaches held-out sounds, plays these and others, and records the terms
// of every log odds that the recogniser asks for, with the right answer.
import { createHash } from "node:crypto";
import { excerptIn } from "../../audio/clip.ts";
import type { Scene } from "../../engine/addon.ts";
import { rowsOf } from "../../engine/arrays.ts";
import { mixScene } from "../../engine/features.ts";
import type { Random } from "../../engine/random.ts";
import { BANDS } from "../../engine/spectrum.ts";
import { DRY, FLAT, randomAcoustics, randomMicrophone } from "../../learning/conditions.ts";
import { Encoders } from "../../learning/encoders.ts";
import { HOP_FRAMES } from "../../learning/hops.ts";
import { toPower } from "../../learning/levels.ts";
import { HopStream } from "../../listening/hop-stream.ts";
import { Tracker } from "../../listening/tracker.ts";
import type { Case, Terms } from "../../recognisers/fused/confidence.ts";
import { learnFusedWith } from "../../recognisers/fused/fused.ts";
import { type Cache, candidateOf, type Example, type Recogniser } from "../../recognisers/recogniser.ts";
import { type Layout, Layouts } from "../distillation/layout.ts";
import type { Labelled } from "../distillation/targets.ts";
import type { Sample } from "./regression.ts";
import type { HeldOut, Source } from "./sources.ts";

/** `stranger` says that no taught sound was there at all. Samples of one sound or scene share an `occasion`. */
export interface Question extends Sample {
  which: Case;
  stranger: boolean;
  occasion: number;
}

/**
 * Indices of taught sounds: the loudest in the foreground, the loudest in the background, and all that are on or have
 * only just ended.
 */
interface Truth {
  ahead: number[];
  behind: number[];
  near: number[];
}

/** In one episode. */
const [CLIPS, SCENES] = [60, 24];
/** Hops at the start of a scene that are left out, as the scene before still affects them. */
const SETTLING = 4;
const NO_SAMPLES = new Float32Array(0);

/** For hops `first` to `last` of a scene. `indices` gives the taught sound that each take is of. */
function truthIn(layout: Layout, scene: Scene, indices: Map<Labelled, number>, first: number, last: number): Truth {
  const parts = rowsOf(scene.loudness, layout.hops).map((powers, track) => {
    const { item, role } = layout.tracks[track];
    const since = (hop: number): number => Math.max(...powers.subarray(Math.max(0, hop), last + 1));
    return { sound: indices.get(item), bed: role === "bed", now: since(first - 3), lately: since(first - 15) };
  });
  const soundsOf = (chosen: typeof parts): number[] => chosen.flatMap(({ sound }) => sound ?? []);
  const loudestOf = (chosen: typeof parts): typeof parts =>
    chosen.filter(({ now }) => now > Math.max(...chosen.map((part) => part.now)) / 3);
  return {
    ahead: soundsOf(loudestOf(parts).filter(({ bed }) => !bed)),
    behind: soundsOf(loudestOf(parts.filter(({ bed }) => bed))),
    near: soundsOf(parts.filter(({ lately }) => lately > 0)),
  };
}

export class Episodes {
  readonly questions: Question[] = [];
  readonly #heldOut: HeldOut;
  readonly #encoder: string;
  readonly #threads: number;
  readonly #cached = new Map<string, unknown>();
  #occasion = 0;
  /** While there is no truth, questions are not noted. */
  #truth?: Truth;

  constructor(heldOut: HeldOut, encoder: string, threads: number) {
    this.#heldOut = heldOut;
    this.#encoder = encoder;
    this.#threads = threads;
  }

  async run(random: Random): Promise<void> {
    const sounds = random.shuffled([
      ...new Map(random.shuffled(this.#heldOut.sounds).map((source) => [source.kind, source])).values(),
    ]);
    const machines = random.shuffled(this.#heldOut.machines);
    const count = Math.min(random.pick([1, 3, 6, 10, 10, 16]), sounds.length >> 1);
    const taught = [...sounds.slice(0, count), ...machines.slice(0, count > 1 ? 2 : 0)];
    const recogniser = await this.#teach(taught, random.pick([1, 2, 4, 4, 4, 4, 6]));
    const indices = new Map(taught.flatMap(({ asked }, sound) => asked.map((item) => [item, sound] as const)));
    const strangers = sounds.slice(count).flatMap(({ asked }) => asked.slice(0, 2));
    const own = sounds.slice(0, count).flatMap(({ asked }) => asked);
    const pairs = (from: Labelled[]): Labelled[] =>
      Array.from({ length: 40 }, () => 2 * random.below(from.length / 2)).flatMap((i) => [from[i], from[i + 1]]);
    const takes = [...pairs(own), ...pairs(strangers)];
    const motors = machines.slice(2, 8).flatMap(({ asked }) => asked);
    for (const take of random.shuffled(takes).slice(0, CLIPS)) {
      const sound = indices.has(take) ? [indices.get(take) as number] : [];
      this.#occasion++;
      this.#truth = { ahead: sound, behind: [], near: sound };
      recogniser.recognise(excerptIn(this.#clipOf(take, random.pick(motors), random), NO_SAMPLES));
    }
    const backgrounds = [
      ...machines.slice(0, 10).flatMap(({ asked }) => asked),
      // One voice and one piece go on, as in a home, so that the room model comes to know them.
      ...new Map(random.shuffled(this.#heldOut.programmes).map((bed) => [bed.kind, bed])).values(),
    ];
    const layouts = new Layouts({ takes, backgrounds }, "lifelike", strangers);
    const scenes = Array.from({ length: SCENES }, () =>
      random.chance(0.7) ? layouts.draw(random) : layouts.programme(random),
    );
    this.#listen(recogniser, scenes, indices);
    this.#truth = undefined;
    recogniser.dispose();
  }

  #teach(sources: Source[], shots: number): Promise<Recogniser> {
    const exampleOf = (samples: Float32Array): Example => ({
      id: createHash("sha256").update(samples).digest("hex").slice(0, 24),
      read: async () => samples.slice(),
    });
    const cache: Cache = {
      remember: async <Value>(name: string, key: string, make: () => Promise<Value>): Promise<Value> => {
        if (!this.#cached.has(name + key)) this.#cached.set(name + key, await make());
        return this.#cached.get(name + key) as Value;
      },
    };
    // Nothing is ever named, so the tracker goes on asking.
    const note = (which: Case, terms: Terms, sound: number): number => {
      const { ahead = [], behind = [], near = [sound] } = this.#truth ?? {};
      const right = (which === "background" ? behind : ahead).includes(sound);
      if (right || !near.includes(sound))
        this.questions.push({ which, terms, right, stranger: near.length === 0, occasion: this.#occasion });
      return -1;
    };
    const trainingSet = { sounds: sources.map(({ taught }) => taught.slice(0, shots).map(exampleOf)), ignored: [] };
    return learnFusedWith(trainingSet, { cache, threads: this.#threads, settings: { encoder: this.#encoder } }, note);
  }

  /** Clean and cut close, or with a lead-in over a motor, at times in a room or through a cheap microphone. */
  #clipOf(take: Labelled, motor: Labelled, random: Random): Float32Array {
    const clean = random.chance(0.4);
    const power = toPower(take.views[Number(!clean && random.chance(0.5))]);
    const at = clean ? random.below(30) : 50 + random.below(30);
    const hops = Math.ceil((2 * at + power.length / BANDS) / HOP_FRAMES);
    const tracks = [{ ...randomAcoustics(random, 0), power, at, decibels: 0 }];
    if (!clean) tracks.push({ ...DRY, power: toPower(motor.views[0]), at: 0, decibels: -random.between(2, 25) });
    const microphone = !clean && random.chance(0.2) ? randomMicrophone(random) : FLAT;
    return mixScene({ hops, tracks, ...microphone, hiss: -300, seed: random.bits() }).power;
  }

  /** One stream holds all scenes, so that the room model learns from them. */
  #listen(recogniser: Recogniser, scenes: Layout[], indices: Map<Labelled, number>): void {
    const encoders = Encoders.open(this.#encoder);
    const stream = new HopStream(encoders.stream);
    stream.setScorer(recogniser.scorer?.());
    let truthOf: (first: number, last: number) => Truth;
    let start = 0;
    const tracker = new Tracker((span) => {
      this.#truth = span.first < start + SETTLING ? undefined : truthOf(span.first, span.last);
      return candidateOf(recogniser.recognise({ ...stream.excerpt(span), samples: NO_SAMPLES }));
    });
    tracker.threshold = Number.POSITIVE_INFINITY;
    for (const layout of scenes) {
      const scene = mixScene(layout);
      start = tracker.now + 1;
      truthOf = (first, last) => truthIn(layout, scene, indices, first - start, last - start);
      for (const hop of stream.push(scene.power)) {
        const now = tracker.now + 1;
        const truth = truthOf(now, now);
        if (hop.onset > 0.5 || now === start) this.#occasion++;
        // What is left of the scene before has no truth.
        this.#truth = now - start < SETTLING ? undefined : truth;
        tracker.step({ ...hop, settle: () => hop.settle(Math.min(1, truth.ahead.length)) });
      }
    }
    stream.dispose();
    encoders.close();
  }
}
