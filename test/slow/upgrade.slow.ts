// The released Debian package is installed, taught and set up, and then upgraded to the package of the last commit.
import { appendFileSync, cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { everydaySound, scene } from "../../src/synth/everyday.ts";
import { snapshot, soundFolder, when, writeWav } from "../support/helpers.ts";
import { sh } from "../support/machine.ts";
import { cloneAt, newDebian } from "../support/root.ts";
import { freePort } from "../support/service.ts";

const test = suite("upgrading");
const possible = when(test, process.getuid() === 0 && process.arch === "x64", "needs root on an x86-64 host");
const RELEASE = "293f70b";
const NAMES = ["doorbell", "keys", "knock"];
const TOKEN = "a-token-from-before";

/** As scripts/package makes it, but without the Arm builds: the packages that get the wrong addon are not used. */
function amd64Package(revision) {
  const clone = cloneAt(revision);
  sh(
    `npm ci --ignore-scripts --no-audit --no-fund && npm run build
    for arch in x64 arm64 arm; do install -D --strip build/Release/addon.node prebuilds/linux-$arch/addon.node; done
    scripts/package-debs "$(npm pack --silent --ignore-scripts)"`,
    clone,
  );
  return join(
    clone,
    readdirSync(clone).find((name) => name.endsWith("_amd64.deb")),
  );
}

possible("the sounds, the settings and an export of the release all work afterwards", async () => {
  const [{ folder, run }, port] = [newDebian("adduser,curl"), await freePort()];
  const home = join(folder, "home/maker");
  const install = (revision) => {
    cpSync(amd64Package(revision), join(folder, "tmp/pinna.deb"));
    run(
      "DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --reinstall -o Dpkg::Options::=--force-confold /tmp/pinna.deb",
    );
  };
  const pinna = (args) =>
    run(`pinna ${args} --json`, "maker")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const labelsIn = (lines) => lines.filter(({ type }) => type !== "sound-end").map(({ label }) => label);
  const held = () => pinna("sounds").map(({ label, clips }) => [label, clips.toSorted()]);

  run("apt-get update -qq");
  install(RELEASE);
  run("adduser --disabled-password --comment '' maker && adduser maker pinna");
  appendFileSync(
    join(folder, "etc/pinna/pinna.conf"),
    `port = ${port}\ntoken = ${TOKEN}\ndevice = no-such-microphone\n`,
  );
  cpSync(soundFolder(NAMES), join(home, "takes"), { recursive: true });
  const clips = [...NAMES, "bark"].map((name) => everydaySound(name, 9));
  for (const [index, samples] of clips.entries()) writeWav(join(home, `clips/${index}.wav`), samples);
  writeWav(join(home, "scene.wav"), scene(clips, 20).samples);
  run("chown -R maker /home/maker");
  run("pinna teach --from takes && pinna export backup.tar", "maker");
  const [before, recordings] = [held(), snapshot(join(folder, "var/lib/pinna/clips"))];
  assert.equal([before.length, labelsIn(pinna("classify clips/*"))], [3, [...NAMES, null]]);

  install("HEAD");
  // There is no systemd here, so the unit's command is started by hand, as the unit's user.
  const served = run(
    `$(sed -n 's/^ExecStart=//p' /usr/lib/systemd/system/pinna.service) >&2 &
    curl -sSf --retry 60 --retry-delay 1 --retry-connrefused -H 'Authorization: Bearer ${TOKEN}' http://127.0.0.1:${port}/api/sounds
    kill $! && wait $!`,
    "pinna",
  );
  assert.equal(labelsIn(JSON.parse(served).sounds), NAMES);
  assert.equal([held(), snapshot(join(folder, "var/lib/pinna/clips"))], [before, recordings]);
  for (const args of ["classify clips/*", "listen --input scene.wav"])
    assert.equal(labelsIn(pinna(args)), [...NAMES, null]);

  // The release had no undo, so this also shows that the new program is the one that runs.
  run("pinna forget keys && pinna undo", "maker");
  assert.equal(held(), before);
  run("pinna import backup.tar --store restored", "maker");
  assert.equal(labelsIn(pinna("classify --store restored clips/*")), [...NAMES, null]);
});

test.run();
