// Events over MQTT, and Home Assistant's discovery of a binary sensor for each sound. Topics hold ids, never labels.
import type { Robot } from "../robot.ts";
import type { Broker } from "./broker.ts";

const DISCOVERY = "homeassistant";
/** How long a sensor stays on after its sound. */
const ON_SECONDS = 3;

export function announce(broker: Broker, robot: Robot): void {
  const node = broker.topic.replace("/", "_");
  const sensors = `${DISCOVERY}/binary_sensor/${node}`;
  const stateTopic = (id: string): string => `${broker.topic}/heard/${id}`;
  let announced = new Map<string, string>();

  const withdraw = (id: string): void => {
    for (const topic of [`${sensors}/${id}/config`, stateTopic(id)]) broker.publish(topic, "", true);
  };
  const discover = (): void => {
    const labels = new Map(robot.runtime.knowledge.sounds.map(({ id, label }) => [id, label]));
    for (const id of announced.keys()) if (!labels.has(id)) withdraw(id);
    for (const [id, label] of labels) {
      const device = { identifiers: [node], name: `Pinna ${robot.name}`, model: robot.ear.board.name };
      const topics = { state_topic: stateTopic(id), availability_topic: broker.availability };
      const config = {
        name: label,
        unique_id: `${node}_${id}`,
        device_class: "sound",
        off_delay: ON_SECONDS,
        ...topics,
        device,
        origin: { name: "Pinna" },
      };
      if (announced.get(id) === label) continue;
      broker.publish(`${sensors}/${id}/config`, JSON.stringify(config), true);
      // Without a retained state, Home Assistant shows the sensor as unknown until its sound first comes.
      broker.publish(stateTopic(id), "OFF", true);
    }
    announced = labels;
  };
  const rediscover = (): void => {
    announced = new Map();
    discover();
  };

  broker.client.on("connect", () => {
    rediscover();
    broker.publish(`${broker.topic}/microphone`, robot.detector.microphone.state, true);
    broker.client.subscribe(`${sensors}/+/config`, () => {});
  });
  // A sound that was forgotten while the robot was offline still has its sensor on the broker.
  broker.client.on("message", (topic, payload) => {
    const id = topic.split("/")[3];
    if (topic === `${sensors}/${id}/config` && payload.length > 0 && !announced.has(id)) withdraw(id);
  });
  broker.watch(`${DISCOVERY}/status`, (_, payload) => String(payload) === "online" && rediscover());

  robot.events.on("event", (event) => {
    if (event.type === "changed") discover();
    if (event.type === "microphone")
      broker.publish(`${broker.topic}/microphone`, robot.detector.microphone.state, true);
    if (event.type !== "sound" && event.type !== "sound-end") return;
    broker.publish(`${broker.topic}/events`, JSON.stringify(event));
    const sound = robot.runtime.knowledge.sounds.find(({ label }) => label === event.label);
    if (sound && event.type === "sound") broker.publish(stateTopic(sound.id), "ON");
  });
}
