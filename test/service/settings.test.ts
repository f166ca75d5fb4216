import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { settingsFrom } from "../../src/service/settings.ts";
import { scratch } from "../support/helpers.ts";

const test = suite("settings");
const file = (content) => {
  const path = join(scratch(), "pinna.txt");
  writeFileSync(path, content);
  return path;
};

test("a flag beats the environment, which beats the file", () => {
  const settings = settingsFrom({ port: 1 }, { PINNA_PORT: "2", PINNA_MQTT_PREFIX: "fleet" }, [
    file("port = 3\nmqtt-prefix = other\nsensitivity = 0,7"),
  ]);
  assert.equal(
    [settings.port, settings["mqtt-prefix"], settings.sensitivity, settings.host, settings.share],
    [1, "fleet", 0.7, "127.0.0.1", false],
  );
});

test("the file is read as Notepad and TextEdit save it", () => {
  const lines = [
    "# a comment",
    "",
    "  Name=rover ",
    "mqtt = mqtt://hub",
    "mqtt_password = “p#ss=word”",
    "share = Yes",
    "token =",
    "on = bell=echo a",
    "on = knock=echo b",
  ];
  for (const text of [lines.join("\n"), `\uFEFF${lines.join("\r\n")}\r\n`, lines.join("\r")]) {
    const settings = settingsFrom({}, {}, [file(text)]);
    assert.equal(
      [settings.name, settings["mqtt-password"], settings.share, settings.token, settings.on],
      ["rover", "p#ss=word", true, undefined, ["bell=echo a", "knock=echo b"]],
    );
  }
});

test("comments after a value, capitals and quotes around a hook change nothing", () => {
  const read = (text) => settingsFrom({}, {}, [file(text)]);
  const typed =
    "; mine\nport = 80  # for phones\nmqtt = Mqtt://Hub\nmodel = GMM\ntoken = # later\nmqtt-password = #1#2";
  assert.equal(read(typed), read("port = 80\nmqtt = mqtt://Hub\nmodel = gmm\nmqtt-password = '#1#2'"));
  const hooks = {
    "door bell=say hi": [
      '"door bell=say hi"',
      "“door bell=say hi” # loud",
      '"door bell"="say hi"',
      "door bell='say\u00a0hi'",
    ],
    'bell=say "hi"': ['"bell=say "hi""', '"bell"=say "hi"', "bell=say “hi”", "'bell=say \"hi\"'"],
    'bell="a" "b"': ['bell="a" "b"'],
    'bell=x="a" y="b"': ['"bell=x="a" y="b""'],
    "bell=say # hi": ["bell=say # hi"],
  };
  const program = `${scratch()}/go to door.sh`;
  writeFileSync(program, "");
  for (const [plain, forms] of [...Object.entries(hooks), [`bell="${program}"`, [`bell="${program}"`]]])
    for (const form of forms) assert.equal(read(`on = ${form}`).on, [plain]);
});

test("a wrong key, value, line or encoding is named, and no secret is shown", () => {
  const fault = (content, pattern) =>
    assert.throws(
      () => settingsFrom({}, {}, [file(content)]),
      (error) => pattern.test(error.message) && !error.message.includes("hunter2"),
    );
  fault("prot = 80", /pinna\.txt: "prot" is not a known key/);
  fault("port = eighty", /"port"/);
  fault("token = hunter2", /"token": use at least 12/);
  fault("mqtt = me:hunter2@hub", /"mqtt": give a URL/);
  fault("\nhunter2", /line 2: expected key = value/);
  fault("port = 1\nport = 2", /line 2: "port" is set twice/);
  fault("mqtt-password = hunter2 # hub", /line 1: the # may begin a comment or belong to "mqtt-password"/);
  fault("on = reboot", /give LABEL=COMMAND/);
  fault("{\\rtf1\\ansi port = 1}", /rich text/);
  fault(Buffer.from("\uFEFFport = 1", "utf16le"), /save it as UTF-8/);
  fault("share = yes", /needs a broker/);
});

test("any address but loopback needs a token", () => {
  for (const host of ["0.0.0.0", "::", "robot.local", "127.example"])
    assert.throws(() => settingsFrom({ host }, {}), /needs a token/);
  for (const host of ["localhost", "::1", "127.0.0.2"]) assert.is(settingsFrom({ host }, {}).host, host);
  assert.ok(settingsFrom({ host: "0.0.0.0" }, { PINNA_TOKEN: "twelve-letters" }).token);
});

test.run();
