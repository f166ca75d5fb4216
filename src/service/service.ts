// Puts the service together, and takes it apart again in the opposite order.
import { execFile } from "node:child_process";
import { chmod, constants, open, rm } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, PinnaError } from "../errors.ts";
import type { Pinna } from "../pinna.ts";
import { Runtime } from "../runtime/runtime.ts";
import { holdLock, makeFolder } from "../store/files.ts";
import { Hooks } from "./hooks.ts";
import { type Route, routesOf } from "./http/routes.ts";
import { openRoutes, serveHttp } from "./http/server.ts";
import type { ServiceEvent } from "./messages.ts";
import { Robot } from "./robot.ts";
import { restoreSensitivity } from "./sensitivity.ts";
import { type Settings, servesHttps } from "./settings.ts";
import { SOCKET, socketPath } from "./socket.ts";

/** Where the dashboard is, and with HTTPS the fingerprint of its certificate. */
export interface Address {
  url: string;
  fingerprint?: string;
}

export interface Log {
  note(message: string): void;
  warn(message: string): void;
  ready(address: Address): void;
  event(event: ServiceEvent): void;
}

const LOADING_MS = 2000;

type Defer = (cleanUp: () => unknown) => void;

/** Claims the store for this service, and answers the other commands on a socket in it. */
async function serveStore(store: string, api: Record<string, Route>, defer: Defer): Promise<void> {
  await makeFolder(store, 0o700);
  const lock = await holdLock(join(store, "service.lock"));
  if (!lock) throw new PinnaError("busy", `a service is already running on ${store}`);
  defer(() => lock.close());
  const folder = await open(store);
  defer(() => folder.close());
  await rm(join(store, SOCKET), { force: true });
  defer((await serveHttp({ path: socketPath(folder.fd) }, {}, api)).close);
  // Only a group that may change the store may hear through it.
  await chmod(join(store, SOCKET), (await folder.stat()).mode & constants.S_IWGRP ? 0o660 : 0o600);
}

async function serveNetwork(
  settings: Settings,
  robot: Robot,
  api: Record<string, Route>,
  log: Log,
  defer: Defer,
): Promise<Address> {
  const { host, port, name } = settings;
  const certificate = servesHttps(settings)
    ? await (await import("./http/certificate.ts")).certificateFor(settings, robot.ear.folder, log.warn)
    : undefined;
  robot.fingerprint = certificate?.fingerprint;
  const server = await serveHttp({ host, port }, openRoutes(robot), api, settings, certificate).catch((error) => {
    const causes: Record<string, string> = {
      EADDRINUSE: `port ${port} is taken; choose another with --port`,
      EACCES: `port ${port} is for root only; choose one from 1024 up with --port`,
      EADDRNOTAVAIL: `${host} is no address of this machine; --host 0.0.0.0 serves on all of them`,
    };
    const cause = causes[codeOf(error) ?? ""];
    throw cause ? new PinnaError("invalid-argument", cause) : error;
  });
  defer(server.close);
  const shown = host === "0.0.0.0" || host === "::" ? `${name}.local` : isIPv6(host) ? `[${host}]` : host;
  return { url: `${certificate ? "https" : "http"}://${shown}:${server.port}`, fingerprint: certificate?.fingerprint };
}

async function joinBroker(settings: Settings, robot: Robot, log: Log, defer: Defer): Promise<void> {
  // All are loaded before connecting, so that none misses the first connection.
  const [{ Broker }, { announce }, { HomeAssistantBridge }, { Swarm }] = await Promise.all([
    import("./mqtt/broker.ts"),
    import("./mqtt/announce.ts"),
    import("./mqtt/home-assistant/bridge.ts"),
    import("./mqtt/swarm.ts"),
  ]);
  const broker = new Broker(settings, log);
  defer(() => broker.stop());
  robot.brokerConnected = () => broker.client.connected;
  announce(broker, robot);
  new HomeAssistantBridge(broker, robot, log.warn);
  if (settings.share) {
    const swarm = new Swarm(broker, robot.runtime, settings["mqtt-prefix"], log.warn);
    robot.events.on("event", (event) => event.type === "changed" && !event.only && swarm.sync());
    defer(() => swarm.stop());
  }
}

/** Tells systemd that the service is up, then feeds its watchdog for as long as the event loop turns. */
function notifySystemd(defer: Defer): void {
  const { NOTIFY_SOCKET, WATCHDOG_USEC } = process.env;
  const notify = (state: string): unknown => NOTIFY_SOCKET && execFile("systemd-notify", [state], () => {});
  notify("READY=1");
  if (!WATCHDOG_USEC) return;
  const timer = setInterval(() => notify("WATCHDOG=1"), Number(WATCHDOG_USEC) / 3000);
  defer(() => clearInterval(timer));
}

/** Waits for a model that is quick to load. One that has to be learned, as after an upgrade, is left to finish later. */
async function startLearning(ear: Pinna, log: Log, signal: AbortSignal): Promise<void> {
  const learned = ear.load({ signal });
  // A later failure is met again, and reported, when the robot follows the store.
  if (await Promise.race([learned, sleep(LOADING_MS, "slow", { ref: false })]))
    log.note("Learning the taught sounds; until that is done, every sound is unknown");
}

/** Runs until the signal aborts. */
export async function serve(settings: Settings, log: Log, signal: AbortSignal): Promise<void> {
  const { store, board, threads, model, sensitivity } = settings;
  const runtime = await Runtime.open({ store, board, threads, model, sensitivity, onWarning: log.warn });
  const robot = new Robot(runtime, settings.name, settings["keep-history"]);
  const { ear } = robot;
  if (sensitivity === undefined) restoreSensitivity(ear);
  const hooks = new Hooks(settings.on, settings["hook-timeout"], log.warn);
  const cleanUps: (() => unknown)[] = [() => ear.close(), () => hooks.stop()];
  const defer: Defer = (cleanUp) => cleanUps.push(cleanUp);
  try {
    const api = routesOf(robot);
    await serveStore(ear.folder, api, defer).catch((error) => {
      if (codeOf(error) === "busy") throw error;
      log.warn(`the other commands cannot reach this service: ${messageOf(error)}`);
    });
    const address = await serveNetwork(settings, robot, api, log, defer);
    notifySystemd(defer);
    await startLearning(ear, log, signal);
    for (const label of hooks.untaught(ear.sounds().map((sound) => sound.label)))
      log.warn(`a command waits for "${label}", which is not taught yet`);
    if (settings.mqtt) await joinBroker(settings, robot, log, defer);
    robot.events.on("event", (event) => {
      if (event.type === "sound") hooks.fire(event, runtime.modelManager.learned.labels);
      log.event(event);
    });
    log.ready(address);
    await robot.run(settings.device, signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
