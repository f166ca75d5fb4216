import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { SoundEvent } from "../runtime/listener.ts";
import { cleanLabel } from "../store/label.ts";

const GRACE_MS = 2000;
const SECRETS = /^PINNA_(TOKEN|MQTT)/;

interface Hook {
  label: string;
  command: string;
  running?: ChildProcess;
}

/** Runs the owner's commands on sounds. The event reaches a command through its environment, never its text. */
export class Hooks {
  readonly #hooks: Hook[];
  readonly #warn: (message: string) => void;

  /** Each of `specifications` is LABEL=COMMAND. */
  constructor(specifications: string[], warn: (message: string) => void) {
    this.#hooks = specifications.map((text) => ({
      label: cleanLabel(text.slice(0, text.indexOf("="))),
      command: text.slice(text.indexOf("=") + 1),
    }));
    this.#warn = warn;
  }

  get labels(): string[] {
    return this.#hooks.map(({ label }) => label);
  }

  /** A command that is still running is not started again. */
  fire(event: SoundEvent): void {
    for (const hook of this.#hooks.filter(({ label, running }) => label === event.label && !running)) {
      const inherited = Object.entries(process.env).filter(([name]) => !SECRETS.test(name));
      const env = {
        ...Object.fromEntries(inherited),
        PINNA_LABEL: hook.label,
        PINNA_CONFIDENCE: String(event.confidence),
        PINNA_TIME: event.time,
        PINNA_EVENT: JSON.stringify(event),
      };
      // In a group of its own, so that whatever it starts can be stopped with it.
      hook.running = spawn("/bin/sh", ["-c", hook.command], { env, stdio: ["ignore", 2, 2], detached: true })
        .on("error", (error) => this.#warn(`the command for "${hook.label}" did not start: ${error.message}`))
        .on("close", (code) => {
          hook.running = undefined;
          if (code) this.#warn(`the command for "${hook.label}" exited with ${code}`);
        });
    }
  }

  async stop(): Promise<void> {
    const children = this.#hooks.flatMap(({ running }) => (running?.pid ? [running] : []));
    const send = (signal: NodeJS.Signals): void => {
      for (const { pid } of children) {
        try {
          process.kill(-(pid as number), signal);
        } catch {
          // The whole group has already gone.
        }
      }
    };
    const closed = Promise.all(children.map((child) => once(child, "close")));
    send("SIGTERM");
    await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
    send("SIGKILL");
  }
}
