/** Seconds for which a span that has ended is remembered, since a sound is reported after it began. */
const REMEMBERED = 60;

/** Seconds on the clock that spans are timed by. It never jumps. */
export function monotonicSeconds(): number {
  return performance.now() / 1000;
}

/** The times at which something was on, such as a mute or a recording. */
export class TimeSpans {
  #spans: { from: number; until: number }[] = [];

  /** How much longer it is on. */
  get seconds(): number {
    return Math.max(0, (this.#spans.at(-1)?.until ?? 0) - monotonicSeconds());
  }

  /** Turns it on for `seconds` from now, in place of what was set before; 0 turns it off. */
  set(seconds: number): void {
    const now = monotonicSeconds();
    const from = this.seconds > 0 ? this.#spans.pop()?.from : undefined;
    this.#spans = this.#spans.filter(({ until }) => until > now - REMEMBERED);
    if (from !== undefined || seconds > 0) this.#spans.push({ from: from ?? now, until: now + seconds });
  }

  /** Whether it was on at any time from `start` to `end`, in `monotonicSeconds`. */
  overlaps(start: number, end: number): boolean {
    return this.#spans.some(({ from, until }) => end >= from && start <= until);
  }
}

/** Three reasons to drop what is heard. Each is set and ended without touching the others. */
export class Mute {
  /** While a phone plays a recording near the microphone. */
  readonly playback = new TimeSpans();
  readonly #timed = new TimeSpans();
  readonly #held = new TimeSpans();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** What is left of the timed mute. */
  get seconds(): number {
    return this.#timed.seconds;
  }

  /** Mutes for `seconds` from now; 0 ends the timed mute. */
  set(seconds: number): void {
    this.#timed.set(seconds);
    this.#onChange();
  }

  /** A switch that mutes until it is turned off. */
  get held(): boolean {
    return this.#held.seconds > 0;
  }

  set held(on: boolean) {
    this.#held.set(on ? Number.POSITIVE_INFINITY : 0);
    this.#onChange();
  }

  overlaps(start: number, end: number): boolean {
    return [this.playback, this.#timed, this.#held].some((spans) => spans.overlaps(start, end));
  }
}
