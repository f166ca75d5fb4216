import { PinnaError } from "../../errors.ts";
import type { Pinna } from "../../pinna.ts";
import { cleanLabel, labelAmong, requireVisible } from "../../store/label.ts";
import type { Store } from "../../store/store.ts";
import type { EventBus } from "../events.ts";
import type { Draft } from "../messages.ts";
import { TeachingSession } from "./session.ts";

/** A draft that nothing has changed for this long is dropped, with its audio. */
const IDLE_MS = 30 * 60_000;

/** Holds the one teaching session that there may be at a time. It outlasts the page that began it. */
export class TeachingSessions {
  readonly #ear: Pinna;
  readonly #store: Store;
  readonly #events: EventBus;
  #session?: TeachingSession;
  readonly #expiry = setTimeout(() => this.#expire(), IDLE_MS).unref();

  constructor(ear: Pinna, store: Store, events: EventBus) {
    this.#ear = ear;
    this.#store = store;
    this.#events = events;
  }

  get draft(): Draft | null {
    return this.#session?.draft ?? null;
  }

  /** Refuses to replace a draft that has takes or is recording. A taught sound's label is spelt as the store has it. */
  begin(typed: string | null): Draft {
    const { draft } = this;
    if (draft && draft.state !== "taught" && (draft.state !== "idle" || draft.takes.length > 0))
      throw new PinnaError("busy", "another sound is being taught; learn or cancel that draft first");
    const label = typed === null ? null : cleanLabel(typed);
    if (label !== null) requireVisible(label);
    const taught = this.#ear.sounds().map((sound) => sound.label);
    const spelt = label && (labelAmong(taught, label) ?? label);
    this.#session = new TeachingSession(spelt, this.#ear, this.#store, () => this.#touch());
    this.#touch();
    return this.#session.draft;
  }

  /** A client names its draft, so that it never works on one that another has begun since. */
  named(id: string): TeachingSession {
    if (this.#session?.id !== id) throw new PinnaError("no-such-sound", "that draft is gone");
    return this.#session;
  }

  async cancel(id: string): Promise<void> {
    const session = this.named(id);
    await session.cancel();
    if (this.#session === session) this.#session = undefined;
    this.#touch();
  }

  #expire(): void {
    if (this.draft?.state === "learning") this.#expiry.refresh();
    else this.#session = undefined;
    this.#events.changed("teaching");
  }

  #touch(): void {
    this.#expiry.refresh();
    this.#events.changed("teaching");
  }
}
