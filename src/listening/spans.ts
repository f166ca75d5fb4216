import type { MelExcerpt } from "../engine/addon.ts";
import type { StreamEncoder } from "../learning/stream-encoder.ts";
import { HopStream } from "./hop-stream.ts";
import { type Report, Tracker } from "./tracker.ts";

/** The sounds that listening would report in this mel power while nothing is taught. */
export function spansIn(
  power: Float32Array,
  encoder: StreamEncoder,
): (MelExcerpt & { source: { outputs: Float32Array } })[] {
  const [stream, tracker] = [new HopStream(encoder), new Tracker(() => undefined)];
  const cut = (reports: Report[]) =>
    reports.filter(({ state, track }) => state !== "ended" && track.sudden).map(({ track }) => stream.excerpt(track));
  const found: ReturnType<typeof cut> = [];
  for (const hop of stream.push(power)) found.push(...cut(tracker.step(hop)));
  found.push(...cut(tracker.finish()));
  stream.dispose();
  return found;
}
