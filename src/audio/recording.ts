// One run of the program that records, from its start until it exits or stalls.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { addAbortSignal } from "node:stream";
import { isStream } from "../board/microphones.ts";
import { release } from "../engine/load.ts";
import { PinnaError } from "../errors.ts";
import type { CaptureFormat } from "./alsa.ts";
import { startArecord } from "./arecord.ts";
import { shownName, startCamera, withoutSecrets } from "./camera.ts";

/** How often the watchdog looks for a stall within the recorder's `patienceMs`. */
const CHECKS = 4;

/** Interleaved 32-bit samples. Each chunk lasts until the next. It always ends by throwing the cause. */
export async function* record(
  format: CaptureFormat,
  signal: AbortSignal,
  onOverrun?: (seconds: number) => void,
): AsyncGenerator<Buffer> {
  const { device } = format;
  const { samples, messages, patienceMs, stop } = isStream(device) ? startCamera(format) : startArecord(format);
  let cause = "";
  const lines = createInterface(messages).on("line", (line) => {
    const overrun = /^overrun!!! \(at least ([\d.]+) ms/.exec(line);
    if (overrun) onOverrun?.(Number(overrun[1]) / 1000);
    else if (isStream(device)) cause = withoutSecrets(line, device);
    else if (!/^(Recording raw|\s*$)/.test(line)) cause = line.replace(/^arecord: \w+:\d+: /, "");
  });
  const told = once(lines, "close");
  // Counted in turns of the event loop, so that bytes that waited in the pipe while it was busy are no stall.
  let waiting = 0;
  const watchdog = setInterval(() => {
    waiting = samples.readableLength > 0 ? 0 : waiting + 1;
    if (waiting > CHECKS) samples.destroy(new Error("it stopped delivering audio"));
  }, patienceMs / CHECKS);
  try {
    for await (const chunk of addAbortSignal(signal, samples)) {
      waiting = 0;
      yield chunk;
      // A small one may lie in a buffer that others share.
      if (chunk.length === chunk.buffer.byteLength) release(new Float32Array(chunk.buffer, 0, 0));
    }
    await told;
  } finally {
    clearInterval(watchdog);
    stop();
  }
  const what = isStream(device) ? `the stream from ${shownName(device)} stopped` : "arecord exited";
  throw new PinnaError("microphone", cause ? `${what}: ${cause}` : what);
}
