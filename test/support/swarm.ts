// Robots in this process, with the service's own sharing, on a real Mosquitto.
import { setTimeout as sleep } from "node:timers/promises";
import { Broker } from "../../src/service/mqtt/broker.ts";
import { Swarm } from "../../src/service/mqtt/swarm.ts";
import { settingsFrom } from "../../src/service/settings.ts";
import { taught, until } from "./helpers.ts";

const SETTLE_MS = 10;
const QUIET_MS = 400;
let count = 0;

/** A Pinna that is apart from the others until it joins. `traffic` counts the messages that it has sent. */
export async function robotOn(mosquitto, options = {}) {
  const ear = await taught([], { model: "gmm", ...options });
  const settings = settingsFrom({ mqtt: mosquitto.url, name: `robot${count++}` }, {});
  const warn = (message) => ear.warnings.push(message);
  let stop: (() => Promise<void>) | undefined;
  const robot = Object.assign(ear, {
    traffic: 0,
    sync() {},
    connected: () => false,
    joined: () => stop !== undefined,
    async join() {
      const broker = new Broker(settings, { note() {}, warn() {} });
      const swarm = new Swarm(broker, ear, "pinna", warn, SETTLE_MS);
      broker.client.options.reconnectPeriod = 50;
      broker.client.on("packetsend", ({ cmd }) => cmd !== "pingreq" && robot.traffic++);
      robot.sync = () => swarm.sync();
      robot.connected = () => broker.client.connected;
      stop = () => {
        swarm.stop();
        return broker.client.endAsync(true);
      };
      await until(robot.connected, "the broker");
    },
    async leave() {
      await stop?.();
      stop = undefined;
    },
  });
  return robot;
}

/** Tells the robots of their changes, as the service does, and waits until `done` holds and none of them says more. */
export async function settled(robots, done, what) {
  const traffic = () => robots.reduce((sum, robot) => sum + robot.traffic, 0);
  for (const robot of robots) robot.sync();
  await until(async () => {
    if (!done()) return false;
    const before = traffic();
    await sleep(QUIET_MS);
    return traffic() === before && done();
  }, what);
}
