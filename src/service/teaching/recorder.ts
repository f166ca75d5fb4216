import { PassThrough } from "node:stream";
import { PinnaError } from "../../errors.ts";
import type { Feed } from "../../runtime/guided.ts";
import type { EventBus } from "../events.ts";

/** Lends the microphone's audio to one recording at a time, while listening goes on. */
export class Recorder {
  #feed?: PassThrough;
  /** Why the microphone is deaf, if it is. */
  #fault?: string = "starting";

  constructor(events: EventBus) {
    events.on("event", (event) => {
      if (event.type !== "microphone") return;
      this.#fault = event.state === "deaf" ? event.message : undefined;
      if (event.state === "deaf") this.stop();
    });
  }

  /** Takes a block from the microphone, or word that the next one was clipped. */
  push(block: Float32Array | "clipped"): void {
    this.#feed?.write(block.slice());
  }

  /** The audio from now on, until its reader leaves, the signal aborts or the microphone goes deaf. */
  open(signal: AbortSignal): Feed {
    if (this.#feed) throw new PinnaError("busy", "another recording is under way");
    if (this.#fault !== undefined) throw new PinnaError("microphone", this.#fault);
    const feed = new PassThrough({ objectMode: true, signal }).on("error", () => {});
    this.#feed = feed;
    return feed.on("close", () => this.#feed === feed && this.stop());
  }

  stop(): void {
    this.#feed?.end();
    this.#feed = undefined;
  }
}
