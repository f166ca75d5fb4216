// An open model file: all that was trained before Pinna reached the board.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot, release } from "../engine/load.ts";
import type { NativeObject } from "../engine/native-object.ts";
import { codeOf, messageOf, PinnaError } from "../errors.ts";
import { Bank } from "./bank.ts";
import type { Programmes } from "./copies.ts";
import { EMBEDDING_SIZE, ExcerptEncoder } from "./excerpt-encoder.ts";
import { type Calibration, partsOf } from "./model-file.ts";
import { StreamEncoder } from "./stream-encoder.ts";

export const SHIPPED_ENCODER: string = join(packageRoot, "src", "learning", "encoder.bin");

/** The old model, the new one and every listener use one copy of the weights. */
export class Encoders {
  static readonly #opened = new Map<string, Encoders>();

  /** Changes with the weights, so that nothing cached from other weights is used. */
  readonly id: number;
  readonly stream: StreamEncoder;
  readonly excerpt: ExcerptEncoder;
  readonly cohort: Bank;
  readonly programmes: Programmes;
  readonly calibration: Calibration;
  readonly #owned: NativeObject[] = [];
  readonly #path: string;
  #users = 0;

  /** Each call needs a `close`. */
  static open(path = SHIPPED_ENCODER): Encoders {
    const encoders = Encoders.#opened.get(path) ?? new Encoders(path);
    Encoders.#opened.set(path, encoders);
    encoders.#users++;
    return encoders;
  }

  private constructor(path: string) {
    this.#path = path;
    try {
      const file = readFileSync(path);
      const { id, stream, excerpt, cohort, programmes, calibration } = partsOf(file);
      [this.id, this.calibration] = [id, calibration];
      const copied = (beds: Uint8Array[]): Uint8Array[] => beds.map((bed) => Uint8Array.from(bed));
      this.programmes = { talk: copied(programmes.talk), music: copied(programmes.music) };
      this.excerpt = new ExcerptEncoder(excerpt, this.#owned);
      this.cohort = new Bank(EMBEDDING_SIZE, cohort, this.#owned);
      this.stream = new StreamEncoder(stream, this.#owned);
      release(new Float32Array(file.buffer, 0, 0));
    } catch (error) {
      for (const each of this.#owned) each.dispose();
      if (codeOf(error) === "over-budget" || codeOf(error) === "unsupported") throw error;
      throw new PinnaError("invalid-argument", `${path} is not an encoder that Pinna can use: ${messageOf(error)}`);
    }
  }

  /** Frees the encoders' copies that teaching's jobs ran on. */
  freeCopies(): void {
    this.stream.freeCopies();
    this.excerpt.freeCopies();
  }

  close(): void {
    this.freeCopies();
    if (--this.#users > 0) return;
    Encoders.#opened.delete(this.#path);
    for (const each of this.#owned) each.dispose();
  }
}
