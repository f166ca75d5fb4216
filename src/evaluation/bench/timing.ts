import { quantile } from "../../engine/arrays.ts";

/** In milliseconds. */
export interface Percentiles {
  p50: number;
  p95: number;
  p99: number;
  /** Every percentile from 0 to 99. */
  percentiles: number[];
}

export function percentilesOf(times: number[]): Percentiles {
  const percentiles = Array.from({ length: 100 }, (_, percent) => quantile(times, percent / 100));
  return { p50: percentiles[50], p95: percentiles[95], p99: percentiles[99], percentiles };
}

export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  const result = work();
  if (result instanceof Promise) await result;
  return performance.now() - started;
}

/** Times `work` again and again for about `seconds`, after half of that to warm up. */
export async function repeated(seconds: number, work: (run: number) => unknown): Promise<Percentiles> {
  const times: number[] = [];
  const started = performance.now();
  for (let run = 0; times.length < 5 || performance.now() - started < 1500 * seconds; run++) {
    const time = await timed(() => work(run));
    if (run > 0 && performance.now() - started > 500 * seconds) times.push(time);
  }
  return percentilesOf(times);
}

/** The least of several timings: the one that other work disturbed least. */
export async function fastest(runs: number, work: () => unknown): Promise<number> {
  let least = Number.POSITIVE_INFINITY;
  for (let run = 0; run < runs; run++) least = Math.min(least, await timed(work));
  return least;
}
