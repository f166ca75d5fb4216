import { PinnaError } from "../errors.ts";

export interface Progress {
  stage: string;
  done: number;
  total: number;
  /** The latest training error, where the stage has one. */
  error?: number;
}

export interface ProgressOptions {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

const SLICE_MS = 50;

/**
 * Runs `total` epochs in slices of about 50 ms, between which it reports progress and can be cancelled.
 * How the epochs are sliced does not change the result. Returns the last error.
 */
export async function trainInSlices(
  stage: string,
  total: number,
  run: (epochs: number) => Promise<number>,
  { signal, onProgress }: ProgressOptions,
): Promise<number> {
  if (!Number.isSafeInteger(total) || total < 1)
    throw new PinnaError("invalid-argument", "epochs must be a whole number from 1 up");
  let error = Number.NaN;
  for (let done = 0, slice = 1; done < total; ) {
    signal?.throwIfAborted();
    const epochs = Math.min(slice, total - done);
    const started = performance.now();
    error = await run(epochs);
    done += epochs;
    slice = Math.ceil(epochs * Math.min(100, SLICE_MS / (performance.now() - started)));
    onProgress?.({ stage, done, total, error });
  }
  signal?.throwIfAborted();
  return error;
}

/** Maps the items with up to `workers` calls in flight. After a failure it starts no more, and waits for the rest. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  workers: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results = new Array<Result>(items.length);
  const failures: unknown[] = [];
  let next = 0;
  const drain = async (): Promise<void> => {
    while (next < items.length && failures.length === 0) {
      const index = next++;
      results[index] = await work(items[index]);
    }
  };
  await Promise.all(Array.from({ length: workers }, () => drain().catch((error) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
