// The Python package as pip installs it, against a real service.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { packageRoot } from "../../src/engine/load.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { scratch, soundFolder, start, taught, until, writeWav } from "../support/helpers.ts";
import { fakeMicrophone } from "../support/microphone.ts";
import { freePort, startService } from "../support/service.ts";

const test = suite("Python");
const TOKEN = "correct-horse-battery";
const [site, cwd] = [scratch(), soundFolder(["knock", "keys", "whistle"], 5)];
const env = { PATH: process.env.PATH, PYTHONPATH: site, PYTHONDONTWRITEBYTECODE: "1", PINNA_TOKEN: TOKEN };

/** Runs the code with `Pinna`, `PinnaError` and `raised` at hand. It fails by an assertion. */
async function python(code, ...args) {
  const preamble = `
import ssl, sys, urllib.error
from pathlib import Path
from pinna_client import Pinna, PinnaError
def raised(kind, call):
    try: call()
    except kind as error: return error
    raise AssertionError(f"no {kind}")`;
  const running = start("python3", ["-c", `${preamble}\n${code}`, ...args], { cwd, env });
  assert.is(await running.exited, 0, running.errors);
  return running.lines;
}

test("pip installs it from the repository, with its types and nothing else", () => {
  // Debian's Python has the build backend, so nothing is fetched.
  const flags = ["--quiet", "--no-index", "--no-build-isolation", "--no-compile", "--target", site];
  execFileSync("/usr/bin/python3", ["-m", "pip", "install", ...flags, packageRoot], { stdio: "pipe" });
  assert.equal(readdirSync(join(site, "pinna_client")).sort(), ["__init__.py", "py.typed"]);
  assert.is(readdirSync(site).length, 2);
});

test("over HTTPS with a pinned fingerprint it teaches, lists, corrects and undoes", async () => {
  const microphone = await fakeMicrophone();
  const service = await startService({ microphone, args: ["--https", "yes"], env: { PINNA_TOKEN: TOKEN } });
  const { url, fingerprint } = service.lines.find(({ type }) => type === "ready");
  await service.hear(everydaySound("whistle", 0));
  await python(
    `
url, fingerprint = sys.argv[1:]
robot = Pinna(url, fingerprint=fingerprint)
labels = lambda: [(sound["label"], len(sound["takes"])) for sound in robot.taught()]
name = "Tür & ../?#"
assert raised(PinnaError, lambda: robot.classify("knock/4.wav")).kind == "nothing-taught"
assert robot.teach(name, [f"knock/{take}.wav" for take in range(4)])["taught"][0]["added"] == 4
robot.teach("keys", Path("keys").glob("[0-3].wav"))
assert robot.classify(Path("knock/4.wav"))["label"] == name
Path("notes.txt").write_text("no audio")
assert raised(PinnaError, lambda: robot.teach("keys", ["keys/4.wav", "notes.txt"])).kind == "bad-audio"
raised(FileNotFoundError, lambda: robot.teach("keys", ["keys/4.wav", "lost.wav"]))
assert robot.undo()["removed"] == [{"label": "keys", "examples": 4}]
robot.rename(name, "knock")
robot.pause("knock")
robot.set_sensitivity(0.8, "knock")
assert [(sound["paused"], sound["sensitivity"]) for sound in robot.taught()] == [(True, 0.8)]
robot.forget("knock")
assert raised(PinnaError, lambda: robot.forget("knock")).code == 404
assert robot.correct(robot.recent()[0], "whistle")["taught"][0]["label"] == "whistle"
assert robot.ignore("keys/4.wav")["taught"][0]["label"] is None
assert (labels(), robot.unknown(), robot.ongoing()) == ([("whistle", 1)], [], [])
robot.set_sensitivity(0.4)
robot.mute(60)
assert robot.status()["mutedSeconds"] > 0 and robot.status()["sensitivity"] == 0.4

for stranger in (Pinna(url), Pinna(url, fingerprint="00" * 32)):
    raised(ssl.SSLCertVerificationError, lambda: stranger.forget("whistle"))
    error = raised(ssl.SSLCertVerificationError, lambda: next(stranger.sounds()))
assert fingerprint in str(error)
plain = url.replace("https", "http")
raised(ValueError, lambda: Pinna(plain, fingerprint=fingerprint))
raised(ValueError, lambda: Pinna(url, fingerprint="AB:CD"))
assert len(Pinna(plain).taught()) == 1
assert raised(urllib.error.HTTPError, lambda: next(Pinna(plain, "a-wrong-token").sounds())).code == 401
`,
    url,
    fingerprint,
  );
  await service.stop();
  await microphone.unplug();
});

test("the manual's teaching example prints what it says", async () => {
  const [, example] = /## Teaching\n\n```python\n(.*?)```/s.exec(
    readFileSync(join(packageRoot, "docs/python.md"), "utf8"),
  );
  for (const [take, name] of ["a", "b", "c", "d", "recording"].entries())
    writeWav(join(cwd, `${name}.wav`), everydaySound("doorbell", take));
  const service = await startService();
  assert.equal(
    await python(example.replace("Pinna()", "Pinna(sys.argv[1])"), service.url),
    example.match(/(?<= {2}# ).*/g),
  );
  await service.stop();
});

test("the ROS 2 node logs a missing service and a refused token once each, and then hears", async () => {
  const [microphone, port, ear] = await Promise.all([fakeMicrophone(), freePort(), taught(["knock"])]);
  const files = ["test/support/ros.py", "docs/examples/pinna_ros2.py"].map((name) => join(packageRoot, name));
  const node = start("python3", [...files, `http://127.0.0.1:${port}`], { env });
  const logged = (pattern) => until(() => node.lines.some((line) => pattern.test(line)), `${pattern}`);
  await logged(/^error .*Connection refused/);
  const other = await startService({ port, env: { PINNA_TOKEN: "another-robots-token" } });
  await logged(/^error .*401: the token is missing or wrong/);
  const service = await startService({ microphone, store: ear.folder, env: { PINNA_TOKEN: TOKEN } });
  node.child.stdin.write(`url=${service.url}\n`);
  await logged(/^info Pinna's microphone/);
  await service.hear(everydaySound("knock", 9));
  await until(() => node.lines.at(-1).label === "knock", "the message");
  assert.is(node.lines.filter((line) => /^error .*401/.test(line)).length, 1);
  await Promise.all([node.stop(), other.stop(), service.stop()]);
  await microphone.unplug();
});

test.run();
