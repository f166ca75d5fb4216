// All that the streaming encoder learns from, kept on disk in shards so that a run can resume.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { Tinypool } from "tinypool";
import { mapConcurrently, type ProgressOptions } from "../../engine/training.ts";
import type { ExcerptParts } from "../../learning/excerpt-encoder.ts";
import type { Shard, ShardPlan } from "./shard.ts";

export interface Corpus {
  /** Where the shards lie. */
  folder: string;
  excerpt: ExcerptParts;
  /** The URL of a module that exports `openTeacher`, and the path of the model to give to that. */
  teacher: { module: string; path: string };
  threads: number;
}

/** Makes the shards that are missing, and reads them all as one. */
export async function makeCorpus(
  plan: Omit<ShardPlan, "index">,
  { folder, teacher, threads, ...given }: Corpus,
  { signal, onProgress }: ProgressOptions,
): Promise<Shard> {
  const paths = Array.from({ length: plan.of }, (_, index) => join(folder, `shard-${index}`));
  const missing = [...paths.keys()].filter((index) => !existsSync(paths[index]));
  const pool = new Tinypool({
    filename: new URL("worker.ts", import.meta.url).href,
    runtime: "child_process",
    execArgv: ["--import", import.meta.resolve("tsx")],
    minThreads: 0,
    maxThreads: threads,
    idleTimeout: 1000,
  });
  const excerpt = serialize(given.excerpt).toString("base64");
  let done = paths.length - missing.length;
  try {
    await mapConcurrently(missing, threads, async (index) => {
      await pool.run(
        { plan: { ...plan, index }, excerpt, teacher, path: paths[index] },
        { name: "writeShard", signal },
      );
      onProgress?.({ stage: "corpus", done: ++done, total: paths.length });
    });
  } finally {
    await pool.destroy();
  }
  const shards: Shard[] = paths.map((path) => deserialize(readFileSync(path)));
  return {
    takes: shards.flatMap(({ takes }) => takes),
    backgrounds: shards.flatMap(({ backgrounds }) => backgrounds),
  };
}
