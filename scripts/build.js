// Builds dist/: the library, the command line, eval's worker, the dashboard and the types.
// Each bundle lies two folders deep, like src/engine/load.ts, which finds the package's root from its own place.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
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

const outputs = new Set();

/** Leaves unchanged files alone, so that a build does not disturb tests that are using dist/. */
async function bundle(options) {
  for (const { path, contents, text } of (await build({ ...options, write: false })).outputFiles) {
    outputs.add(path);
    if (existsSync(path) && readFileSync(path).equals(contents)) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
}

await bundle({
  ...forNode,
  entryPoints: { "library/index": "src/index.ts", "evaluation/trials": "src/evaluation/trials.ts" },
  outdir: "dist",
  format: "esm",
  // What the source imports on demand is then loaded on demand.
  splitting: true,
  chunkNames: "library/[name]-[hash]",
  banner: { js: licences("valibot") },
});
// As one CommonJS file, the command line starts in half the time and with several megabytes less.
await bundle({
  ...forNode,
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/cli/main.cjs",
  format: "cjs",
  // Its source stays in memory, at a byte a character as long as it is all ASCII.
  minify: true,
  define: { "import.meta.url": "ownUrl" },
  banner: {
    js: `"use strict";\n${licences(...INCLUDED)}\nconst ownUrl = require("node:url").pathToFileURL(__filename);`,
  },
});
await bundle({
  entryPoints: ["app.tsx", "style.css", "index.html"].map((name) => `src/service/dashboard/${name}`),
  outdir: "dist/dashboard",
  loader: { ".html": "copy" },
  banner: { js: licences("preact") },
  bundle: true,
  minify: true,
  target: "es2020",
});
for (const path of readdirSync("dist", { recursive: true }).map((name) => resolve("dist", name)))
  if (statSync(path).isFile() && !outputs.has(path)) rmSync(path);
execFileSync("node_modules/.bin/tsc", ["--emitDeclarationOnly"], { stdio: "inherit" });
