// Runs the given test files, each in a process of its own and several at once. Ends with the number that passed.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, dirname } from "node:path";

/**
 * A file goes to the first lane that takes it, and the lanes run side by side. `width` is how many files of a lane run
 * at once. Those that play audio in real time mostly wait, and the others give way to them.
 */
const LANES = [
  // These pack the checkout or boot whole systems, and would disturb each other.
  { takes: (file) => /^test\/(builds\/(?!native)|slow\/)/.test(file), width: 1, niceness: 5 },
  {
    takes: (file) => /support\/(microphone|service|swarm|browser)/.test(readFileSync(file, "utf8")),
    width: availableParallelism(),
    niceness: 0,
  },
  { takes: () => true, width: availableParallelism(), niceness: 10 },
];

/** These start first, so that no core is idle while the last one ends. */
const LONGEST = /factory\/|native\.test|end-to-end\/service|recognisers\/fused/;

const totals = { passed: 0, failed: 0, skipped: 0 };
const failures = [];

async function run(file, niceness) {
  const uvu = ["--import", "tsx", "node_modules/uvu/bin.js", dirname(file), `^${basename(file)}$`, "--no-color"];
  const child = spawn("nice", ["-n", String(niceness), process.execPath, ...uvu], {
    env: { ...process.env, NO_COLOR: "1" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const began = performance.now();
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
  const status = await new Promise((resolve) => child.on("close", resolve));

  const summary = /\n +Total: +(\d+)\s+Passed: +(\d+)\s+Skipped: +(\d+)\s+Duration: .*/.exec(output);
  const [total, passed, skipped] = summary?.slice(1).map(Number) ?? [0, 0, 0];
  // uvu exits 0 when it finds no tests, and when the event loop runs dry in the middle of one.
  const failed = total - passed || Number(status !== 0 || total + skipped === 0);
  totals.passed += passed;
  totals.failed += failed;
  totals.skipped += skipped;
  if (failed > 0) failures.push(file);
  const seconds = ((performance.now() - began) / 1000).toFixed(0);
  const details = output
    .replace(summary?.[0], "")
    .replace(`${basename(file)}\n`, "")
    .trim();
  console.log(`${failed > 0 ? "FAILED" : "ok"} ${file} (${seconds} s)\n${details}\n`);
}

const files = process.argv.slice(2).sort((a, b) => LONGEST.test(b) - LONGEST.test(a));
await Promise.all(
  LANES.flatMap((lane) => {
    const waiting = files.filter((file) => LANES.find(({ takes }) => takes(file)) === lane);
    return Array.from({ length: lane.width }, async () => {
      while (waiting.length > 0) await run(waiting.shift(), lane.niceness);
    });
  }),
);
if (failures.length > 0) console.log(`Failures are in ${failures.join(", ")}`);
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.passed > 0 && totals.failed === 0 ? 0 : 1;
