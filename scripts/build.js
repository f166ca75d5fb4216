// Builds dist/: bundled JavaScript, which starts several times faster than a tree of modules, and the types.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/index.ts", "src/cli/main.ts", "src/evaluation/trials.ts"],
  outdir: "dist",
  // Two folders deep, like src/engine/load.ts, which finds the package's root from its own place.
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20",
});
execFileSync("node_modules/.bin/tsc", ["--emitDeclarationOnly"], { stdio: "inherit" });
