// The robot as Home Assistant sees it, on a real Mosquitto and a real arecord.
import { setTimeout as sleep } from "node:timers/promises";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import * as v from "valibot";
import { Sensors } from "../../src/service/mqtt/home-assistant/sensors.ts";
import { everydaySound } from "../../src/synth/everyday.ts";
import { taught, until } from "../support/helpers.ts";
import { fakeMicrophone } from "../support/microphone.ts";
import { startBroker, startService } from "../support/service.ts";

const test = suite("Home Assistant");

// The keys that Pinna uses, with the types and bounds on the pages of Home Assistant's MQTT integration. No other is let by.
const topic = v.pipe(v.string(), v.regex(/^[^#+\0]+$/));
const entity = (entries) =>
  v.strictObject({
    name: v.string(),
    unique_id: v.string(),
    icon: v.optional(v.pipe(v.string(), v.startsWith("mdi:"))),
    entity_category: v.optional(v.picklist(["config", "diagnostic"])),
    availability_topic: topic,
    state_topic: topic,
    device: v.strictObject({ identifiers: v.array(v.string()), name: v.string(), model: v.string() }),
    origin: v.strictObject({ name: v.string() }),
    ...entries,
  });
const SCHEMAS = {
  binary_sensor: entity({
    device_class: v.literal("sound"),
    off_delay: v.pipe(v.number(), v.integer(), v.minValue(1)),
  }),
  event: entity({ event_types: v.pipe(v.array(v.string()), v.nonEmpty()) }),
  switch: entity({ command_topic: topic }),
  number: entity({
    command_topic: topic,
    min: v.number(),
    max: v.number(),
    step: v.pipe(v.number(), v.minValue(0.001)),
  }),
};

/** The entities that these messages leave, by their components. */
function entitiesIn(messages) {
  const configs = new Map(
    messages.filter((each) => each.topic.endsWith("/config")).map((each) => [each.topic, each.text]),
  );
  return Object.fromEntries(
    [...configs]
      .filter(([, text]) => text !== "")
      .map(([name, text]) => {
        const [, component] = /^homeassistant\/(\w+)\/[\w-]+\/[\w-]+\/config$/.exec(name);
        return [component, v.parse(SCHEMAS[component], JSON.parse(text))];
      }),
  );
}

test("a sensor is on until the last of its sounds has ended, and says so again and again", async () => {
  const said = [];
  const sensors = new Sensors((sound, on) => said.push(`${sound} ${on ? "on" : "off"}`));
  sensors.begin("tap", "first");
  sensors.begin("tap", "second");
  sensors.begin("knock", "short");
  sensors.end("short");
  sensors.end("first");
  assert.ok(sensors.isOn("knock"));
  await until(() => said.includes("knock off"), "the short sound's end");
  assert.equal(
    said.filter((each) => each.startsWith("tap")),
    Array(3).fill("tap on"),
  );
  sensors.end("second");
  assert.is(said.at(-1), "tap off");
});

test("the entities fit the documented schemas, follow a sound, obey, and leave nothing on when the robot dies", async () => {
  const [broker, microphone, ear] = await Promise.all([startBroker(), fakeMicrophone(), taught(["knock"])]);
  const { client, messages } = await broker.watch();
  const robot = await startService({ microphone, store: ear.folder, args: ["--mqtt", broker.url, "--name", "rover"] });
  const stateOf = ({ state_topic }, among = messages) => among.findLast((each) => each.topic === state_topic)?.text;
  const becomes = (entity, state) => until(() => stateOf(entity) === state, `${entity.name} to be ${state}`);
  await until(() => Object.keys(entitiesIn(messages)).length === 4, "discovery");
  const { binary_sensor: sensor, event, switch: mute, number: sensitivity } = entitiesIn(messages);
  assert.is(new Set([sensor, event, mute, sensitivity].map(({ unique_id }) => unique_id)).size, 4);
  await Promise.all([becomes(sensor, "OFF"), becomes(mute, "OFF"), becomes(sensitivity, "0.5")]);

  const { confidence, level } = await robot.hear(everydaySound("knock", 9));
  await until(() => stateOf(event), "the event");
  assert.equal(
    [event.event_types, JSON.parse(stateOf(event))],
    [["knock"], { event_type: "knock", confidence, direction: null, level }],
  );
  assert.is(messages.find((each) => each.topic === sensor.state_topic && each.text !== "OFF").text, "ON");
  await becomes(sensor, "OFF");

  await client.publishAsync(sensitivity.command_topic, "0.7");
  await becomes(sensitivity, "0.7");
  for (const wrong of ["loud", "2"]) await client.publishAsync(sensitivity.command_topic, wrong);
  await client.publishAsync(mute.command_topic, "ON");
  await becomes(mute, "ON");
  await robot.send("POST", "/api/mute", { seconds: 0 });
  const { body } = await robot.send("GET", "/api/status");
  assert.equal([body.sensitivity, body.muteHeld, robot.errors.match(/sensitivity\/set/g).length], [0.7, true, 2]);
  await robot.send("PUT", "/api/sensitivity", { value: 0.6 });
  await becomes(sensitivity, "0.6");
  await client.publishAsync(mute.command_topic, "OFF");
  await becomes(mute, "OFF");

  await sleep(500); // so that the next sound begins after the mute
  const playing = microphone.play(everydaySound("knock", 10));
  await becomes(sensor, "ON");
  await robot.stop("SIGKILL");
  const restarted = await broker.watch();
  await until(
    () => stateOf({ state_topic: sensor.availability_topic }, restarted.messages) === "offline",
    "the last will",
  );
  assert.is(await until(() => stateOf(sensor, restarted.messages), "the retained state"), "OFF");

  await ear.forget("knock");
  const again = await startService({ store: ear.folder, args: ["--mqtt", broker.url, "--name", "rover"] });
  await until(() => Object.keys(entitiesIn(messages)).join() === "switch,number", "the sound's entities to go");
  await Promise.all([playing, again.stop(), client.endAsync(true), restarted.client.endAsync(true)]);
  await Promise.all([broker.stop(), microphone.unplug()]);
});

test.run();
