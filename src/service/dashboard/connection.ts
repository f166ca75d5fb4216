// The robot's state, kept current from its event stream and by asking for its status.
import { codeOf } from "../../errors.ts";
import type { TrashedSound } from "../../store/trash.ts";
import type { Draft, Group, HeardSound, ServiceEvent, Sounds, SpectrumEvent, Status, Timeline } from "../messages.ts";
import { call, stream } from "./api.ts";
import { createStore } from "./store.ts";

const TICK_MS = 500;
/** A robot that freezes or loses power closes nothing. It counts as lost when it has sent nothing for this long. */
const SILENCE_MS = 3500;
const RETRY_MS = 1000;

/** Each part is named like the call that gives it. */
export interface RobotState {
  status: Status;
  sounds: Sounds;
  trash: TrashedSound[];
  recent: HeardSound[];
  unknown: Group[];
  history: Timeline;
  teaching: Draft | null;
}

const ALL: (keyof RobotState)[] = ["status", "teaching", "sounds", "recent", "unknown", "history", "trash"];

export const connection = createStore<"connecting" | "open" | "lost" | "locked">("connecting");
/** Nothing until all of it has come once. */
export const robot = createStore<RobotState | undefined>(undefined);
export const spectrum = createStore<SpectrumEvent | undefined>(undefined);
/** The newest sound event of this visit. */
export const lastHeard = createStore<HeardSound | undefined>(undefined);

const lists: Partial<RobotState> = {};
/** Ends all requests of one connection. */
let link = new AbortController();
let loading = new Map<keyof RobotState, { running: Promise<void>; next?: Promise<void> }>();
let contactAt = 0;

/** One request for a list at a time. Calls that come meanwhile share one more. */
function load(name: keyof RobotState): Promise<void> {
  const [requests, { signal }] = [loading, link];
  const request = requests.get(name);
  if (request) {
    request.next ??= request.running.then(() => load(name));
    return request.next;
  }
  const running = call("GET", name, undefined, signal)
    .then((value) => {
      contactAt = Date.now();
      Object.assign(lists, { [name]: value });
      if (ALL.every((each) => each in lists)) robot.set({ ...(lists as RobotState) });
    })
    .catch(() => {}) // the event stream reports a lost connection
    .finally(() => requests.delete(name));
  requests.set(name, { running });
  return running;
}

export async function refresh(names = ALL): Promise<void> {
  await Promise.all(names.map(load));
}

function receive(event: ServiceEvent): void {
  if (event.type === "spectrum") spectrum.set(event);
  else if (event.type === "changed") refresh(event.only && [event.only]);
  else if (event.type === "microphone") refresh(["status"]);
  else refresh(["status", "recent", "unknown", "history"]);
  if (event.type === "sound") lastHeard.set(event);
}

/** Drops the present connection, and opens another unless the page is hidden. */
export async function connect(): Promise<void> {
  link.abort();
  [link, loading, contactAt] = [new AbortController(), new Map(), Date.now()];
  const { signal } = link;
  if (document.hidden) return;
  try {
    let first = true;
    for await (const event of stream<ServiceEvent>("GET", "events?spectrum", undefined, signal)) {
      contactAt = Date.now();
      if (first) refresh().then(() => signal.aborted || connection.set("open"));
      else receive(event);
      first = false;
    }
  } catch (error) {
    if (codeOf(error) === "unauthorised") return connection.set("locked");
  }
  if (signal.aborted) return;
  connection.set("lost");
  const failed = link;
  failed.abort();
  setTimeout(() => link === failed && connect(), RETRY_MS);
}

/** What was on the page when it went to sleep says nothing of the robot now. */
function wake(): void {
  if (connection.get() === "locked") return;
  connection.set("connecting");
  connect();
}

/** Connects, and from then on notices a robot that falls silent and a page that sleeps. */
export function keepConnected(): void {
  let [tickedAt, ticks] = [Date.now(), 0];
  setInterval(() => {
    const now = Date.now();
    const slept = now - tickedAt > SILENCE_MS;
    tickedAt = now;
    if (document.hidden || connection.get() === "locked") return;
    if (slept) wake();
    else if (now - contactAt > SILENCE_MS) {
      connection.set("lost");
      connect();
    } else if (connection.get() === "open") {
      // An ongoing sound's direction changes every half second.
      if (++ticks % 2 === 0 || lists.status?.ongoing.length) load("status");
      if (!robot.get()) refresh(ALL.filter((name) => !(name in lists)));
      if (ticks % 120 === 0) load("history");
    }
  }, TICK_MS);
  document.addEventListener("visibilitychange", wake);
  connect();
}
