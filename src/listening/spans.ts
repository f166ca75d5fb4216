import type { Heard } from "../engine/addon.ts";
import { rowsOf } from "../engine/arrays.ts";
import { BANDS } from "../engine/spectrum.ts";
import type { StreamEncoder } from "../learning/stream-encoder.ts";
import { HopStream, MOST_FRAMES } from "./hop-stream.ts";
import { type Report, Tracker } from "./tracker.ts";

/** The sounds that listening would report in this mel power while nothing is taught. */
export function spansIn(
  power: Float32Array,
  encoder: StreamEncoder,
): (Heard & { source: { outputs: Float32Array } })[] {
  const [stream, tracker] = [new HopStream(encoder), new Tracker(() => undefined)];
  const cut = (reports: Report[]) =>
    reports.filter(({ state, track }) => state !== "ended" && track.sudden).map(({ track }) => stream.excerpt(track));
  const found = rowsOf(power, MOST_FRAMES * BANDS).flatMap((block) =>
    stream.push(block).hops.flatMap((hop) => cut(tracker.step(hop))),
  );
  found.push(...cut(tracker.finish()));
  stream.dispose();
  return found;
}
