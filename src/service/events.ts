import { EventEmitter } from "node:events";
import type { ChangedEvent, ServiceEvent, SpectrumEvent } from "./messages.ts";

/** "event" carries all that clients are told. "spectrum" is apart, so that it is computed only while someone watches. */
export class EventBus extends EventEmitter<{ event: [ServiceEvent]; spectrum: [SpectrumEvent] }> {
  constructor() {
    super();
    this.setMaxListeners(0);
  }

  /** Tells clients that lists or settings are worth fetching again. */
  changed(only?: ChangedEvent["only"]): void {
    this.emit("event", { type: "changed", only });
  }
}
