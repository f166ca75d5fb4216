import { isStream } from "../board/microphones.ts";
import type { SoundEvent } from "../runtime/detections.ts";
import { cleanLabel } from "../store/label.ts";
import { labelKey } from "../store/label-key.ts";
import { Job } from "./job.ts";

const SECRETS = /^PINNA_(TOKEN|MQTT)/;

interface Hook {
  label: string;
  command: string;
  latest?: Job;
}

/** Runs the owner's commands on sounds. The event reaches a command through its environment, never its text. */
export class Hooks {
  readonly #hooks: Hook[];
  readonly #seconds: number;
  readonly #warn: (message: string) => void;
  readonly #jobs = new Set<Job>();

  /** Each of `specifications` is LABEL=COMMAND. A command may take `seconds`, or with 0 any time. */
  constructor(specifications: string[], seconds: number, warn: (message: string) => void) {
    this.#hooks = specifications.map((text) => ({
      label: cleanLabel(text.slice(0, text.indexOf("="))),
      command: text.slice(text.indexOf("=") + 1),
    }));
    this.#seconds = seconds;
    this.#warn = warn;
  }

  /** The hooks' labels that are not among the `taught` ones. */
  untaught(taught: string[]): string[] {
    const keys = new Set(taught.map(labelKey));
    return this.#hooks.map(({ label }) => label).filter((label) => !keys.has(labelKey(label)));
  }

  /** A command that is still running is not started again. `taught` decides between labels that are spelt alike. */
  fire(event: SoundEvent, taught: string[]): void {
    const heard = event.label;
    if (heard === null) return;
    const meant = (label: string): boolean =>
      taught.includes(label) ? label === heard : labelKey(label) === labelKey(heard);
    for (const hook of this.#hooks.filter(({ label, latest }) => meant(label) && !latest?.running)) {
      const inherited = Object.entries(process.env).filter(
        ([name, value = ""]) => !SECRETS.test(name) && !(name === "PINNA_DEVICE" && isStream(value)),
      );
      const env = {
        ...Object.fromEntries(inherited),
        PINNA_LABEL: heard,
        PINNA_CONFIDENCE: String(event.confidence),
        PINNA_DIRECTION: event.direction?.toString(),
        PINNA_TIME: event.time,
        PINNA_EVENT: JSON.stringify(event),
      };
      const job = new Job(hook.command, env, this.#seconds, (what) => this.#warn(`the command for "${heard}" ${what}`));
      hook.latest = job;
      this.#jobs.add(job);
      job.ended.then(() => this.#jobs.delete(job));
    }
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#jobs].map((job) => job.stop()));
  }
}
