import { arrayOf } from "../audio/array.ts";
import { type AudioInput, decode } from "../audio/input.ts";
import { microphoneFor } from "../board/microphones.ts";
import { release } from "../engine/load.ts";
import type { ListenEvent } from "./detections.ts";
import { Listener } from "./listener.ts";
import type { Runtime } from "./runtime.ts";

export interface ListenOptions {
  /** By default, the microphone. */
  input?: AudioInput;
  /** The microphone's ALSA name or profile, or a stream's URL. With `input`, the profile that describes its channels. */
  device?: string;
  /** Aborting ends the iteration without an error. */
  signal?: AbortSignal;
}

/** The events of a file or of the microphone, while the model follows the store. */
export async function* eventsOf(
  runtime: Runtime,
  { input, device, signal }: ListenOptions,
): AsyncGenerator<ListenEvent> {
  const listener = new Listener(runtime, input === undefined);
  const array = input !== undefined && device ? arrayOf(microphoneFor(device)) : undefined;
  listener.array = array;
  const following = runtime.modelManager.follow();
  signal?.addEventListener("abort", following.stop);
  try {
    await runtime.modelManager.refresh({ signal });
    if (input === undefined) return yield* (await import("./live.ts")).liveEvents(listener, { device, signal });
    for await (const block of decode(input, { signal, onWarning: runtime.warn, array })) {
      for (const { event } of listener.push(block)) yield event;
      release(block);
    }
    for (const { event } of listener.finish()) yield event;
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    signal?.removeEventListener("abort", following.stop);
    following.stop();
    listener.dispose();
    array?.dispose();
  }
}
