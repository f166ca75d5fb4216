import { grouped, joined, LONGEST_PATTERN, secondsOf, silencesOf, silenceWithin, type Take } from "./joining.ts";
import { LONGEST_SILENCE, type Piece, PieceCutter } from "./pieces.ts";

/** After the first take, the next ones end at this multiple of the longest silence so far, but no sooner than this. */
const [SLACK, LEAST_SILENCE] = [1.6, 1];
/** The seconds by which a sound that has begun may hold up a take, as it may turn out to be no piece. */
const LONGEST_DOUBT = 3;

/** Cuts takes from the microphone, for a person who waits to be asked for each. A take ends with a long silence. */
export class TakeCutter {
  readonly #cutter: PieceCutter;
  readonly #pieces: Piece[] = [];
  #longestSilence?: number;

  /** `prompted` is the second at which the person is asked for the first take. */
  constructor(prompted: number) {
    this.#cutter = new PieceCutter(prompted);
  }

  push(samples: Float32Array): Take[] {
    const groups: Piece[][] = [];
    for (const piece of this.#cutter.push(samples)) {
      if (piece.busy !== this.#cutter.programme) continue;
      // What was cut before the TV showed itself may be part of it.
      if (this.#pieces[0]?.busy !== piece.busy) this.#pieces.length = 0;
      const [silence] = silencesOf([...this.#pieces.slice(-1), piece]);
      if (silence > this.#patience) groups.push(this.#close());
      this.#pieces.push(piece);
    }
    const last = this.#pieces.at(-1);
    // Sounds that never pause for long are many takes, by someone who does not wait.
    if (last && secondsOf(this.#pieces) > LONGEST_PATTERN) {
      const within = silenceWithin(this.#pieces);
      groups.push(...grouped(this.#pieces.splice(0), within));
    } else if (last && (last.speech || this.#isOver(last.end))) groups.push(this.#close());
    return groups.map(joined);
  }

  dispose(): void {
    this.#cutter.dispose();
  }

  /** The silence that ends a take. */
  get #patience(): number {
    return Math.min(LONGEST_SILENCE, Math.max(LEAST_SILENCE, SLACK * (this.#longestSilence ?? LONGEST_SILENCE)));
  }

  #isOver(end: number): boolean {
    const { now, lastActive } = this.#cutter;
    const coming = lastActive > end + LEAST_SILENCE / 2 && now < lastActive + LEAST_SILENCE;
    return now > end + this.#patience + (coming ? LONGEST_DOUBT : 0);
  }

  #close(): Piece[] {
    this.#longestSilence = Math.max(this.#longestSilence ?? 0, ...silencesOf(this.#pieces));
    return this.#pieces.splice(0);
  }
}
