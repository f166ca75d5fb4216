// Moves clips between a robot and the broker, which keeps each under its id. A request for one that the broker has
// lost is kept too, until some robot can answer it, so no robot needs to repeat it.
import { mkdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "../../limits.ts";
import { clipId } from "../../store/clip-id.ts";
import { inheritOwner, removeFiles } from "../../store/files.ts";
import { ID } from "../../store/manifest.ts";
import { readIntact } from "../../store/recordings.ts";
import type { Broker } from "./broker.ts";

/** Clips that the broker is asked for at once. */
const BATCH = 64;

export class Transfer {
  /** The clips that other robots are waiting for. */
  readonly requested = new Set<string>();
  readonly #broker: Broker;
  readonly #topic: string;
  /** Clips wait here for the one change that stores them all, so that a download never holds the store's lock. */
  readonly #folder: string;
  readonly #awaited = new Set<string>();
  readonly #arrived = new Set<string>();
  #failure?: unknown;

  /** `onArrival` is called when a clip or a request has come. */
  constructor(broker: Broker, topic: string, store: string, onArrival: () => void) {
    this.#broker = broker;
    this.#topic = topic;
    this.#folder = join(store, "incoming");
    removeFiles(this.#folder, (name) => ID.test(name));
    broker.client.on("connect", () => {
      this.#awaited.clear();
      this.requested.clear();
    });
    broker.watch(`${topic}/wanted/+`, (id, payload) => {
      if (payload.length === 0) return void this.requested.delete(id);
      if (!ID.test(id) || this.requested.size >= LIMITS.examples) return;
      this.requested.add(id);
      onArrival();
    });
    broker.client.on("message", (name, payload) => {
      const id = name.slice(-24);
      if (name !== this.#clipTopic(id) || !this.#awaited.has(id)) return;
      if (payload.length > LIMITS.clipBytes || clipId(payload) !== id) return;
      this.#receive(id, payload);
      onArrival();
    });
  }

  /** Gives the broker a clip, or without `wav`, takes it away. Either ends a request for it. */
  async publish(id: string, wav?: Buffer): Promise<void> {
    await this.#broker.keep(this.#clipTopic(id), wav ?? "");
    if (this.requested.delete(id)) await this.#broker.keep(`${this.#topic}/wanted/${id}`, "");
  }

  /** Gets those of the clips that the broker keeps, asks for the others, and stops waiting for any not listed. */
  async fetch(ids: string[]): Promise<void> {
    const wanted = new Set(ids);
    for (const id of this.#awaited) if (!wanted.has(id)) this.#stopAwaiting(id);
    await this.discard([...this.#arrived].filter((id) => !wanted.has(id)));
    const fresh = ids.filter((id) => !this.#awaited.has(id) && !this.#arrived.has(id));
    for (let at = 0; !this.#failure && at < fresh.length; at += BATCH) {
      const batch = fresh.slice(at, at + BATCH);
      for (const id of batch) this.#awaited.add(id);
      await this.#broker.subscribe(batch.map((id) => this.#clipTopic(id)));
      for (const id of batch) if (this.#awaited.has(id)) await this.#broker.keep(`${this.#topic}/wanted/${id}`, "?");
    }
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure;
  }

  has(id: string): boolean {
    return this.#arrived.has(id);
  }

  read(id: string): Promise<Buffer | undefined> {
    return readIntact(join(this.#folder, id), id);
  }

  async discard(ids: string[]): Promise<void> {
    for (const id of ids) if (this.#arrived.delete(id)) await rm(join(this.#folder, id), { force: true });
  }

  #clipTopic(id: string): string {
    return `${this.#topic}/clips/${id}`;
  }

  #stopAwaiting(id: string): void {
    this.#awaited.delete(id);
    if (this.#broker.client.connected) this.#broker.client.unsubscribe(this.#clipTopic(id), () => {});
  }

  /** Written before the next message is read, so that clips never pile up in memory. */
  #receive(id: string, wav: Buffer): void {
    this.#stopAwaiting(id);
    try {
      if (mkdirSync(this.#folder, { recursive: true })) inheritOwner(this.#folder);
      writeFileSync(join(this.#folder, id), wav);
      this.#arrived.add(id);
    } catch (error) {
      this.#failure = error;
    }
  }
}
