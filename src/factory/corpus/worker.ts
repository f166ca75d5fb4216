// Makes shards in a process of its own.
import { renameSync, writeFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import type { Corpus } from "./corpus.ts";
import type { Teacher } from "./efficientat.ts";
import { makeShard, type ShardPlan } from "./shard.ts";

/** `excerpt` holds the excerpt encoder's serialised parts, in base64. */
interface Task extends Pick<Corpus, "teacher"> {
  plan: ShardPlan;
  excerpt: string;
  path: string;
}

let opened: Teacher | undefined;

export async function writeShard({ plan, excerpt, teacher, path }: Task): Promise<void> {
  opened ??= (await (await import(teacher.module)).openTeacher(teacher.path)) as Teacher;
  writeFileSync(`${path}.tmp`, serialize(await makeShard(plan, deserialize(Buffer.from(excerpt, "base64")), opened)));
  renameSync(`${path}.tmp`, path);
}
