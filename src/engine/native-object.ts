import type { Handle } from "./addon.ts";
import { native } from "./load.ts";

/** Owns one object of the addon. Its memory counts against the budget until `dispose`. */
export abstract class NativeObject<Kind extends string = string> {
  /** For the classes of this folder, which pass it to the addon. */
  readonly handle: Handle<Kind>;

  constructor(handle: Handle<Kind>) {
    this.handle = handle;
  }

  /** May be called twice, and while a job is at work. */
  dispose(): void {
    native().dispose(this.handle);
  }
}

/** An object with read-only weights and buffers of its own. Its copies share the weights, so they can work at once. */
export abstract class Forkable<Kind extends string> extends NativeObject<Kind> {
  readonly #idle: Handle<Kind>[] = [];

  /** Frees the copies that jobs have used. */
  freeCopies(): void {
    for (const copy of this.#idle.splice(0)) native().dispose(copy);
  }

  override dispose(): void {
    this.freeCopies();
    super.dispose();
  }

  protected abstract fork(): Handle<Kind>;

  /** Runs a job on a copy that is not at work, so that this object stays free for the JavaScript thread. */
  protected async onCopy<Result>(job: (copy: Handle<Kind>) => Promise<Result>): Promise<Result> {
    const copy = this.#idle.pop() ?? this.fork();
    try {
      return await job(copy);
    } finally {
      this.#idle.push(copy);
    }
  }
}
