// Builds dist/: bundled JavaScript, which starts several times faster than a tree of modules, and the types.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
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
await build({
  entryPoints: ["app.tsx", "style.css", "index.html"].map((name) => `src/service/dashboard/${name}`),
  outdir: "dist/dashboard",
  loader: { ".html": "copy" },
  banner: { js: `/* Includes Preact.\n${readFileSync("node_modules/preact/LICENSE", "utf8")}*/` },
  bundle: true,
  minify: true,
  target: "es2020",
});
execFileSync("node_modules/.bin/tsc", ["--emitDeclarationOnly"], { stdio: "inherit" });
