import { join } from "node:path";
import { packageRoot } from "../engine/load.ts";
import { mapConcurrently, type ProgressOptions } from "../engine/training.ts";
import type * as trials from "./trials.ts";

export interface Running extends ProgressOptions {
  threads: number;
}

type Trials = typeof trials;

/** Runs groups of trials on worker threads, one for each core. The results do not depend on how many there are. */
export async function runAll<Name extends keyof Trials>(
  name: Name,
  groups: Parameters<Trials[Name]>[0][][],
  { threads, signal, onProgress }: Running,
): Promise<Awaited<ReturnType<Trials[Name]>>[][]> {
  const tasks = groups.flat();
  const workers = Math.min(threads, tasks.length);
  const { Tinypool } = await import("tinypool");
  const pool = new Tinypool({
    filename: join(packageRoot, "dist/evaluation/trials.js"),
    minThreads: workers,
    maxThreads: workers,
  });
  let done = 0;
  onProgress?.({ stage: "runs", done, total: tasks.length });
  try {
    const results = await mapConcurrently(tasks, workers, async (task) => {
      const result = await pool.run(task, { name, signal });
      onProgress?.({ stage: "runs", done: ++done, total: tasks.length });
      return result;
    });
    return groups.map(({ length }) => results.splice(0, length));
  } catch (error) {
    signal?.throwIfAborted(); // the caller's reason, not the pool's
    throw error;
  } finally {
    await pool.destroy();
  }
}
