import { setImmediate } from "node:timers/promises";
import type { Pinna } from "../../pinna.ts";
import type { Answer } from "../../runtime/model-manager.ts";
import type { EventBus } from "../events.ts";
import { exampleIdOf, exampleLabels } from "../examples.ts";
import type { Correction } from "../messages.ts";
import type { History } from "./history.ts";
import { isUnknown, type RecentSounds, type Revision } from "./recent.ts";

/** Of a large group, only the newest are learned from. */
const MOST_LEARNED = 12;
const NOTHING_TAUGHT: Answer = { label: null, best: null, confidence: 0 };

interface Parts {
  ear: Pinna;
  events: EventBus;
  history: History;
  recent: RecentSounds;
}

/** What is needed of a sound to know it again under another label. */
export interface Labelled {
  label: string;
  clips: string[];
}

/** The new label of each sound that was renamed or merged. A sound is where most of its takes are. */
export function renamesBetween(before: Labelled[], after: Labelled[]): Map<string | null, string> {
  const owners = new Map(after.flatMap(({ label, clips }) => clips.map((id) => [id, label])));
  const renames = new Map<string | null, string>();
  for (const { label, clips } of before) {
    const now = clips.map((id) => owners.get(id));
    const heir = [...new Set(now)].find((each) => 2 * now.filter((other) => other === each).length > now.length);
    if (heir !== undefined && heir !== label && !now.includes(label)) renames.set(label, heir);
  }
  return renames;
}

/** Teaches sounds that were heard, and keeps the answers of the recent sounds and the history in step with the store. */
export class Corrections {
  readonly #parts: Parts;
  #sounds: Labelled[] = [];
  /** Counts the passes over the recent sounds, so that an older one gives way to a newer. */
  #pass = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The taught sounds, as the labels of what was heard last followed them. */
  get sounds(): Labelled[] {
    return this.#sounds;
  }

  /** Learns heard sounds under a label, or with null to ignore them. */
  async learn(ids: number[], label: string | null): Promise<Correction> {
    const { ear, events, recent } = this.#parts;
    const held = ids.filter((id) => recent.get(id));
    const wavs = (held.length > 0 ? held : ids).slice(-MOST_LEARNED).map((id) => recent.wavOf(id));
    const wasNamed = held.some((id) => recent.get(id)?.label);
    const report = await (label === null ? ear.ignore(wavs) : ear.teach(label, wavs));
    const [taught, examples] = [report.taught[0].label, [] as string[]];
    let right = 0;
    for (const wav of wavs) {
      examples.push(await exampleIdOf(wav));
      const answer = await this.#classify(wav);
      // A false alarm is mended once it is no longer named. An unknown sound must now be told as an ignored one.
      if (answer.label === taught && !answer.paused && (taught !== null || wasNamed || answer.ignored)) right++;
    }
    const owners = exampleLabels(ear);
    for (const [index, id] of held.entries()) {
      const example = examples[Math.max(0, index - held.length + examples.length)];
      recent.markTaught(id, example);
      await this.#revise({ id, example, wasUnknown: false }, owners);
    }
    events.changed();
    return { ...report, effective: 2 * right > wavs.length && !report.overruled };
  }

  /** Follows renames since the store held `before`, and gives new answers to the sounds that were unknown or taught. */
  async follow(before = this.#sounds): Promise<void> {
    const { ear, events, history, recent } = this.#parts;
    const pass = ++this.#pass;
    this.#sounds = ear.sounds().map(({ label, clips }) => ({ label, clips }));
    const renames = renamesBetween(before, this.#sounds);
    recent.rename(renames);
    history.rename(renames);
    events.changed();
    const owners = exampleLabels(ear);
    let revised = false;
    for (const sound of recent.revisable()) {
      await setImmediate(); // listening goes on between sounds
      if (pass !== this.#pass) return;
      if (await this.#revise(sound, owners)) revised = true;
    }
    if (revised) events.changed();
  }

  /** Ends the pass that is under way. */
  stop(): void {
    this.#pass++;
  }

  #classify(wav: Buffer): Promise<Answer> {
    return this.#parts.ear.classify(wav).catch(() => NOTHING_TAUGHT);
  }

  /** Returns whether the sound's answer has changed. */
  async #revise(
    { id, example, wasUnknown }: ReturnType<RecentSounds["revisable"]>[number],
    owners: Map<string | undefined, string | null>,
  ): Promise<boolean> {
    const { history, recent } = this.#parts;
    if (!recent.get(id)) return false;
    const [answer, owner] = [await this.#classify(recent.wavOf(id)), owners.get(example)];
    let revision: Revision | undefined;
    if (typeof owner === "string")
      revision = {
        label: owner,
        best: owner,
        confidence: answer.best === owner ? answer.confidence : 0,
        corrected: true,
      };
    // An ignored example that is still named keeps its name, since it will get that name again.
    else if (owner === null && answer.label === null)
      revision = { ...answer, confidence: 0, ignored: true, corrected: true };
    else if (wasUnknown && !isUnknown(answer)) revision = answer;
    const before = recent.get(id);
    recent.revise(id, revision);
    const after = recent.get(id);
    if (!before || !after || JSON.stringify(before) === JSON.stringify(after)) return false;
    // An ongoing sound is counted when it ends.
    if (!before.ongoing) {
      history.add(before, -1);
      history.add(after);
    }
    return true;
  }
}
