import { setTimeout as sleep } from "node:timers/promises";
import { microphoneFor } from "../board/microphones.ts";
import type { MicrophoneArray } from "../engine/microphone-array.ts";
import { RATE } from "../engine/spectrum.ts";
import { messageOf, PinnaError } from "../errors.ts";
import { negotiate } from "./alsa.ts";
import { arrayOf } from "./array.ts";
import { shownName } from "./camera.ts";
import { asWav } from "./pcm.ts";
import { record } from "./recording.ts";
import { decodeStream } from "./stream.ts";

export interface MicrophoneStatus {
  type: "microphone";
  /** "silent" means that it delivers nothing but zeros; "gap", that some audio was lost. */
  state: "listening" | "deaf" | "silent" | "gap";
  message: string;
  /** How long it was deaf, or how much was lost. */
  lostSeconds?: number;
}

export interface CaptureOptions {
  device?: string;
  /** Keep trying if the microphone is not there at the start. Once it has worked, Pinna always does. */
  patient?: boolean;
  signal: AbortSignal;
  onClipped?(): void;
  /** Called with a run's array before its audio, and with none after it. */
  onArray?(array: MicrophoneArray | undefined): void;
}

const RETRY_MS = 500;
const SILENT_SECONDS = 5;
/** The clocks of the computer and the microphone drift apart, so they are compared this often. */
const GAP_CHECK_SECONDS = 10;
const LEAST_GAP_SECONDS = 0.4;

function status(state: MicrophoneStatus["state"], message: string, lostSeconds?: number): MicrophoneStatus {
  return { type: "microphone", state, message, lostSeconds };
}

/** Watches one run for dead input and for lost audio. */
export class SignalMonitor {
  #zeros = 0;
  #samples = 0;
  #leastLag = Number.POSITIVE_INFINITY;
  #lagBefore = Number.POSITIVE_INFINITY;
  #checkAt = GAP_CHECK_SECONDS * RATE;
  #overrun = 0;

  /** Records an overrun that arecord reported, so that the comparison of clocks does not count it again. */
  overrun(seconds: number): void {
    this.#overrun += seconds;
  }

  /** `now` is in seconds, on a clock that never jumps. */
  *inspect(block: Float32Array, now: number): Generator<MicrophoneStatus> {
    const wasSilent = this.#zeros >= SILENT_SECONDS * RATE;
    this.#zeros = block.some((sample) => Math.abs(sample) >= 1e-9) ? 0 : this.#zeros + block.length;
    if (!wasSilent && this.#zeros >= SILENT_SECONDS * RATE) {
      yield status(
        "silent",
        "the microphone gives only silence: check its wiring, and its mute and level in alsamixer",
      );
    } else if (wasSilent && this.#zeros === 0) {
      yield status("listening", "the microphone gives sound again");
    }
    const overrun = this.#overrun;
    this.#overrun = 0;
    if (overrun > 0) yield status("gap", `at least ${overrun.toFixed(2)} s of audio were lost in an overrun`, overrun);
    this.#samples += block.length + overrun * RATE;
    this.#leastLag = Math.min(this.#leastLag, now - this.#samples / RATE);
    if (this.#samples < this.#checkAt) return;
    const lost = this.#leastLag - this.#lagBefore;
    if (lost > LEAST_GAP_SECONDS)
      yield status("gap", `${lost.toFixed(1)} s of audio were lost, probably while the board was overloaded`, lost);
    [this.#lagBefore, this.#leastLag] = [this.#leastLag, Number.POSITIVE_INFINITY];
    this.#checkAt = this.#samples + GAP_CHECK_SECONDS * RATE;
  }
}

/**
 * Audio from the microphone until the signal aborts, restarted whenever it stops, with status events between the
 * blocks.
 */
export async function* capture({
  device = process.env.PINNA_DEVICE,
  patient,
  signal,
  onClipped,
  onArray,
}: CaptureOptions): AsyncGenerator<Float32Array | MicrophoneStatus> {
  let deafSince: number | undefined;
  let lastHeard: number | undefined;
  let complaint = "";
  for (let worked = false; !signal.aborted; ) {
    let array: MicrophoneArray | undefined;
    let failure: unknown;
    try {
      const profile = microphoneFor(device);
      const format = await negotiate(profile);
      array = format.channels === profile.channels ? arrayOf(profile) : undefined;
      onArray?.(array);
      const misfit =
        profile.positions && !array
          ? `, without direction, as it lacks the profile's ${profile.channels} channels`
          : "";
      const monitor = new SignalMonitor();
      // The failure waits until the decoder has given up the last samples that it holds, or event times would drift.
      const samples = (async function* () {
        try {
          yield* record(format, signal, (seconds) => monitor.overrun(seconds));
        } catch (error) {
          if (signal.aborted) throw error;
          failure = error;
        }
      })();
      let first = true;
      for await (const block of decodeStream(asWav(samples, { ...format, format: "S32_LE" }), "its output", {
        onClipped,
        array,
      })) {
        if (first && !failure) {
          // The deafness ended where this block begins, which may be 0.3 s back while a channel is chosen.
          const began = performance.now() - (1000 * block.length) / RATE;
          const lost = deafSince === undefined ? undefined : Math.max(0, began - deafSince) / 1000;
          const again = lost === undefined ? "" : `, after being deaf for ${lost.toFixed(1)} s`;
          yield status(
            "listening",
            `listening to "${shownName(format.device)}" at ${format.rate} Hz${misfit}${again}`,
            lost,
          );
          [first, worked, deafSince, complaint] = [false, true, undefined, ""];
        }
        if (!failure) {
          lastHeard = performance.now();
          yield* monitor.inspect(block, lastHeard / 1000);
        }
        yield block;
      }
      throw failure;
    } catch (thrown) {
      if (signal.aborted) return;
      const error = failure ?? thrown;
      const cause =
        error instanceof PinnaError && error.code === "microphone"
          ? error.message
          : `the microphone failed: ${messageOf(error)}`;
      if (!worked && !patient) throw new PinnaError("microphone", cause);
      if (cause !== complaint) yield status("deaf", cause);
      complaint = cause;
    } finally {
      onArray?.(undefined);
      array?.dispose();
    }
    // A stall is noticed late: the deafness began with the last block.
    deafSince ??= lastHeard ?? performance.now();
    await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
  }
}
