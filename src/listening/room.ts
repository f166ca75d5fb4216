import { native } from "../engine/load.ts";
import { FOREGROUND } from "../learning/hops.ts";

/** What is usual in this room, in memory only: an RBM that CD-1 trains as it listens. See native/encoder/room.h. */
export class Room {
  readonly #handle = native().newRoom(FOREGROUND);

  /** Takes a hop's foreground embedding. The last `taught` hops held a named sound, and are never learned. */
  hear(embedding: Float32Array, taught: number): void {
    native().roomHear(this.#handle, embedding, taught);
  }

  /** Near 1 for what the room is full of, and near 0 for anything new. */
  familiarity(embedding: Float32Array): number {
    return native().roomFamiliarity(this.#handle, embedding);
  }

  dispose(): void {
    native().dispose(this.#handle);
  }
}
