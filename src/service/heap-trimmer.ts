// V8 collects old garbage only when megabytes have gathered, and malloc keeps what is freed. Over days, that creeps.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { trimHeap } from "../engine/system.ts";

const COLLECT_SECONDS = 300;
const TRIM_SECONDS = 10;

/** Returns a function to call with the seconds heard so far, which now and then gives the system back all spare memory. */
export function heapTrimmer(): (now: number) => void {
  // Sparkplug would go on compiling code that is rarely run; what is hot is optimised without it.
  setFlagsFromString("--optimize-for-size --no-sparkplug --compact-on-every-full-gc --expose-gc");
  const collect = runInNewContext("gc");
  trimHeap();
  let before = 0;
  return (now) => {
    const passed = (seconds: number): boolean => Math.floor(now / seconds) > Math.floor(before / seconds);
    if (passed(COLLECT_SECONDS)) collect();
    if (passed(TRIM_SECONDS)) trimHeap();
    before = now;
  };
}
