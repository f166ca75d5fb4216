import { createRequire } from "node:module";
import { machine } from "node:os";
import { fileURLToPath } from "node:url";
import { codeOf, type ErrorCode, messageOf, PinnaError } from "../errors.ts";
import type { Addon } from "./addon.ts";

/** The package's own folder, which holds the addon, the board profiles and the encoder. */
export const packageRoot: string = fileURLToPath(new URL("../..", import.meta.url));

type Call = (...args: unknown[]) => unknown;

function rethrow(error: unknown): never {
  const code = codeOf(error);
  throw code ? new PinnaError(code as ErrorCode, messageOf(error)) : error;
}

function withPinnaErrors(call: Call): Call {
  return (...args) => {
    try {
      const result = call(...args);
      return result instanceof Promise ? result.catch(rethrow) : result;
    } catch (error) {
      rethrow(error);
    }
  };
}

/** What to do about an addon that did not load, given the loader's message. */
export function remedyFor(cause: string): string {
  if (/lib(sndfile|speexdsp)\S*: cannot open shared object/.test(cause))
    return "To install its libraries:\n  sudo apt-get install libsndfile1 libspeexdsp1";
  return (
    "To build it:\n  sudo apt-get install g++ make cmake pkg-config libsndfile1-dev libspeexdsp-dev\n" +
    `  node ${packageRoot}scripts/install.js`
  );
}

/** Why Pinna cannot listen on this machine at all, if so. `cpu` is as `uname -m` gives it. */
export function unsupportedReason(platform: string, cpu: string): string | undefined {
  if (platform !== "linux")
    return 'Pinna listens and learns on Linux only. Here, "pinna card" can prepare a Pi\'s card';
  if (/^armv[56]/.test(cpu))
    return "this board's ARMv6 processor has no NEON, which Pinna needs. The Pi 1, Zero and Zero W cannot run it; a Zero 2 W, 3, 4 or 5 can";
  return undefined;
}

function load(): Addon {
  const unfit = unsupportedReason(process.platform, machine());
  if (unfit) throw new PinnaError("unsupported", unfit);
  let calls: Record<string, Call>;
  try {
    calls = createRequire(import.meta.url)("node-gyp-build")(packageRoot);
  } catch (cause) {
    const [line] = messageOf(cause).trim().split("\n");
    throw new PinnaError("unsupported", `Pinna's addon did not load: ${line}\n${remedyFor(line)}`, { cause });
  }
  const entries = Object.entries(calls).map(([name, call]) => [name, withPinnaErrors(call)]);
  const addon: Addon = Object.fromEntries(entries);
  addon.simd(); // refuses a CPU that has no kernels
  return addon;
}

let loaded: Addon | undefined;

/** The addon, loaded on first use. */
export function native(): Addon {
  loaded ??= load();
  return loaded;
}

/**
 * Frees the arrays' whole buffers now; every view of them becomes empty. The collector would let tens of megabytes of
 * spent audio pile up first.
 */
export function release(...arrays: Float32Array[]): void {
  for (const array of arrays) native().release(array);
}
