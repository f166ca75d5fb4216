import { once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import mqtt from "mqtt";
import { listed, scratch, start, startPinna, until } from "./helpers.ts";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Without a microphone, it is given a device that does not exist. */
export async function startService({ microphone, store = scratch(), args = [], env = {}, port = 0 } = {}) {
  const device = microphone?.device ?? "no-such-microphone";
  const service = startPinna(
    ["serve", "--json", "--store", store, "--port", String(port), "--device", device, ...args],
    { ...microphone?.env, ...env },
  );
  const { url } = await until(
    () =>
      service.lines.find(({ type }) => type === "ready") ??
      (service.child.exitCode === null ? undefined : { url: undefined }),
    "the service",
  );
  if (!url) throw new Error(service.errors);
  if (microphone) await until(() => service.lines.some(({ state }) => state === "listening"), "the microphone");
  const send = async (method, path, body, headers = {}) => {
    const sent = request(url, { method, path, headers, agent: false }).on("error", () => {});
    const [response] = await once(
      sent.end(body === undefined || body instanceof Uint8Array ? body : JSON.stringify(body)),
      "response",
    );
    const content = await text(response);
    return {
      status: response.statusCode,
      headers: response.headers,
      body: response.headers["content-type"] === "application/json" ? JSON.parse(content) : content,
    };
  };
  const sounds = () => service.lines.filter(({ type }) => type === "sound");
  /** Plays a sound and returns its event. */
  const hear = async (samples) => {
    const before = sounds().length;
    await microphone.play(samples);
    const sound = await until(() => sounds()[before], "a sound");
    // Played before this one has ended, the next sound would be more of it.
    const ends = ({ type, start }) => type === "sound-end" && start === sound.start;
    if (sound.ongoing) await until(() => service.lines.some(ends), "its end");
    return sound;
  };
  const taught = async () => listed((await send("GET", "/api/sounds")).body.sounds);
  return Object.assign(service, { url, store, send, sounds, hear, taught });
}

/** A real Mosquitto on loopback, which keeps nothing over a restart. */
export async function startBroker(settings = "allow_anonymous true") {
  const [port, folder] = [await freePort(), scratch()];
  const config = join(folder, "mosquitto.conf");
  writeFileSync(config, `user ${userInfo().username}\nlistener ${port} 127.0.0.1\n${settings}\n`);
  chmodSync(folder, 0o755);
  let running = null;
  const accepts = () =>
    new Promise((resolve) =>
      connect(port, "127.0.0.1")
        .on("connect", function () {
          resolve(this.destroy());
        })
        .on("error", () => resolve(false)),
    );
  const broker = {
    port,
    url: `mqtt://127.0.0.1:${port}`,
    async start() {
      running = start("/usr/sbin/mosquitto", ["-c", config]);
      await until(accepts, "Mosquitto");
    },
    stop: () => running.stop("SIGKILL"),
    /** A client that gathers every message. */
    async watch(url = broker.url, options = {}) {
      const client = await mqtt.connectAsync(url, options);
      const messages = [];
      client.on("message", (topic, payload) => messages.push({ topic, text: String(payload) })).on("error", () => {});
      await client.subscribeAsync("#");
      return { client, messages, last: (pattern) => messages.findLast(({ topic }) => pattern.test(topic)) };
    },
  };
  await broker.start();
  return broker;
}
