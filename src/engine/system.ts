// What the addon knows and does for the whole process.
import type { MemoryUse } from "./addon.ts";
import { native } from "./load.ts";

/** The instruction set whose kernels are in use. */
export function simd(): string {
  return native().simd();
}

export function memoryUse(): MemoryUse {
  return native().memory();
}

/** Also starts a new peak. */
export function setMemoryBudget(bytes: number): void {
  native().setMemoryBudget(bytes);
}

/** Gives the system back what malloc holds free, now and from now on. */
export function trimHeap(): void {
  native().trimHeap();
}

/** An exclusive flock, which the kernel drops when the descriptor closes or the process dies. */
export function tryLock(descriptor: number): boolean {
  return native().tryLock(descriptor);
}

/** Keeps the core at its peak for a while, and returns the number of operations. */
export function spinFma(rounds: number): number {
  return native().spinFma(rounds);
}
