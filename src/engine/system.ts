// The addon's process-wide functions: its instruction set, its memory budget and file locks.
import type { MemoryUse } from "./addon.ts";
import { native } from "./load.ts";

/** The instruction set whose kernels are in use. */
export function simd(): string {
  return native().simd();
}

export function memoryUse(): MemoryUse {
  return native().memory();
}

/** Also resets the peak that `memoryUse` reports. */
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

/** Runs multiply-adds in registers, to measure the core's peak rate, and returns the number of operations. */
export function spinFma(rounds: number): number {
  return native().spinFma(rounds);
}
