// The robot's state, kept current from its event stream.
import { useEffect, useState } from "preact/hooks";
import { codeOf } from "../../errors.ts";
import type { TaughtSound } from "../../store/manifest.ts";
import type { TrashedSound } from "../../store/trash.ts";
import type { Group, HeardSound, MapPoint, ServiceEvent, Status } from "../messages.ts";
import { call, stream } from "./api.ts";

const STATUS_MS = 3000;
const RETRY_MS = 1000;

export interface Robot {
  connection: "connecting" | "open" | "lost" | "locked";
  status?: Status;
  sounds: TaughtSound[];
  ignored: string[];
  trash: TrashedSound[];
  recent: HeardSound[];
  groups: Group[];
  map: MapPoint[];
}

/** Does something for the owner, and shows what came of it: the text that `work` returns, or its error. */
export type Act = (work: () => Promise<unknown>) => Promise<void>;

/** Every event, for the live view, which draws too often to go through state. */
export const liveListeners = new Set<(event: ServiceEvent) => void>();

/** Runs `load` one call at a time, and once more if it was asked for meanwhile. */
function coalesced(load: () => Promise<void>): () => void {
  let [running, again] = [false, false];
  const run = async (): Promise<void> => {
    [running, again] = [true, false];
    await load().catch(() => {}); // the stream reports a lost connection
    running = false;
    if (again) run();
  };
  return () => {
    again = true;
    if (!running) run();
  };
}

export function useRobot(): Robot {
  const [robot, setRobot] = useState<Robot>({
    connection: "connecting",
    sounds: [],
    ignored: [],
    trash: [],
    recent: [],
    groups: [],
    map: [],
  });
  useEffect(() => {
    const update = (part: Partial<Robot>): void => setRobot((before) => ({ ...before, ...part }));
    const loadStatus = coalesced(async () => update({ status: await call("GET", "status") }));
    const loadLists = coalesced(async () => {
      update({
        ...(await call<Pick<Robot, "sounds" | "ignored">>("GET", "sounds")),
        trash: await call("GET", "trash"),
        recent: await call("GET", "recent"),
        groups: await call("GET", "unknown"),
      });
      update({ map: await call("GET", "map") });
    });
    const follow = async (): Promise<void> => {
      try {
        for await (const event of stream<ServiceEvent>("GET", "events?spectrum")) {
          for (const listener of liveListeners) listener(event);
          if (event.type === "spectrum") continue;
          update({ connection: "open" });
          loadStatus();
          loadLists();
        }
      } catch (error) {
        if (codeOf(error) === "unauthorised") return update({ connection: "locked" });
      }
      update({ connection: "lost" });
      setTimeout(follow, RETRY_MS);
    };
    follow();
    setInterval(loadStatus, STATUS_MS);
  }, []);
  return robot;
}
