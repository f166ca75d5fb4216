import { setTimeout as sleep } from "node:timers/promises";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { taught, until } from "../support/helpers.ts";
import { fakeMicrophone } from "../support/microphone.ts";
import { beeps, clipOf } from "../support/patterns.ts";
import { startService } from "../support/service.ts";

const test = suite("muting");
const tone = (seconds) => beeps(3100, seconds, 0, 1);

test("a sound within a mute is dropped, and an alarm that outlasts one is reported from its end", async () => {
  const [microphone, ear] = await Promise.all([fakeMicrophone(), taught([])]);
  await ear.teach("alarm", [1.5, 2, 2.5, 3].map(tone).map(clipOf));
  const service = await startService({ microphone, store: ear.folder });
  const mute = (held) => service.send("POST", "/api/mute", { held });
  await mute(true);
  await microphone.play(tone(2));
  await mute(false);
  await sleep(4000);
  assert.equal(service.sounds(), []);

  await mute(true);
  const ringing = microphone.play(tone(7));
  await sleep(2000);
  const unmuted = Date.now();
  await mute(false);
  await ringing;
  const end = await until(() => service.lines.find(({ type }) => type === "sound-end"), "the alarm's end");
  assert.equal(
    service.sounds().map(({ label, ongoing, start }) => [label, ongoing, start]),
    [["alarm", true, end.start]],
  );
  assert.ok(Date.parse(end.time) > unmuted - 100, "nothing of the muted part is reported");
  await Promise.all([service.stop(), microphone.unplug()]);
});

test.run();
