// Prints the accuracy table of docs/recogniser.md as Markdown, from the public recordings that the page names.
// node scripts/accuracy.js DATA [PROTOCOL...] [FLAGS OF pinna eval]
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PINNA = fileURLToPath(new URL("../dist/cli/main.cjs", import.meta.url));
const given = process.argv.slice(2);
const firstFlag = given.findIndex((word) => word.startsWith("-"));
const flags = firstFlag < 0 ? [] : given.splice(firstFlag);
const [data, ...protocols] = given;

function fail(message) {
  console.error(message);
  process.exit(2);
}

if (!data) fail("usage: node scripts/accuracy.js DATA [PROTOCOL...] [FLAGS OF pinna eval]");

const at = (path) => resolve(data, path);
const [NOISE, ROOMS] = [
  ["--noise", at("noise")],
  ["--rooms", at("real-rooms")],
];
const LIVED_IN = [...NOISE, ...ROOMS, "--talk", at("talk"), "--music", at("music")];
/** ESC-50's clips that were cut from one recording share the second number of their names. */
const ESC = ["--only", "clean", "--recording", String.raw`^\d-(\d+)`];
/** Talk would rightly be named "speech", and these classes of `esc20` rightly get the names of office sounds. */
const ALIKE = "speech,coughing,laughing,door_wood_knock,keyboard_typing,clock_alarm,footsteps,fireworks";

/** Each run is one `pinna eval`. `titles` replace its scenarios' own, and rows of one title are pooled. */
const RUNS = [
  { protocol: "conditions", input: "office", args: [...NOISE, ...ROOMS], titles: { clean: "`office`" } },
  {
    protocol: "conditions",
    input: "office",
    args: [...NOISE, "--rooms", at("rooms"), "--only", "rooms"],
    titles: { rooms: "In two household rooms, with noise at 20 dB" },
  },
  { protocol: "conditions", input: "esc10", args: ESC, titles: { clean: "`esc10`" } },
  { protocol: "conditions", input: "esc20", args: ESC, titles: { clean: "`esc20`" } },
  {
    protocol: "listening",
    input: "office",
    args: [...NOISE, "--strangers", at("esc10")],
    titles: { strangers: "`esc10`, with only `office` taught" },
  },
  { protocol: "lived-in", input: "office", args: [...LIVED_IN, "--clatter", at("esc20"), "--without", ALIKE] },
  { protocol: "lasting", input: "noise/propellers.wav", args: LIVED_IN },
  { protocol: "patterns", input: "office/knock", args: [...NOISE, ...ROOMS] },
  ...readdirSync(at("digits")).map((voice) => ({ protocol: "words", input: `digits/${voice}`, args: NOISE })),
];
const known = [...new Set(RUNS.map(({ protocol }) => protocol))];
if (!protocols.every((name) => known.includes(name))) fail(`The protocols are ${known.join(", ")}.`);

const folder = mkdtempSync(join(tmpdir(), "pinna-accuracy-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** For each test and measure, its unit's scale and each subject's value in every episode. */
const rows = new Map();
const subjects = new Set();
for (const { protocol, input, args, titles } of RUNS) {
  if (protocols.length > 0 && !protocols.includes(protocol)) continue;
  console.error(`${protocol} on ${input}`);
  const command = [
    "eval",
    at(input),
    "--protocol",
    protocol,
    ...args,
    "--json",
    "--report",
    join(folder, "report.html"),
    ...flags,
  ];
  const { status, stdout, stderr } = spawnSync(process.execPath, [PINNA, ...command], { encoding: "utf8" });
  if (status !== 0) fail(stderr.trim());
  const { results, scenarios, measures } = JSON.parse(stdout);
  for (const [subject, ofSubject] of Object.entries(results)) {
    subjects.add(subject);
    for (const [id, figures] of Object.entries(ofSubject)) {
      for (const [measure, { episodes }] of Object.entries(figures)) {
        const { title: name, scale } = measures[measure];
        const key = `${titles?.[id] ?? scenarios[id]} | ${name}`;
        const row = rows.get(key) ?? {};
        rows.set(key, { ...row, [subject]: [...(row[subject] ?? []), ...episodes.map((value) => scale * value)] });
      }
    }
  }
}

function withError(values = []) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1);
  return values.length > 1
    ? `${mean.toFixed(1)} ± ${Math.sqrt(variance / values.length).toFixed(1)}`
    : (values[0]?.toFixed(1) ?? "");
}

console.log(`| Test | Measure | ${[...subjects].join(" | ")} |\n${"| --- ".repeat(2 + subjects.size)}|`);
for (const [key, row] of rows)
  console.log(`| ${key} | ${[...subjects].map((name) => withError(row[name])).join(" | ")} |`);
