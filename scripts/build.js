// Builds dist/: the library, the command line, eval's worker, the dashboard and the types.
// Each bundle lies two folders deep, like src/engine/load.ts, which finds the package's root from its own place.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

/** Bundled, since they are on every command's way and most of their code is never used. */
const INCLUDED = ["commander", "valibot"];
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const forNode = {
  bundle: true,
  platform: "node",
  target: "node20",
  external: Object.keys(dependencies).filter((name) => !INCLUDED.includes(name)),
};

function licences(...names) {
  return names
    .map(
      (name) =>
        `/* Includes ${name}.\n${readFileSync(`node_modules/${name}/LICENSE${name === "valibot" ? ".md" : ""}`, "utf8").replaceAll("©", "(c)")}*/`,
    )
    .join("\n");
}

rmSync("dist", { recursive: true, force: true });
await build({
  ...forNode,
  entryPoints: { "library/index": "src/index.ts", "evaluation/trials": "src/evaluation/trials.ts" },
  outdir: "dist",
  format: "esm",
  banner: { js: licences("valibot") },
});
// As one CommonJS file, the command line starts in half the time and with several megabytes less.
await build({
  ...forNode,
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/cli/main.cjs",
  format: "cjs",
  minifyWhitespace: true,
  define: { "import.meta.url": "ownUrl" },
  banner: {
    js: `"use strict";\n${licences(...INCLUDED)}\nconst ownUrl = require("node:url").pathToFileURL(__filename);`,
  },
});
await build({
  entryPoints: ["app.tsx", "style.css", "index.html"].map((name) => `src/service/dashboard/${name}`),
  outdir: "dist/dashboard",
  loader: { ".html": "copy" },
  banner: { js: licences("preact") },
  bundle: true,
  minify: true,
  target: "es2020",
});
execFileSync("node_modules/.bin/tsc", ["--emitDeclarationOnly"], { stdio: "inherit" });
