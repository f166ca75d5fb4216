import { suite } from "uvu";
import * as assert from "uvu/assert";
import { chooseFormat, parseMicrophones } from "../../src/audio/alsa.ts";
import { MICROPHONES, microphoneFor } from "../../src/board/microphones.ts";

const test = suite("ALSA");

test("microphones are named by their card's id, not its number", () => {
  const listing =
    "**** List of CAPTURE Hardware Devices ****\ncard 3: Device [USB PnP Sound Device], device 0: USB Audio [USB Audio]\n  Subdevices: 1/1\n";
  assert.equal(parseMicrophones(listing), [
    { device: "plughw:CARD=Device,DEV=0", description: "USB PnP Sound Device" },
  ]);
});

test("capture uses a rate and a channel count that the hardware has", () => {
  const usb = microphoneFor();
  const choose = (channels, rate) =>
    chooseFormat("hw:1", `FORMAT:  S16_LE\nCHANNELS: ${channels}\nRATE: ${rate}\n`, usb);
  assert.equal(choose("1", "44100"), { device: "plughw:1", rate: 44100, channels: 1 });
  assert.equal(choose("2", "[8000 192000]"), { device: "plughw:1", rate: 48000, channels: 2 });
  assert.equal(choose("[6 8]", "16000"), { device: "plughw:1", rate: 16000, channels: 6 });
  assert.is(chooseFormat("hw:1", "arecord: main:831: audio open error: Device or resource busy", usb), undefined);
});

test("a microphone's profile stands for its ALSA name, in any case", () => {
  assert.equal(MICROPHONES.ids(), [
    "inmp441",
    "inmp441-pair",
    "respeaker-2",
    "respeaker-4",
    "respeaker-usb",
    "sph0645",
    "usb",
  ]);
  assert.equal(
    ["INMP441", "respeaker-2", "sph0645", "usb", "hw:3"].map((name) => microphoneFor(name).device),
    [
      "plughw:CARD=sndrpigooglevoi,DEV=0",
      "plughw:CARD=wm8960soundcard,DEV=0",
      "plughw:CARD=sndrpigooglevoi,DEV=0",
      undefined,
      "hw:3",
    ],
  );
  assert.throws(() => microphoneFor("mine.json"), /neither a microphone file nor one of: inmp441/);
});

test.run();
