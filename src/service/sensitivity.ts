// The sensitivity that the owner set on the dashboard outlasts a restart.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Pinna } from "../pinna.ts";
import { replaceFile } from "../store/files.ts";

function pathOf(ear: Pinna): string {
  return join(ear.folder, "sensitivity.txt");
}

export function saveSensitivity(ear: Pinna): Promise<void> {
  return replaceFile(pathOf(ear), `${ear.sensitivity}\n`);
}

export function restoreSensitivity(ear: Pinna): void {
  const saved = existsSync(pathOf(ear)) ? Number.parseFloat(readFileSync(pathOf(ear), "utf8")) : Number.NaN;
  if (saved >= 0 && saved <= 1) ear.sensitivity = saved;
}
