import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
const POLL_MS = 100;
const MOST_OUTPUT_BYTES = 16 << 10;
/** Its input ends only if the service dies, however that happens. It then kills the group. */
const GUARD = 'read -r _; kill -s KILL -- "-$1"';

/** One run of a shell command, with all that it starts. None of it outlives its time limit or the service. */
export class Job {
  /** Resolves when nothing of it is left. */
  readonly ended: Promise<void>;
  readonly #shell: ChildProcess;
  #killAt = Number.POSITIVE_INFINITY;

  /** `seconds` is 0 for no limit. `report` is given the end of a sentence about the command. */
  constructor(command: string, env: NodeJS.ProcessEnv, seconds: number, report: (what: string) => void) {
    // In a group of its own, so that whatever it starts can be stopped with it.
    this.#shell = spawn("/bin/sh", ["-c", command], { env, stdio: ["ignore", "pipe", "pipe"], detached: true })
      .on("error", (error) => report(`did not start: ${error.message}`))
      .on("exit", (code) => code && report(`exited with ${code}`));
    let room = MOST_OUTPUT_BYTES;
    const relay = (chunk: Buffer): void => {
      if (room > 0) process.stderr.write(chunk.subarray(0, room));
      if (room >= 0 && chunk.length > room) report(`printed over ${MOST_OUTPUT_BYTES >> 10} kB; the rest is dropped`);
      room -= chunk.length;
    };
    for (const output of [this.#shell.stdout, this.#shell.stderr]) output?.on("data", relay);
    this.ended = this.#shell.pid === undefined ? Promise.resolve() : this.#watch(seconds, report);
  }

  /** Whether the command itself is still going on. What it left in the background does not count. */
  get running(): boolean {
    return this.#shell.exitCode === null && this.#shell.signalCode === null;
  }

  stop(): Promise<void> {
    this.#killAt = Math.min(this.#killAt, performance.now() + GRACE_MS);
    this.#send("SIGTERM");
    return this.ended;
  }

  async #watch(seconds: number, report: (what: string) => void): Promise<void> {
    const guard = spawn("/bin/sh", ["-c", GUARD, "guard", String(this.#shell.pid)], {
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    }).on("error", (error) => report(`is not guarded: ${error.message}`));
    const expire = (): void => {
      report(`was stopped after ${seconds} s; "hook-timeout" sets that limit`);
      this.stop();
    };
    const timer = seconds > 0 ? setTimeout(expire, 1000 * seconds) : undefined;
    while (this.#send(0) && performance.now() < this.#killAt) await sleep(POLL_MS);
    this.#send("SIGKILL");
    clearTimeout(timer);
    guard.kill("SIGKILL");
    // A daemon that has left the group may still hold the pipes, which must not keep the service alive.
    for (const output of [this.#shell.stdout, this.#shell.stderr]) (output as Socket | null)?.unref();
  }

  /** Returns whether anything of the group was left to get the signal. */
  #send(signal: NodeJS.Signals | 0): boolean {
    try {
      return process.kill(-(this.#shell.pid as number), signal);
    } catch {
      return false;
    }
  }
}
