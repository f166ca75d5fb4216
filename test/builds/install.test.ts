// Installs the package outside the checkout, as users do.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { scratch } from "../support/helpers.ts";

const test = suite("installing");
const PROGRAM = `
import { Mtrnn, Pinna, type SoundEvent } from "pinna";
const ear: Pinna = await Pinna.open({ store: "./sounds" });
const samples = Float32Array.from({ length: 32000 }, (_, n) => (n > 12000 && n < 16000 ? Math.sin(n / 3) : 0));
await ear.teach("beep", { samples, rate: 16000 });
for await (const sound of ear.listen({ input: { samples, rate: 16000 } })) console.log((sound satisfies SoundEvent).label, String(new Mtrnn().shape.io));
// @ts-expect-error A label is a string.
export const wrong = () => ear.forget(1);
`;

function worksWhenInstalledFrom(source) {
  const cwd = scratch();
  const run = (program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
  writeFileSync(join(cwd, "package.json"), '{"type":"module"}');
  writeFileSync(join(cwd, "program.ts"), PROGRAM);
  run("npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source);
  assert.match(run("node_modules/.bin/pinna", "demo"), /played doorbell +heard doorbell/);
  run(
    join(packageRoot, "node_modules/.bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "--types",
    "node",
    "program.ts",
  );
  assert.is(run(process.execPath, "program.js"), "beep 12\n");
}

test("from npm pack, the demo and a typed import work", () => {
  const folder = scratch();
  const name = execFileSync("npm", ["pack", "--silent", "--pack-destination", folder], {
    cwd: packageRoot,
    encoding: "utf8",
  }).trim();
  worksWhenInstalledFrom(join(folder, name));
});

test("from a git URL, the demo and a typed import work", () => worksWhenInstalledFrom(`git+file://${packageRoot}`));

test.run();
