// V8 collects old garbage only when megabytes have gathered, and malloc keeps what is freed. Over days, that creeps.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { trimHeap } from "../engine/system.ts";

const COLLECT_SECONDS = 300;
const TRIM_SECONDS = 10;
/** Teaching leaves arrays behind, which V8 lets grow to tens of megabytes. They are collected after this many bytes. */
const MOST_ARRAY_GROWTH = 4 * 2 ** 20;

/** Returns a function to call with the seconds heard so far, which now and then gives the system back all spare memory. */
export function heapTrimmer(): (now: number) => void {
  // Sparkplug would go on compiling code that is rarely run; what is hot is optimised without it.
  setFlagsFromString("--optimize-for-size --no-sparkplug --compact-on-every-full-gc --expose-gc");
  const collect = runInNewContext("gc");
  trimHeap();
  let [before, leastArrays] = [0, Number.POSITIVE_INFINITY];
  return (now) => {
    const passed = (seconds: number): boolean => Math.floor(now / seconds) > Math.floor(before / seconds);
    const arrays = getHeapStatistics().external_memory;
    leastArrays = Math.min(leastArrays, arrays);
    if (passed(COLLECT_SECONDS) || arrays > leastArrays + MOST_ARRAY_GROWTH) {
      collect();
      trimHeap();
      leastArrays = Number.POSITIVE_INFINITY;
    }
    if (passed(TRIM_SECONDS)) trimHeap();
    before = now;
  };
}
