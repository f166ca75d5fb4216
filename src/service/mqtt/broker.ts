import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { unescape as decoded } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, type MqttClient } from "mqtt";
import { readText } from "../../text.ts";
import type { Settings } from "../settings.ts";

/** The broker is told to send nothing larger. It holds the longest clip, and the manifest of a full store. */
const MOST_PACKET_BYTES = 4 << 20;
export const MOST_PAYLOAD_BYTES: number = MOST_PACKET_BYTES - 1024;
/** With this much unsent, the broker has stalled, and events are dropped. */
const MOST_WAITING_BYTES = 1 << 21;
const GOODBYE_MS = 1000;

/** A connection that reconnects by itself. While it is down, nothing is queued: a robot must not act on stale sounds. */
export class Broker {
  readonly client: MqttClient;
  /** PREFIX/NAME */
  readonly topic: string;

  constructor(settings: Settings, log: { note(message: string): void; warn(message: string): void }) {
    const url = new URL(settings.mqtt as string);
    const username = settings["mqtt-username"] ?? (decoded(url.username) || undefined);
    const password = settings["mqtt-password"] ?? (decoded(url.password) || undefined);
    const address = `${url.protocol}//${url.host}`;
    this.topic = `${settings["mqtt-prefix"]}/${settings.name}`;
    this.client = connect(address + url.pathname + url.search, {
      username,
      password,
      ca: settings["mqtt-ca"] && readText(settings["mqtt-ca"]),
      clientId: `pinna${randomBytes(8).toString("hex")}`,
      protocolVersion: 5,
      properties: { maximumPacketSize: MOST_PACKET_BYTES },
      will: { topic: this.availability, payload: Buffer.from("offline"), qos: 1, retain: true },
      keepalive: 20,
      connectTimeout: 10_000,
      reconnectOnConnackError: true,
      resubscribe: false,
      queueQoSZero: false,
      // Otherwise the library builds 65,536 little buffers at start-up.
      writeCache: false,
    });
    let complaint = "";
    const complain = (cause: string): void => {
      if (cause !== complaint) log.warn(`MQTT at ${address}: ${cause}; listening goes on`);
      complaint = cause;
    };
    this.client.on("error", (error) => complain(error.message || String((error as NodeJS.ErrnoException).code)));
    this.client.on("offline", () => complaint || complain("the connection was lost"));
    this.client.on("connect", () => {
      complaint = "";
      // Each clip is followed by a wait for the broker, which Nagle's algorithm would stretch to 40 ms.
      (this.client.stream as Partial<Socket>).setNoDelay?.();
      log.note(`Connected to MQTT at ${address}`);
      this.publish(this.availability, "online", true);
    });
  }

  get availability(): string {
    return `${this.topic}/status`;
  }

  publish(topic: string, payload: string | Buffer, retain = false): void {
    if (this.client.connected && this.client.stream.writableLength < MOST_WAITING_BYTES)
      this.client.publish(topic, payload, { retain }, () => {});
  }

  /** Resolves once the broker has it, so that large messages go one at a time. */
  async keep(topic: string, payload: string | Buffer): Promise<void> {
    if (!this.client.connected) throw new Error("the broker is away");
    await this.client.publishAsync(topic, payload, { retain: true, qos: 1 });
  }

  /** Subscribes for this connection. Resolves once the messages that the broker keeps under these topics have come. */
  async subscribe(topics: string[]): Promise<void> {
    const { client } = this;
    if (!client.connected) throw new Error("the broker is away");
    // MQTT marks no end of them, so the robot sends itself a message, which queues behind them.
    const [echo, word] = [`${this.topic}/echo`, randomBytes(8).toString("hex")];
    await new Promise<void>((resolve, reject) => {
      const end = (error?: Error): void => {
        client.off("message", onMessage).off("close", onClose);
        if (error) reject(error);
        else resolve();
      };
      const onMessage = (topic: string, payload: Buffer): unknown =>
        topic === echo && String(payload) === word && end();
      const onClose = (): void => end(new Error("the broker is away"));
      client.on("message", onMessage).on("close", onClose);
      client.subscribe([...topics, echo], (error) => error && end(error));
      client.publish(echo, word, { qos: 1 }, (error) => error && end(error));
    });
  }

  /** Subscribes on every connection. A filter may end in +. */
  watch(filter: string, onMessage: (last: string, payload: Buffer) => void): void {
    this.client.on("connect", () => this.client.subscribe(filter, () => {}));
    this.client.on("message", (topic, payload) => {
      const last = topic.slice(topic.lastIndexOf("/") + 1);
      if (topic === filter.replace(/\+$/, () => last)) onMessage(last, payload);
    });
  }

  async stop(): Promise<void> {
    await Promise.race([
      this.keep(this.availability, "offline").catch(() => {}),
      sleep(GOODBYE_MS, undefined, { ref: false }),
    ]);
    await this.client.endAsync(true);
  }
}
