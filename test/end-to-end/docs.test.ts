// The examples in the docs, run as they are written.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { settingsFrom } from "../../src/service/settings.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { BIN, folderOf, pinna, scratch, soundFolder, start, until, writeWav } from "../support/helpers.ts";
import { fakeMicrophone } from "../support/microphone.ts";

const test = suite("docs");
const PAGES = ["README.md", ...readdirSync(join(packageRoot, "docs")).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith(".md"))
  .map((name) => ({ path: join(packageRoot, name), text: readFileSync(join(packageRoot, name), "utf8") }));
const blocksIn = (language) => [
  ...new Set(
    PAGES.flatMap(({ text }) =>
      [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)].flatMap(([, kind, code]) => (kind === language ? [code] : [])),
    ),
  ),
];

/** A user's folder, with the files that the examples name, and a doorbell that keeps ringing. */
async function asUser(work) {
  const [cwd, microphone] = [scratch(), await fakeMicrophone()];
  for (const [take, name] of [..."abcd"].entries()) writeWav(join(cwd, `${name}.wav`), everydaySound("doorbell", take));
  writeWav(join(cwd, "recording.wav"), everydaySound("doorbell", 9));
  writeFileSync(join(cwd, "labels.txt"), "0\t1\tdoorbell\n");
  cpSync(soundFolder(["keys", "knock"], 5), join(cwd, "my-sounds"), { recursive: true });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(packageRoot, join(cwd, "node_modules/pinna"));
  symlinkSync(BIN, join(cwd, "pinna"));
  const env = {
    ...process.env,
    ...microphone.env,
    PINNA_DEVICE: microphone.device,
    PINNA_STORE: join(cwd, "sounds"),
    PATH: `${cwd}:${process.env.PATH}`,
  };
  let ringing = true;
  const rung = (async () => {
    for (let take = 0; ringing; take++) {
      await microphone.play(everydaySound("doorbell", take).map((sample) => sample / 4));
      await microphone.play(new Float32Array(16000));
    }
  })();
  try {
    await work({ cwd, env });
  } finally {
    ringing = false;
    await rung.finally(microphone.unplug);
  }
}

const shows = (running, pattern) => until(() => running.lines.some((line) => pattern.test(line)), `${pattern}`);

test("the TypeScript examples run", () =>
  asUser(async (user) => {
    assert.ok(blocksIn("ts").length >= 6);
    for (const code of blocksIn("ts")) {
      writeFileSync(
        join(user.cwd, "example.mjs"),
        `const robot = { goToDoor: () => process.exit(0), turn() {} };\n${code}`,
      );
      const running = start(process.execPath, ["example.mjs"], user);
      await until(() => running.child.exitCode !== null, "the example's end");
      assert.is(running.child.exitCode, 0, running.errors);
    }
  }));

test("the commands run, and so does the Python example beside the service", () =>
  asUser(async (user) => {
    // Those with names in capitals need the papers' data. The benchmark is slow, and has its own test.
    const lines = blocksIn("sh").flatMap((code) => code.split("\n"));
    const commands = [...new Set(lines.map((line) => line.replace(/ +#.*/, "")))].filter((line) =>
      /^pinna (?!bench)[^A-Z]*$/.test(line),
    );
    assert.ok(commands.length >= 7);
    const token = lines.find((line) => line.startsWith("PINNA_TOKEN="));
    for (const command of commands) {
      const running = start("bash", ["-c", `${command.includes("--host") ? token : ""}\nexec ${command}`], user);
      if (command.startsWith("pinna listen")) await shows(running, /doorbell \(/);
      if (command.startsWith("pinna serve")) await shows(running, /dashboard is at .*:7466/);
      if (command === "pinna serve") {
        const robot = "import types; robot = types.SimpleNamespace(go_to_door=exit)";
        const env = {
          PYTHONPATH: join(packageRoot, "docs/examples"),
          PYTHONDONTWRITEBYTECODE: "1",
          PATH: process.env.PATH,
        };
        const python = start("python3", ["-c", `${robot}\n${blocksIn("python")[0]}`], { env });
        await until(() => python.child.exitCode !== null, "Python's end");
        assert.is(python.child.exitCode, 0, python.errors);
      }
      assert.is(
        await (/^pinna (listen|serve)/.test(command) ? running.stop() : running.exited),
        0,
        `${command}: ${running.errors}`,
      );
    }
  }));

test("the settings example is valid, and every flag that is shown exists", () => {
  const files = blocksIn("ini").map((block) => join(folderOf({ "pinna.conf": block }), "pinna.conf"));
  const settings = settingsFrom({}, {}, files);
  assert.equal([settings.share, settings["keep-history"]], [true, true]);
  const helps = { image: spawnSync(join(packageRoot, "scripts/image"), ["--help"], { encoding: "utf8" }).stdout };
  const shown = PAGES.flatMap(({ text }) => [
    ...text.matchAll(/(?:^|`)(?:pinna |scripts\/(?=image )|npx \S+ )([a-z]+)([^`\n#]*)/gm),
  ]);
  assert.ok(shown.length > 40);
  for (const [line, command, rest] of shown) {
    helps[command] ??= pinna([command, "--help"]).stdout;
    for (const word of [`${command} `, ...(rest.match(/--[a-z-]+/g) ?? [])])
      assert.ok(helps[command].includes(word), `${word} in ${line}`);
  }
});

test("every link leads somewhere", () => {
  const anchorsIn = (path) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  for (const { path, text } of PAGES) {
    for (const [link, file, anchor] of text.matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(path), file) : path;
      assert.ok(existsSync(target) && (!anchor || anchorsIn(target).includes(anchor)), `${link} in ${path}`);
    }
  }
});

test.run();
