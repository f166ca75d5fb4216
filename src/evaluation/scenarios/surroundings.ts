// The noise, rooms and backgrounds that scenarios play their sounds in.
import { concat } from "../../engine/arrays.ts";
import type { Random } from "../../engine/random.ts";
import { RATE } from "../../engine/spectrum.ts";
import { madeUpResponse, Room } from "../../factory/corpus/rooms.ts";
import { atLevel, looped, mixInto, trimmed } from "../../synth/mixing.ts";
import { decibels } from "../../synth/note.ts";
import type { Materials } from "../data/materials.ts";
import { noiseFrom, PROCEDURAL_NOISES, recordingAt, responseAt } from "../data/recordings.ts";

export type Activity = "talk" | "music" | "clatter";

/** The RMS of every background: 48 dB under full scale. */
const BACKGROUND = 0.004;
const LONGEST_PIECE = 30 * RATE;
const MOTOR_RAMP = 0.3 * RATE;

/** A copy of the sound at `snr` dB over any background. */
export function atSnr(sound: Float32Array, snr: number): Float32Array {
  return atLevel(sound, BACKGROUND * decibels(snr));
}

export class Surroundings {
  readonly #materials: Materials;
  readonly #random: Random;
  /** Noises are used in turn, beginning with the episode's number, so that a few episodes cover them all. */
  #turn: number;

  constructor(materials: Materials, episode: number, random: Random) {
    this.#materials = materials;
    this.#turn = episode;
    this.#random = random;
  }

  /** `length` samples of one steady noise, `level` dB over the usual background. */
  async noise(length: number, level = 0): Promise<Float32Array> {
    const [{ noise }, turn] = [this.#materials, this.#turn++];
    const samples = await noiseFrom(noise ? noise[turn % noise.length] : turn % PROCEDURAL_NOISES);
    return atSnr(looped(samples, length, this.#random), level);
  }

  /** A faint noise, with a motor 9 to 15 dB louder that runs and rests for 5 to 20 s at a time. */
  async motors(length: number): Promise<Float32Array> {
    const mix = await this.noise(length, -12);
    const spell = (): number => Math.round(RATE * this.#random.between(5, 20));
    for (let at = spell(); at < length; at += spell()) {
      const motor = await this.noise(spell(), this.#random.between(-3, 3));
      for (let i = 0; i < MOTOR_RAMP; i++) {
        motor[i] *= i / MOTOR_RAMP;
        motor[motor.length - 1 - i] *= i / MOTOR_RAMP;
      }
      mixInto(mix, motor, at);
      at += motor.length;
    }
    return mix;
  }

  /** The activities all at once in some room, with a noise 20 dB under them. With none, only noise. */
  async background(length: number, activities: Activity[] = []): Promise<Float32Array> {
    if (activities.length === 0) return this.noise(length);
    const dry = new Float32Array(length);
    for (const activity of activities) mixInto(dry, await this.#playlist(activity, length));
    const heard = (await this.room()).hear(dry).subarray(0, length);
    return mixInto(atSnr(heard, 0), await this.noise(length, -20));
  }

  async room(): Promise<Room> {
    const [room] = await this.rooms(1);
    return room;
  }

  /** Rooms whose files are neighbours by name, which in a set of responses are mostly places in one room. */
  async rooms(count: number): Promise<Room[]> {
    const files = this.#materials.rooms;
    if (!files) return Array(count).fill(new Room(madeUpResponse(this.#random)));
    const first = this.#random.below(Math.max(1, files.length - count + 1));
    const rooms = [];
    for (let i = 0; i < count; i++) rooms.push(new Room(await responseAt(files[(first + i) % files.length])));
    return rooms;
  }

  /** Up to `count` sounds that are not of the dataset. */
  async strangers(count: number): Promise<Float32Array[]> {
    const sounds = [];
    for (const path of this.#random.shuffled(this.#materials.strangers ?? []).slice(0, count))
      sounds.push(await this.#pieceOf(path));
    return sounds;
  }

  async #pieceOf(path: string): Promise<Float32Array> {
    const whole = trimmed(await recordingAt(path));
    const first = this.#random.below(Math.max(1, whole.length - LONGEST_PIECE));
    return whole.subarray(first, first + LONGEST_PIECE);
  }

  /** Random pieces of the activity's files, equally loud and without a pause. */
  async #playlist(activity: Activity, length: number): Promise<Float32Array> {
    const pieces = [];
    for (let filled = 0; filled < length; filled += pieces[pieces.length - 1].length)
      pieces.push(atLevel(await this.#pieceOf(this.#random.pick(this.#materials[activity] ?? [])), 1));
    return concat(pieces);
  }
}
