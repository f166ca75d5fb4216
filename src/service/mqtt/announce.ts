// The robot's events over MQTT. Topics hold ids, never labels.
import type { Robot } from "../robot.ts";
import type { Broker } from "./broker.ts";

export function announce(broker: Broker, robot: Robot): void {
  const publishMicrophone = (): void =>
    broker.publish(`${broker.topic}/microphone`, robot.detector.microphone.state, true);
  broker.client.on("connect", publishMicrophone);
  robot.events.on("event", (event) => {
    if (event.type === "microphone") publishMicrophone();
    if (event.type !== "sound" && event.type !== "sound-end") return;
    broker.publish(`${broker.topic}/events`, JSON.stringify(event));
    const sound = robot.runtime.modelManager.sounds.find(({ label }) => label === event.label);
    if (sound && event.type === "sound") broker.publish(`${broker.topic}/heard/${sound.id}`, "ON");
  });
}
