import { createRequire } from "node:module";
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

function load(): Addon {
  let calls: Record<string, Call>;
  try {
    calls = createRequire(import.meta.url)("node-gyp-build")(packageRoot);
  } catch (cause) {
    throw new PinnaError(
      "unsupported",
      `Pinna's addon did not load: ${messageOf(cause).trim().split("\n")[0]}\nTo build it:\n` +
        "  sudo apt-get install g++ make cmake pkg-config libsndfile1-dev libspeexdsp-dev\n" +
        `  node ${packageRoot}scripts/install.js`,
      { cause },
    );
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
