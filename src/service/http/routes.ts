// The HTTP API: every call, and the routes that serve them.
import { PinnaError } from "../../errors.ts";
import { checked } from "../../schema.ts";
import type { Robot } from "../robot.ts";
import { BACKUP } from "./api/backup.ts";
import type { Endpoint } from "./api/endpoint.ts";
import { LISTENING } from "./api/listening.ts";
import { SOUNDS } from "./api/sounds.ts";
import { TEACHING } from "./api/teaching.ts";
import type { Exchange } from "./exchange.ts";

/** Returns the JSON to send, or nothing if it has answered by itself. */
export type Route = (exchange: Exchange) => Promise<unknown> | unknown;

export const ENDPOINTS: Endpoint[] = [...LISTENING, ...SOUNDS, ...TEACHING, ...BACKUP];

/** How many calls of each kind may be under way at once. */
const SIMULTANEOUS = {
  work: { most: 4, refusal: "there are already 4 uploads or changes under way" },
  streams: { most: 32, refusal: "there are already 32 event streams" },
  backup: { most: 1, refusal: "a backup is already being written or read" },
};

async function answer(robot: Robot, endpoint: Endpoint, exchange: Exchange): Promise<unknown> {
  const query = endpoint.query && checked(endpoint.query, exchange.query, "the query");
  const body = endpoint.body && "kind" in endpoint.body ? await exchange.json(endpoint.body) : undefined;
  return endpoint.handle(robot, { query, body, exchange });
}

/** By "METHOD PATH". */
export function routesOf(robot: Robot): Record<string, Route> {
  const counts = { work: 0, streams: 0, backup: 0 };
  const routeOf =
    (endpoint: Endpoint): Route =>
    (exchange) => {
      const { limit } = endpoint;
      if (!limit) return answer(robot, endpoint, exchange);
      if (counts[limit] >= SIMULTANEOUS[limit].most) throw new PinnaError("busy", SIMULTANEOUS[limit].refusal);
      counts[limit]++;
      return answer(robot, endpoint, exchange).finally(() => counts[limit]--);
    };
  return Object.fromEntries(ENDPOINTS.map((endpoint) => [`${endpoint.method} ${endpoint.path}`, routeOf(endpoint)]));
}
