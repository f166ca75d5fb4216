// Runs on install. A prebuilt addon that loads is used as it is; otherwise the addon is compiled.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const require = createRequire(import.meta.url);

function loads() {
  try {
    return Boolean(require("node-gyp-build")(root));
  } catch {
    return false;
  }
}

// Elsewhere than on Linux, only the commands that need no addon work.
if (process.platform === "linux" && !loads()) {
  const compile = [require.resolve("cmake-js/bin/cmake-js"), "rebuild", "--log-level", "warn"];
  if (spawnSync(process.execPath, compile, { cwd: root, stdio: "inherit" }).status !== 0) {
    console.error("Pinna's addon did not compile. Install what it needs, then try again:");
    console.error("  sudo apt-get install g++ make cmake pkg-config libsndfile1-dev libspeexdsp-dev");
    process.exitCode = 1;
  }
}
