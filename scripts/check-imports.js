// Fails if a folder imports from its own floor or a higher one, or if files import each other in a circle.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const TREES = [
  {
    root: "src",
    floors: [
      ["errors.ts"],
      ["limits.ts"],
      ["schema.ts", "text.ts"],
      ["engine"],
      ["board"],
      ["audio", "synth"],
      ["learning"],
      ["listening"],
      ["patterns"],
      ["recognisers", "store"],
      ["runtime", "factory"],
      ["pinna.ts"],
      ["service", "evaluation"],
      ["card"],
      ["cli", "index.ts"],
    ],
    imports: (path, text) =>
      [...text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, target]) => join(dirname(path), target)),
  },
  {
    root: "native",
    floors: [
      ["core"],
      ["kernels"],
      ["metric", "rbm"],
      ["audio", "convnet", "mtrnn"],
      ["direction"],
      ["codec", "encoder", "synth"],
    ],
    imports: (_path, text) => [...text.matchAll(/#include "([^"]+)"/g)].map(([, target]) => join("native", target)),
  },
];

const faults = [];
for (const { root, floors, imports } of TREES) {
  const roomOf = (path) => relative(root, path).split("/")[0];
  const floorOf = (path) => floors.findIndex((rooms) => rooms.includes(roomOf(path)));
  const files = readdirSync(root, { recursive: true })
    .filter((name) => /\.(tsx?|cpp|h)$/.test(name))
    .map((name) => join(root, name));
  const graph = new Map(files.map((path) => [path, imports(path, readFileSync(path, "utf8"))]));
  for (const [path, targets] of graph) {
    if (floorOf(path) < 0) faults.push(`${path} is on no floor`);
    for (const target of targets) {
      if (roomOf(target) !== roomOf(path) && !(floorOf(target) >= 0 && floorOf(target) < floorOf(path)))
        faults.push(`${path} may not import ${target}`);
    }
  }
  const cleared = new Set();
  const visit = (path, trail) => {
    if (trail.includes(path)) return faults.push(`circle: ${[...trail, path].join(" -> ")}`);
    if (cleared.has(path)) return;
    for (const target of graph.get(path) ?? []) visit(target, [...trail, path]);
    cleared.add(path);
  };
  for (const path of files) visit(path, []);
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
