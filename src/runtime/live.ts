import { PassThrough } from "node:stream";
import { type CaptureOptions, capture, type MicrophoneStatus } from "../audio/microphone.ts";
import { release } from "../engine/load.ts";
import type { Detection, ListenEvent } from "./detections.ts";
import type { Feed } from "./guided.ts";
import type { Listener } from "./listener.ts";

/** Events that wait for a reader who is busy; older ones are dropped. */
const MOST_WAITING = 1000;

/** Feeds the microphone to the listener until the signal aborts. `onBlock` must not keep the block. */
export async function* hearLive(
  listener: Listener,
  options: CaptureOptions,
  onBlock?: (block: Float32Array) => void,
): AsyncGenerator<Detection | { event: MicrophoneStatus }> {
  const onArray: CaptureOptions["onArray"] = (array) => {
    listener.array = array;
  };
  for await (const item of capture({ ...options, onArray })) {
    if (item instanceof Float32Array) {
      onBlock?.(item);
      yield* listener.push(item);
      release(item);
      continue;
    }
    if (item.state === "deaf") yield* listener.finish();
    listener.skip(item.lostSeconds ?? 0);
    yield { event: item };
  }
}

/** The same events, through a queue, so that the microphone is drained however slow the reader is. */
export async function* liveEvents(
  listener: Listener,
  { signal, ...options }: Partial<CaptureOptions>,
): AsyncGenerator<ListenEvent> {
  const stop = new AbortController();
  const queue = new PassThrough({ objectMode: true, highWaterMark: MOST_WAITING + 1 });
  const pump = async (): Promise<void> => {
    for await (const { event } of hearLive(listener, {
      ...options,
      signal: signal ? AbortSignal.any([signal, stop.signal]) : stop.signal,
    })) {
      if (queue.readableLength >= MOST_WAITING) queue.read();
      queue.write(event);
    }
    queue.end();
  };
  const pumped = pump().catch((error) => queue.destroy(error));
  try {
    yield* queue;
  } finally {
    stop.abort();
    await pumped;
  }
}

/** The microphone as a feed for teaching. It ends if the microphone goes deaf. */
export async function* microphoneFeed(options: CaptureOptions): Feed {
  let clipped = false;
  const onClipped = (): void => {
    clipped = true;
  };
  for await (const item of capture({ ...options, onClipped })) {
    if (clipped) yield "clipped";
    clipped = false;
    if (item instanceof Float32Array) yield item;
    else if (item.state === "deaf") return;
  }
}
