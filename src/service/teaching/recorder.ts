import { PassThrough } from "node:stream";
import { PinnaError } from "../../errors.ts";
import type { Feed } from "../../runtime/guided.ts";
import type { EventBus } from "../events.ts";
import { TimeSpans } from "../mute.ts";

/** Lends the microphone's audio to one recording at a time, while listening goes on. */
export class Recorder {
  /** When recordings were under way. */
  readonly active = new TimeSpans();
  readonly #playback: TimeSpans;
  #feed?: PassThrough;
  #leftOut = false;
  /** Why the microphone is deaf, if it is. */
  #fault?: string = "starting";

  /** What the microphone hears during `playback` is left out of a recording. */
  constructor(events: EventBus, playback: TimeSpans) {
    this.#playback = playback;
    events.on("event", (event) => {
      if (event.type !== "microphone") return;
      this.#fault = event.state === "deaf" ? event.message : undefined;
      if (event.state === "deaf") this.stop();
    });
  }

  /** Takes a block from the microphone, or word that the next one was clipped. */
  push(block: Float32Array | "clipped"): void {
    if (!this.#feed) return;
    const playing = this.#playback.seconds > 0;
    if (this.#leftOut && !playing) this.#feed.write("spliced");
    if (!playing) this.#feed.write(block.slice());
    this.#leftOut = playing;
  }

  /** The audio from now on, until its reader leaves, the signal aborts or the microphone goes deaf. */
  open(signal: AbortSignal): Feed {
    if (this.#feed && !this.#feed.destroyed) throw new PinnaError("busy", "another recording is under way");
    if (this.#fault !== undefined) throw new PinnaError("microphone", this.#fault);
    const feed = new PassThrough({ objectMode: true, signal }).on("error", () => {});
    [this.#feed, this.#leftOut] = [feed, false];
    this.active.set(Number.POSITIVE_INFINITY);
    return feed.on("close", () => this.#feed === feed && this.stop());
  }

  stop(): void {
    this.#feed?.end();
    this.#feed = undefined;
    this.active.set(0);
  }
}
