import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { everydaySound, scene } from "../../src/synth/everyday.ts";
import { near, pinna, scratch, snapshot, soundFolder, startPinna, until, writeWav } from "../support/helpers.ts";

const test = suite("command line");
const wav = (samples, name = "sound.wav") => writeWav(join(scratch(), name), samples);

function storeOf(names) {
  const store = scratch();
  const run = (verb, ...args) => pinna([verb, "--store", store, "--json", ...args]);
  if (names.length > 0) assert.is(run("teach", "--from", soundFolder(names)).status, 0);
  return { store, run };
}

test("the demo names what it taught, and not the bark", () => {
  const { status, lines } = pinna(["demo", "--json"]);
  assert.is(status, 0);
  assert.equal(
    lines.map(({ played, label }) => [played, label]),
    ["knock", "doorbell", "bark", "keys", "whistle", "doorbell"].map((name) => [name, name === "bark" ? null : name]),
  );
});

test("teach --from passes over the clutter of a real folder", () => {
  const folder = soundFolder(["knock", "whistle"]);
  for (const name of [".DS_Store", "knock/.DS_Store", "knock/._0.wav", "knock/README.txt", "knock/Thumbs.db", "README"])
    writeFileSync(join(folder, name), "not audio");
  mkdirSync(join(folder, "__MACOSX/knock"), { recursive: true });
  writeWav(join(folder, "knock/MORE.WAV"), everydaySound("knock", 7));
  const { status, lines, stderr } = storeOf([]).run("teach", "--from", folder);
  assert.is(status, 0);
  assert.equal(
    lines[0].taught.map(({ label, examples }) => [label, examples]),
    [
      ["knock", 5],
      ["whistle", 4],
    ],
  );
  assert.match(stderr, /README\.txt is not named like an audio file/);
});

test("teach --split cuts one recording into its takes", () => {
  const { run } = storeOf(["whistle"]);
  const recording = wav(
    scene(
      [0, 1, 2, 3, 4].map((take) => everydaySound("knock", take)),
      20,
      1,
    ).samples,
  );
  const [{ understood, ...taught }] = run("teach", "knock", "--split", recording).lines[0].taught;
  assert.equal(taught, { label: "knock", added: 5, examples: 5 });
  assert.match(understood, /^3 strokes, 0\.\d+ s apart; other counts/);
  assert.match(storeOf([]).run("teach", "knock", recording).stderr, "seems to hold 5 takes");
  assert.is(run("teach", recording, recording).status, 2);
  assert.is(run("classify", wav(everydaySound("knock", 9))).lines[0].label, "knock");
});

test("classify answers for each file as it was given, goes on past a bad one, and exits 1", () => {
  const { run } = storeOf(["knock", "whistle"]);
  const [knock, keys] = [wav(everydaySound("knock", 9)).replace("/sound", "/./sound"), wav(everydaySound("keys", 9))];
  const { status, lines, stderr } = run("classify", knock, "package.json", keys);
  assert.is(status, 1);
  assert.match(stderr, "package.json is not audio");
  assert.equal(
    lines.map(({ file, label }) => [file, label]),
    [
      [knock, "knock"],
      [keys, null],
    ],
  );
  assert.equal(Object.keys(lines[1]), ["file", "label", "best", "confidence"]);
});

test("listen gives the same events from a file and from stdin, and flushes each at once", async () => {
  const { store, run } = storeOf(["knock", "siren"]);
  const { samples, starts } = scene(
    ["knock", "siren", "keys"].map((name) => everydaySound(name, 9)),
    10,
  );
  const file = wav(samples);
  const { lines } = run("listen", "--input", file);
  assert.equal(
    lines.map(({ type, label, ongoing }) => [type, label, ongoing]),
    [
      ["sound", "knock", undefined],
      ["sound", "siren", true],
      ["sound-end", "siren", undefined],
      ["sound", null, undefined],
    ],
  );
  for (const [line, start] of [
    [0, 0],
    [1, 1],
    [2, 1],
    [3, 2],
  ])
    near(lines[line].start, starts[start], 0.06);
  near(lines[2].end, starts[1] + 4, 0.1);

  const piped = startPinna(["listen", "--store", store, "--json", "--input", "-"]);
  const bytes = readFileSync(file);
  piped.child.stdin.write(bytes.subarray(0, 32000 * 3.4));
  await until(() => piped.lines.length === 1, "the first sound");
  piped.child.stdin.end(bytes.subarray(32000 * 3.4));
  assert.equal([await piped.exited, piped.lines], [0, lines]);
});

test("sounds, rename, export, forget and import manage a store", () => {
  const { run } = storeOf(["knock", "whistle"]);
  const bundle = join(scratch(), "sounds.tar");
  const listed = () => run("sounds").lines.map(({ label, examples }) => `${label} ${examples}`);
  assert.is(run("rename", "knock", "door/front").status, 0);
  assert.is(run("teach", "--ignore", wav(everydaySound("bark", 0))).status, 0);
  assert.equal(listed(), ["door/front 4", "whistle 4", "null 1"]);
  assert.equal(
    [run("export", bundle).status, run("export", bundle).status, run("export", bundle, "--force").status],
    [0, 1, 0],
  );
  assert.equal(
    [run("forget", "door/front").status, run("forget", "--ignored").status, listed()],
    [0, 0, ["whistle 4"]],
  );
  assert.equal([run("import", bundle).lines, listed().length], [[{ file: bundle, added: 5 }], 3]);
});

test("wrong usage exits 2, failure exits 1, and neither writes to stdout", () => {
  const { run } = storeOf([]);
  const usage = [
    ["teach"],
    ["teach", "label"],
    ["classify"],
    ["classify", "--model", "x", "a.wav"],
    ["listen", "--sensitivity", "2"],
    ["forget"],
    ["dance"],
  ];
  for (const args of usage) assert.equal([args, run(...args).status, run(...args).stdout], [args, 2, ""]);
  for (const args of [
    ["classify", "a.wav"],
    ["forget", "x"],
    ["import", "x.tar"],
    ["teach", "--from", "nowhere"],
  ]) {
    const { status, stdout, stderr } = run(...args);
    assert.equal([args, status, stdout, stderr.split("\n").length], [args, 1, "", 2]);
  }
  assert.is(pinna(["--help"]).status, 0);
});

test("a newcomer's slips get a hint, and change nothing", () => {
  const [store, folder, cwd] = [scratch(), soundFolder(["knock"]), scratch()];
  const run = (...args) => pinna([...args, "--store", store], { cwd });
  run("teach", "--from", folder);
  const before = snapshot(store);
  const hints = [
    [["export", "knock"], /is a label; give the file first/],
    [["teach", "front", "door", folder], /several words in quotes/],
    [["listen", "a.wav"], /--input/],
    [["listen", "--device", "inmp44"], /nor one of: inmp441/],
    [["unknown", "knock", "12"], /id first/],
    [["import", folder], /is a folder/],
    [["eval", folder, "--report", "nowhere/report.html"], /its folder does not exist/],
    [["eval", join(folder, "knock")], /^pinna: .* has no sub-folder/],
  ];
  for (const [args, hint] of hints) assert.match(run(...args).stderr, hint);
  assert.equal([snapshot(store), snapshot(cwd)], [before, {}]);
  assert.equal(
    run("classify", "--json", folder).lines.map(({ label }) => label),
    Array(4).fill("knock"),
  );
});

test("the store is $PINNA_STORE, else the XDG data folder", () => {
  const data = scratch();
  const env = { ...process.env, PINNA_STORE: "", XDG_DATA_HOME: data };
  assert.is(pinna(["teach", "--from", soundFolder(["knock"], 1)], { env }).status, 0);
  assert.is(
    pinna(["sounds", "--json"], { env: { ...process.env, PINNA_STORE: join(data, "pinna") } }).lines[0].label,
    "knock",
  );
});

test.run();
