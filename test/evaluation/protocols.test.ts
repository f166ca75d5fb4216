// The protocols that play scenarios, through the built command line.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { renderNoise, renderTake } from "../../src/synth/sources.ts";
import { BIN, folderOf, pinna, scratch, soundFolder, writeWav } from "../support/helpers.ts";

const test = suite("eval's protocols");
// None of these has a pattern, whose repeats would be one event.
const sounds = soundFolder(["bark", "keys", "whistle"], 7);
const talk = writeWav(join(scratch(), "talk.wav"), renderTake(1, 1, 0, "speech"));

const run = (input, protocol, ...args) =>
  pinna([
    "eval",
    input,
    "--protocol",
    protocol,
    "--episodes",
    "1",
    "--report",
    join(scratch(), "report.html"),
    ...args,
  ]);

function resultsOf(...args) {
  const { status, stderr, lines } = run(...args, "--json");
  assert.is(status, 0, stderr);
  return Object.values(lines[0].results)[0];
}

/** The flags that make eval drive a program whose source this is. */
function program(source) {
  const path = join(folderOf({ "a peer; true.cjs": `const verb = process.argv[2];\n${source}` }), "a peer; true.cjs");
  return ["--program", process.execPath, "--arg", path];
}

test("Pinna's own commands, driven as an outside program, score exactly as the library does", () => {
  const outside = ["--program", process.execPath, "--arg", BIN];
  const clips = [sounds, "conditions", "--only", "rooms,untaught"];
  const stream = [sounds, "lived-in", "--only", "delay,talk", "--talk", talk];
  const [classified, heard] = [resultsOf(...clips), resultsOf(...stream)];
  assert.equal([resultsOf(...clips, ...outside), resultsOf(...stream, ...outside)], [classified, heard]);
  assert.equal([classified.rooms.accuracy.mean, classified.untaught.auroc.mean, heard.delay.f.mean], [1, 1, 1]);
  assert.ok(
    heard.talk.f.mean > 0.6 && heard.delay.delayMs.mean > 100 && heard.delay.delayMs.mean < 2000,
    JSON.stringify(heard),
  );
  assert.equal(resultsOf(sounds, "lived-in", "--only", "talk", "--talk", talk), { talk: heard.talk });
});

test("a simulated array is told where its sounds come from", () => {
  const { within15, errorDegrees } = resultsOf(sounds, "direction", "--only", "square").square;
  assert.ok(within15.mean > 0.6 && errorDegrees.mean < 5, `${within15.mean}, ${errorDegrees.mean}`);
});

test("a program that names everything, and one that names nothing, get the scores that they deserve", () => {
  const line = { type: "sound", label: "sound0", start: 0, end: 1e4 };
  const [always, never] = [program(`if (verb === "listen") console.log('${JSON.stringify(line)}')`), program("")];
  const machine = writeWav(join(scratch(), "machine.wav"), renderNoise(1, 53));
  const scores = (peer) => {
    const { knocks, beeps } = resultsOf(join(sounds, "keys"), "patterns", ...peer);
    const lasting = resultsOf(machine, "lasting", ...peer)["already-on"];
    const alone = resultsOf(sounds, "listening", "--only", "motors-alone", ...peer)["motors-alone"];
    return [knocks.f, knocks.misnamed, beeps.f, lasting.covered, alone.falsePerHour].map(({ mean }) => mean);
  };
  assert.equal(scores(always), [2 / 19, 1, 2 / 25, 1, 6]);
  assert.equal(scores(never), [0, 0, 0, 0, 0]);
});

test("what cannot be measured is named, and a faulty program or setting is an error", () => {
  assert.match(run(sounds, "lived-in", ...program("")).stdout, "Not measured: talk needs --talk; music needs --music");
  for (const [args, message] of [
    [[sounds, "lived-in", "--only", "tv", "--talk", talk], /tv needs --music/],
    [[sounds, "words", "--only", "tv"], /no scenario "tv"; it has clips, listening/],
    [[sounds, "episodes", "--talk", talk], /episodes protocol has no use for --talk/],
    [[sounds, "words", "--without", "dog"], /no class "dog" to leave out/],
    [[sounds, "words", "--set", "nonsense=1"], /"nonsense" is not a known key/],
    [[talk, "lasting"], /needs 52 s of a machine/],
    [[sounds, "words", ...program("console.error('no model'); process.exit(3)")], /teach" failed \(3\): no model/],
    [[sounds, "words", ...program("console.log('hello')")], /printed "hello", which is no answer/],
    [[sounds, "words", ...program("")], /gave no answer for/],
  ]) {
    const { status, stderr } = run(...args);
    assert.ok(status > 0, args.join(" "));
    assert.match(stderr, message);
  }
});

test("the report begins with the confused pairs, draws the calibration curve, and fits a phone", async () => {
  const [folder, report] = [soundFolder(["doorbell", "keys"], 6), join(scratch(), "report.html")];
  for (let take = 0; take < 12; take++)
    writeWav(join(folder, take % 2 ? "washing_machine" : "dish washer", `${take}.wav`), renderTake(3, take, 0.02));
  const { lines } = pinna(["eval", folder, "--episodes", "2", "--json", "--report", report]);
  assert.is(
    lines[0].calibration.fused.reduce((sum, { answers }) => sum + answers, 0),
    16,
  );

  const browser = await (await import("playwright-core")).chromium.launch({ executablePath: "/usr/bin/chromium" });
  try {
    const page = await browser.newPage({ viewport: { width: 320, height: 720 } });
    await page.setContent(readFileSync(report, "utf8"));
    const worst = await page.locator("section:first-of-type td.text").allTextContents();
    assert.equal(worst.sort(), ["dish washer", "washing_machine"]);
    assert.is(await page.locator('svg[aria-label="share of answers right against confidence"]').count(), 1);
    const tooWide = (all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.outerHTML);
    assert.equal(await page.locator("html, .scroll").evaluateAll(tooWide), []);
    const leastHeight = (all) =>
      Math.min(...all.map((each) => each.getScreenCTM()).map(({ a, b }) => 11 * Math.hypot(a, b)));
    assert.ok((await page.locator("svg text").evaluateAll(leastHeight)) > 9);
  } finally {
    await browser.close();
  }
});

test.run();
