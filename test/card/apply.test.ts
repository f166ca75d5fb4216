import { X509Certificate } from "node:crypto";
import { cpSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { applyCard } from "../../src/card/apply.ts";
import { blankSettings } from "../../src/card/settings.ts";
import { selfSigned } from "../../src/service/http/certificate.ts";
import { settingsFrom } from "../../src/service/settings.ts";
import { parseSettings, withSettings } from "../../src/service/settings-file.ts";
import { bootPartition, SSH_KEY } from "../support/card.ts";
import { folderOf, snapshot } from "../support/helpers.ts";

const test = suite("applying a card");
const WIFI = "etc/NetworkManager/system-connections/pinna.nmconnection";

function board(card = folderOf({})) {
  const root = folderOf({ "etc/hostname": "pinna\n" });
  const read = (name) => readFileSync(join(root, name), "utf8");
  return {
    root,
    read,
    service: () => settingsFrom({}, {}, [join(root, "etc/pinna/card.conf")]),
    async boot(text) {
      writeFileSync(join(card, "pinna.txt"), text);
      await applyCard(card, root);
      return read("run/pinna-card/pinna-status.txt");
    },
  };
}

test("a blank file gives each board a token of its own, which it keeps", async () => {
  const [one, other] = [board(), board()];
  const status = await one.boot(blankSettings());
  const { host, token } = one.service();
  assert.is(host, "0.0.0.0");
  assert.match(status, `https://pinna.local:7466/#token=${token}\n`);
  const written = statSync(join(one.root, "etc/pinna/card.conf")).ino;
  assert.is(await one.boot(blankSettings()), status);
  assert.is(statSync(join(one.root, "etc/pinna/card.conf")).ino, written);
  assert.not.match(await other.boot(blankSettings()), token);
});

test("a network switches the radio on, and the card is mounted for root alone even if its file has a mistake", async () => {
  const { root, read, boot } = board();
  const state = "var/lib/NetworkManager/NetworkManager.state";
  const fstab = (options) =>
    `# /dev/old /boot/firmware vfat defaults\nPARTUUID=0-01  /boot/firmware  vfat  ${options}  0  2\nPARTUUID=0-02 / ext4 defaults 0 1\n`;
  cpSync(folderOf({ [state]: "[main]\nWirelessEnabled=false\n", "etc/fstab": fstab("defaults") }), root, {
    recursive: true,
  });
  await boot("port = none");
  assert.is(read("etc/fstab"), fstab("defaults,fmask=0077"));
  await boot(blankSettings());
  assert.is(read(state), "[main]\nWirelessEnabled=false\n");
  await boot("wifi = Home");
  assert.equal([read(state), read("etc/fstab")], ["[main]\nWirelessEnabled=true\n", fstab("defaults,fmask=0077")]);
});

test("the file is read as Notepad and TextEdit save it, and emptying a key takes it back", async () => {
  const { root, read, service, boot } = board();
  const lines = [
    "\uFEFFName = Rover.local",
    "wifi = “Cafe\u0301;\u00a02”",
    'wifi_password = "a\\b #c=d;e"  # at home',
    "wifi-country = uk",
    `ssh-key = ${SSH_KEY}`,
    "token = my-own-long-token",
    "on = bell=echo a",
    "on = knock=echo b",
  ];
  assert.match(await boot(lines.join("\r\n")), "https://rover.local:7466/#token=my-own-long-token");
  assert.match(read(WIFI), "ssid=67;97;102;195;169;59;32;50;\n");
  assert.match(read(WIFI), "psk=a\\\\b\\s#c=d;e\n");
  assert.is(statSync(join(root, WIFI)).mode & 0o777, 0o600);
  assert.equal(["etc/hostname", "etc/pinna/wifi-country", "etc/ssh/pinna_keys"].map(read), [
    "rover\n",
    "GB",
    `${SSH_KEY}\n`,
  ]);
  assert.equal(service().on, ["bell=echo a", "knock=echo b"]);
  await boot(blankSettings());
  assert.equal(
    [WIFI, "etc/ssh/pinna_keys"].filter((name) => existsSync(join(root, name))),
    [],
  );
  assert.is.not(service().token, "my-own-long-token");
});

test("a network's name is read between any language's quotes", async () => {
  const { read, boot } = board();
  for (const name of [
    '"A #1"',
    "“A #1”",
    "„A #1“",
    "”A #1”",
    "‘A #1’",
    "‚A #1‘",
    "«\u00a0A #1\u00a0»",
    "»A #1«",
    "「A #1」",
  ]) {
    assert.match(await boot(`wifi = ${name} # not "B"`), "is in use");
    assert.match(read(WIFI), "ssid=65;32;35;49;\n");
  }
});

test("a mistake is named in the status, shows no password, and leaves the earlier settings", async () => {
  const { root, boot } = board();
  assert.match(await boot("nmae = rover"), /"nmae" is not a known key[\s\S]*cannot be reached yet/);
  await boot("name = rover\nwifi = home\nwifi-password = long enough\ntoken = my-own-long-token");
  const before = snapshot(join(root, "etc"));
  const mistakes = [
    ["wifi = home\nwifi-password = hunter2", /8 to 63/],
    ["wifi = home\nwifi-password = hunter2—hunter2", /a dash long/],
    ["wifi = home\nwifi-password = hunter2hunter2  # at home", /line 2: the # may begin a comment/],
    ["", /is empty, or holds only comments/],
    ["\uFEFF\r\n", /is empty, or holds only comments/],
    [blankSettings().slice(0, 200), /is empty, or holds only comments/],
    [Buffer.alloc(900), /line 1: expected key = value/],
    ["name = rover\n", /has lost its "wifi" line/],
    ["name = rover\nwifi = home\n", /has lost its "wifi-password" line/],
    ["wifi = home\nwifi-password = long enough", /has lost its "token" line/],
    ["wifi-password = hunter2hunter2", /needs "wifi"/],
    ["wifi-password hunter2", /line 1: expected key = value/],
    ["ssh-key = -----BEGIN OPENSSH PRIVATE KEY-----", /\.pub file/],
    ["microphone = inmp441", /Raspberry Pi OS has/],
    ["board = pi-9", /neither a board file/],
    ["mqtt-ca = lost.pem", /lost.pem cannot be read/],
    ["{\\rtf1\\ansi name = rover}", /Make Plain Text/],
    [Buffer.from("\uFEFFname = rover", "utf16le"), /save it as UTF-8/],
  ];
  for (const [text, message] of mistakes) {
    const status = await boot(text);
    assert.match(status, message);
    assert.match(status, /NOT used[\s\S]*rover\.local/);
    assert.not.match(status, "hunter2");
    assert.equal(snapshot(join(root, "etc")), before);
  }
});

test("the board's own pinna.conf has the last word, and a mistake in it is named too", async () => {
  const { root, boot } = board();
  await boot("");
  writeFileSync(join(root, "etc/pinna/pinna.conf"), "port = 8000");
  assert.match(await boot(""), "pinna.local:8000");
  writeFileSync(join(root, "etc/pinna/pinna.conf"), "prot = 8000");
  assert.match(await boot(""), /cannot start: .*pinna.conf: "prot" is not a known key/);
});

test("on Raspberry Pi OS another microphone changes the overlay, and files on the card reach the service", async () => {
  const { read, service, boot } = board(bootPartition({ "pinna-overlay.txt": "", "hub.pem": "certificate" }));
  assert.match(await boot("microphone = sph0645\nmqtt-ca = hub.pem"), "Restart once more");
  assert.match(read("run/pinna-card/pinna-overlay.txt"), "dtoverlay=googlevoicehat-soundcard");
  assert.equal([service().device, read(service()["mqtt-ca"])], ["sph0645", "certificate"]);
});

test("the status gives the fingerprint of the certificate that the service is given, the robot's or the owner's", async () => {
  const owners = await selfSigned("rover");
  const { read, service, boot } = board(folderOf({ "mine.pem": owners }));
  const served = () => new X509Certificate(read(service()["tls-cert"])).fingerprint256;
  const status = await boot("name = rover");
  assert.match(status, `fingerprint: ${served()}\n`);
  assert.match(await boot("tls-cert = mine.pem"), `fingerprint: ${served()}\n`);
  assert.is(served(), new X509Certificate(owners).fingerprint256);
  assert.match(await boot("tls-cert = pinna.txt"), /NOT used.*must hold a certificate/);
  assert.match(await boot("https = no"), /http:\/\/rover\.local.*\nToken: \w+\n$/);
  assert.is(await boot("name = rover"), status);
});

test("any one-line value is read back as it was written", () => {
  const value = fc.string({ minLength: 1, unit: fc.constantFrom(..." \t\"'“”#=$&\\é1") });
  fc.assert(
    fc.property(value, (password) => {
      const text = withSettings(blankSettings(), { "mqtt-password": password });
      assert.equal(parseSettings(text, "the file"), { "mqtt-password": password });
    }),
    { numRuns: 500 },
  );
});

test.run();
