// Keeps Home Assistant's entities in step with the robot, and obeys its controls.
import { messageOf } from "../../../errors.ts";
import type { Sound } from "../../../store/manifest.ts";
import { keyOf } from "../../detector.ts";
import type { HeardSound } from "../../messages.ts";
import type { Robot } from "../../robot.ts";
import type { Broker } from "../broker.ts";
import { DISCOVERY, entitiesOf, nodeOf } from "./entities.ts";
import { Sensors } from "./sensors.ts";

export class HomeAssistantBridge {
  readonly #broker: Broker;
  readonly #robot: Robot;
  readonly #sensors = new Sensors((sound, on) => this.#publishSensor(sound, on));
  /** What the broker retains for Home Assistant, by topic. */
  #retained = new Map<string, string>();
  #announced: Sound[] = [];

  constructor(broker: Broker, robot: Robot, warn: (message: string) => void) {
    this.#broker = broker;
    this.#robot = robot;
    const ownConfig = new RegExp(`^${DISCOVERY}/\\w+/${nodeOf(broker)}/(\\w+)/config$`);
    broker.client.on("connect", () => {
      this.#republish();
      broker.client.subscribe(`${DISCOVERY}/+/${nodeOf(broker)}/+/config`, () => {});
    });
    // A sound that was forgotten while the robot was offline still has its sensor on the broker.
    broker.client.on("message", (topic, payload) => {
      const id = ownConfig.exec(topic)?.[1];
      if (!id || payload.length === 0 || this.#retained.has(topic)) return;
      for (const stale of [topic, this.#sensorTopic(id)]) broker.publish(stale, "", true);
    });
    broker.watch(`${DISCOVERY}/status`, (_, payload) => String(payload) === "online" && this.#republish());

    const obey = (control: string, act: (text: string) => unknown): void =>
      broker.watch(`${broker.topic}/${control}/set`, async (_, payload) => {
        try {
          if (payload.length > 0) await act(payload.toString("utf8", 0, 32).trim());
        } catch (error) {
          warn(`MQTT's ${broker.topic}/${control}/set: ${messageOf(error)}`);
        }
      });
    obey("mute", (text) => {
      if (!/^(on|off)$/i.test(text)) throw new Error("give ON or OFF");
      robot.mute.held = text.toUpperCase() === "ON";
    });
    obey("sensitivity", (text) => robot.setSensitivity(text === "" ? Number.NaN : Number(text)));

    robot.events.on("event", (event) => {
      if (event.type === "changed" && event.only !== "teaching") this.#update();
      if (event.type === "sound") this.#begin(event);
      if (event.type === "sound-end") this.#sensors.end(keyOf(event));
    });
  }

  #begin(event: HeardSound): void {
    const { label, confidence, direction = null, level } = event;
    const sound = this.#robot.runtime.modelManager.sounds.find((each) => each.label === label);
    if (!sound) return;
    // Home Assistant refuses an event whose type it has not been told of.
    if (this.#announced !== this.#robot.runtime.modelManager.sounds) this.#update();
    this.#sensors.begin(sound.id, event.ongoing && keyOf(event));
    this.#broker.publish(
      `${this.#broker.topic}/sound`,
      JSON.stringify({ event_type: label, confidence, direction, level }),
    );
  }

  #sensorTopic(sound: string): string {
    return `${this.#broker.topic}/sounding/${sound}`;
  }

  /** ON is never retained, or Home Assistant would read it again long after a robot had died. */
  #publishSensor(sound: string, on: boolean): void {
    this.#broker.publish(this.#sensorTopic(sound), on ? "ON" : "OFF");
  }

  #republish(): void {
    this.#retained = new Map([...this.#retained.keys()].map((topic) => [topic, ""]));
    this.#update();
    for (const { id } of this.#announced) if (this.#sensors.isOn(id)) this.#publishSensor(id, true);
  }

  /** Publishes what has changed, and withdraws what has gone. */
  #update(): void {
    const { topic, availability } = this.#broker;
    const { name, ear, mute, runtime } = this.#robot;
    const { sounds } = runtime.modelManager;
    const wanted = new Map([
      ...entitiesOf({ topic, availability, name, board: ear.board.name }, sounds),
      // Without a retained state, a sensor would be unknown until its sound first came.
      ...sounds.map(({ id }): [string, string] => [this.#sensorTopic(id), "OFF"]),
      [`${topic}/mute`, mute.held ? "ON" : "OFF"],
      [`${topic}/sensitivity`, String(ear.sensitivity)],
    ]);
    for (const each of this.#retained.keys()) if (!wanted.has(each)) this.#broker.publish(each, "", true);
    for (const [each, payload] of wanted)
      if (this.#retained.get(each) !== payload) this.#broker.publish(each, payload, true);
    [this.#retained, this.#announced] = [wanted, sounds];
  }
}
