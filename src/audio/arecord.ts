import type { ChildProcessByStdio } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { Readable } from "node:stream";
import mic from "mic";
import { HOP, HOP_FRAMES, RATE } from "../engine/constants.ts";
import type { CaptureFormat } from "./alsa.ts";

/** A running program that writes 32-bit samples. */
export interface Recorder {
  samples: Readable;
  messages: Readable;
  /** How long it may deliver nothing before it counts as stalled. */
  patienceMs: number;
  stop(): void;
}

/** The microphone delivers a hop at a time, so that the process wakes once for each. */
export const PERIOD_SECONDS: number = (HOP_FRAMES * HOP) / RATE;
/** Raw output has no limit of 2 GB, and the buffer outlasts a busy moment. */
const FLAGS = ["--file-type=raw", `--period-time=${Math.round(1e6 * PERIOD_SECONDS)}`, "--buffer-time=480000"];

type Starting = ChildProcessByStdio<null, Readable, Readable> & {
  spawn(options: { args: string[]; envPairs: string[] }): void;
};

/** mic takes no further flags and drops stderr, so both are set on its process, which Node announces before it starts. */
export function startArecord({ device, rate, channels }: CaptureFormat): Recorder {
  const recorder = mic({ device, rate: String(rate), channels: String(channels), bitwidth: "32" });
  let child!: Starting;
  const adjust = (message: unknown): void => {
    child = (message as { process: Starting }).process;
    const spawn = child.spawn.bind(child);
    child.spawn = ({ args, envPairs, ...rest }) => {
      const stdio = ["ignore", "pipe", "pipe"];
      spawn({ ...rest, ...{ stdio }, args: [...args, ...FLAGS], envPairs: ["LC_ALL=C", ...envPairs] });
    };
  };
  subscribe("child_process", adjust);
  try {
    recorder.start();
  } finally {
    unsubscribe("child_process", adjust);
  }
  const samples = recorder.getAudioStream();
  child.on("error", (error) => samples.destroy(error));
  return {
    samples,
    messages: child.stderr,
    patienceMs: 2000,
    stop() {
      // Stuck in a write to a pipe that nobody reads any more, arecord would neither end nor free the device.
      child.stdout.destroy();
      recorder.resume(); // a stopped process would not act on the signal to end
      recorder.stop();
    },
  };
}
