/** Seconds for which a mute that has ended is remembered, since a sound is reported after it began. */
const REMEMBERED = 60;

/** Seconds on the clock that mutes are timed by. It never jumps. */
export function monotonicSeconds(): number {
  return performance.now() / 1000;
}

/** Stretches of time in which what is heard does not count. */
export class Mute {
  readonly #onChange?: () => void;
  #spans: { from: number; until: number }[] = [];

  constructor(onChange?: () => void) {
    this.#onChange = onChange;
  }

  /** How much longer it lasts. */
  get seconds(): number {
    return Math.max(0, (this.#spans.at(-1)?.until ?? 0) - monotonicSeconds());
  }

  /** Mutes for `seconds` from now, in place of what was set before; 0 ends the mute. */
  set(seconds: number): void {
    const now = monotonicSeconds();
    const from = this.seconds > 0 ? this.#spans.pop()?.from : undefined;
    this.#spans = this.#spans.filter(({ until }) => until > now - REMEMBERED);
    if (from !== undefined || seconds > 0) this.#spans.push({ from: from ?? now, until: now + seconds });
    this.#onChange?.();
  }

  /** Whether any of the time from `start` to `end`, in `monotonicSeconds`, was muted. */
  overlaps(start: number, end: number): boolean {
    return this.#spans.some(({ from, until }) => end >= from && start <= until);
  }
}
