// What Home Assistant's MQTT discovery is told about a robot.
import type { Sound } from "../../../store/manifest.ts";

export const DISCOVERY = "homeassistant";
/** Home Assistant turns a sensor off by itself this long after its last ON, so a dead robot leaves none on. */
export const OFF_DELAY_SECONDS = 10;

export interface Device {
  /** PREFIX/NAME */
  topic: string;
  availability: string;
  name: string;
  board: string;
}

/** The level of the discovery topics that stands for the robot. */
export function nodeOf({ topic }: Pick<Device, "topic">): string {
  return topic.replace("/", "_");
}

/** The payload of each discovery topic. */
export function entitiesOf(device: Device, sounds: Pick<Sound, "id" | "label">[]): Map<string, string> {
  const [node, { topic }] = [nodeOf(device), device];
  const entity = (component: string, id: string, config: object): [string, string] => [
    `${DISCOVERY}/${component}/${node}/${id}/config`,
    JSON.stringify({
      ...config,
      unique_id: `${node}_${id}`,
      availability_topic: device.availability,
      device: { identifiers: [node], name: `Pinna ${device.name}`, model: device.board },
      origin: { name: "Pinna" },
    }),
  ];
  const control = (id: string): object => ({ state_topic: `${topic}/${id}`, command_topic: `${topic}/${id}/set` });
  const event = {
    name: "Sound",
    icon: "mdi:ear-hearing",
    state_topic: `${topic}/sound`,
    event_types: sounds.map(({ label }) => label),
  };
  return new Map([
    ...sounds.map(({ id, label }) =>
      entity("binary_sensor", id, {
        name: label,
        device_class: "sound",
        state_topic: `${topic}/sounding/${id}`,
        off_delay: OFF_DELAY_SECONDS,
      }),
    ),
    ...(sounds.length > 0 ? [entity("event", "sound", event)] : []),
    entity("switch", "mute", { name: "Mute", icon: "mdi:microphone-off", ...control("mute") }),
    entity("number", "sensitivity", {
      name: "Sensitivity",
      entity_category: "config",
      min: 0,
      max: 1,
      step: 0.01,
      ...control("sensitivity"),
    }),
  ]);
}
