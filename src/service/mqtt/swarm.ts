// Shares taught sounds between robots. The broker retains each clip under its id, and one manifest, which every robot
// merges with its own and publishes again. So a robot that was off catches up, and a broker that restarts is refilled.
import { readClip } from "../../audio/clip.ts";
import { release } from "../../engine/load.ts";
import { codeOf, messageOf, PinnaError } from "../../errors.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { manifestJson, parseManifest } from "../../store/format.ts";
import { IntegrityCheck } from "../../store/integrity.ts";
import { EMPTY, IGNORED, nextRevision, ownersOf, type Records, withinLimits } from "../../store/manifest.ts";
import { reconciled, shareable, withSwarmRecords } from "../../store/sharing.ts";
import type { Edit } from "../../store/store.ts";
import { type Broker, MOST_PAYLOAD_BYTES } from "./broker.ts";
import { Transfer } from "./transfer.ts";

/** How long a sync waits, so that several changes go out together. */
const SETTLE_MS = 300;
/** The wait after a failure, which doubles from `first` up to `last`. */
const RETRY_MS = { first: 5000, last: 600_000 };
const INSPECT_MS = 60_000;
/** A manifest with a higher revision is refused, so that no message can push the counter to the format's limit. */
const MOST_REVISION = 2 ** 40;
const NOTHING = shareable(EMPTY);

function same(a: Records, b: Records): boolean {
  return JSON.stringify([a.sounds, a.clips]) === JSON.stringify([b.sounds, b.clips]);
}

export class Swarm {
  readonly #broker: Broker;
  readonly #runtime: Runtime;
  readonly #manifestTopic: string;
  readonly #warn: (message: string) => void;
  readonly #settleMs: number;
  readonly #transfer: Transfer;
  readonly #integrity: IntegrityCheck;
  readonly #stopped = new AbortController();
  /** Clips that match their ids but are not fit to learn from. */
  readonly #refused = new Set<string>();
  /** What the broker holds. Absent until that is known, and while it is from a newer Pinna. */
  #onBroker?: Records;
  /** Whether a manifest has come since connecting. */
  #received = false;
  #timer?: NodeJS.Timeout;
  #working = false;
  #again = false;
  #retryMs = RETRY_MS.first;
  #complaint = "";

  constructor(broker: Broker, runtime: Runtime, prefix: string, warn: (message: string) => void, settleMs = SETTLE_MS) {
    this.#broker = broker;
    this.#runtime = runtime;
    this.#manifestTopic = `${prefix}/swarm/manifest`;
    this.#warn = (message) => warn(`sharing: ${message}`);
    this.#settleMs = settleMs;
    this.#transfer = new Transfer(broker, `${prefix}/swarm`, runtime.store.folder, () => this.sync());
    this.#integrity = new IntegrityCheck(runtime.store);
    broker.client.on("connect", () => this.#join().catch((error) => this.#complain(messageOf(error))));
    broker.client.on("message", (topic, payload) => topic === this.#manifestTopic && this.#receive(payload));
    const inspect = async (): Promise<unknown> => (await this.#integrity.damaged()).length > 0 && this.sync();
    const inspecting = setInterval(() => inspect().catch(() => {}), INSPECT_MS).unref();
    this.#stopped.signal.addEventListener("abort", () => clearInterval(inspecting));
  }

  /** Schedules an exchange with the broker in `delay` milliseconds. */
  sync(delay = this.#settleMs): void {
    this.#again = this.#working;
    clearTimeout(this.#timer);
    if (!this.#working && !this.#stopped.signal.aborted) this.#timer = setTimeout(() => this.#work(), delay).unref();
  }

  stop(): void {
    this.#stopped.abort();
    clearTimeout(this.#timer);
  }

  #complain(cause: string): void {
    if (!this.#broker.client.connected || this.#stopped.signal.aborted) return;
    if (cause !== this.#complaint) this.#warn(cause);
    this.#complaint = cause;
  }

  async #join(): Promise<void> {
    [this.#onBroker, this.#received] = [undefined, false];
    await this.#broker.subscribe([this.#manifestTopic]);
    if (!this.#received) this.#receive(Buffer.alloc(0));
  }

  /**
   * A manifest that is not valid counts as none, so the next robot to see it puts a good one in its place.
   * One from a newer Pinna is left alone, or the two versions would overwrite each other for ever.
   */
  #receive(payload: Buffer): void {
    [this.#onBroker, this.#received] = [NOTHING, true];
    try {
      const manifest = payload.length > 0 ? parseManifest(payload, "the swarm's manifest") : EMPTY;
      if (nextRevision(manifest) > MOST_REVISION) throw new Error("the swarm's manifest is past Pinna's limits");
      this.#onBroker = shareable(manifest);
    } catch (error) {
      if (codeOf(error) === "unsupported") this.#onBroker = undefined;
      this.#complain(messageOf(error));
    }
    this.sync();
  }

  async #work(): Promise<void> {
    if (!this.#onBroker || !this.#broker.client.connected) return;
    this.#working = true;
    let retry = false;
    try {
      await this.#download(await this.#upload());
      [this.#retryMs, this.#complaint] = [RETRY_MS.first, ""];
    } catch (error) {
      // Past a limit, nothing can change until a sound is forgotten.
      retry = codeOf(error) !== "over-limit";
      const full = `this robot and the swarm together hold too much: ${messageOf(error)}. Sharing waits until enough is forgotten`;
      this.#complain(retry ? messageOf(error) : full);
    }
    this.#working = false;
    if (retry && this.#broker.client.connected) {
      this.sync(this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.last);
    } else if (this.#again) this.sync();
  }

  /** Clips go first, so that whoever reads the manifest finds them. Returns what the broker then holds. */
  async #upload(sent = new Set<string>()): Promise<Records> {
    const { store } = this.#runtime;
    const [theirs, clashes] = [this.#onBroker, [] as string[]];
    if (!theirs) throw new Error("the connection or the swarm's format changed in the middle of an exchange");
    const all = reconciled(store.read(), theirs, (label, instead) =>
      clashes.push(`two robots renamed different sounds to "${label}", so one of them is now "${instead}"`),
    );
    const json = manifestJson(withinLimits(all));
    if (Buffer.byteLength(json) > MOST_PAYLOAD_BYTES)
      throw new PinnaError("over-limit", "the list of all that was ever taught and forgotten is over 4 MB");
    const [onBroker, live, find] = [ownersOf(theirs), ownersOf(all), store.recordings.finder()];
    for (const id of new Set(all.clips.map((clip) => clip.id))) {
      if (sent.has(id) || (live.has(id) === onBroker.has(id) && !this.#transfer.requested.has(id))) continue;
      const wav = live.has(id) ? await find(id) : undefined;
      if (wav || !live.has(id)) await this.#transfer.publish(id, wav);
      sent.add(id);
    }
    // Another robot's manifest may have come meanwhile, which must not be overwritten.
    if (this.#onBroker !== theirs) return this.#upload(sent);
    if (!same(all, theirs)) await this.#broker.keep(this.#manifestTopic, json);
    for (const clash of clashes) this.#warn(clash);
    return all;
  }

  /** Fetches what the store lacks or has damaged, and then stores it all in one change. */
  async #download(swarm: Records): Promise<void> {
    const { store, modelManager } = this.#runtime;
    const damaged = new Set((await this.#integrity.damaged()).map(({ id }) => id));
    const [manifest, find] = [store.read(), store.recordings.finder()];
    const [held, available, wanted] = [ownersOf(manifest), new Set<string>(), [] as string[]];
    for (const [id, sound] of ownersOf(withinLimits(withSwarmRecords(manifest, swarm)))) {
      if (sound === IGNORED || this.#refused.has(id) || (held.has(id) && !damaged.has(id))) continue;
      if (await find(id)) available.add(id);
      else wanted.push(id);
    }
    await this.#transfer.fetch(wanted);
    for (const id of wanted) if (this.#transfer.has(id)) available.add(id);
    const unchanged = same(
      manifest,
      withSwarmRecords(manifest, swarm, (id) => !held.has(id)),
    );
    if (unchanged && available.size === 0) return;
    await modelManager.change(this.#storing(swarm, available), { signal: this.#stopped.signal });
    await this.#transfer.discard([...available]);
  }

  #storing(swarm: Records, available: Set<string>): Edit {
    return async (manifest, keep) => {
      const [held, find] = [ownersOf(manifest), this.#runtime.store.recordings.finder()];
      // The store may have changed during the download.
      const all = reconciled(manifest, swarm);
      const stored = new Set<string>();
      for (const [id, sound] of ownersOf(withSwarmRecords(manifest, all))) {
        if (!available.has(id) && (held.get(id) ?? sound) === sound) continue;
        this.#stopped.signal.throwIfAborted();
        const wav = (await find(id)) ?? (await this.#checked(id));
        if (!wav) continue;
        await keep(sound, id, wav);
        stored.add(id);
      }
      return withSwarmRecords(manifest, all, (id) => !held.has(id) && !stored.has(id));
    };
  }

  /** A clip that has arrived, if it is fit to learn from. */
  async #checked(id: string): Promise<Buffer | undefined> {
    const wav = await this.#transfer.read(id);
    try {
      if (wav) release(await readClip(wav));
      return wav;
    } catch (error) {
      this.#refused.add(id);
      this.#warn(`clip ${id} was refused: ${messageOf(error)}`);
    }
  }
}
