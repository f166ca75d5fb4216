import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { ListenOptions } from "node:net";
import { join } from "node:path";
import { packageRoot } from "../../engine/load.ts";
import type { Robot } from "../robot.ts";
import type { Settings } from "../settings.ts";
import { Exchange, Refusal } from "./exchange.ts";
import { checkHost, checkOrigin, checkToken } from "./guard.ts";
import type { Route } from "./routes.ts";

const MOST_CONNECTIONS = 64;
const HEADERS = new Map([
  [
    "content-security-policy",
    "default-src 'self'; img-src 'self' data:; media-src blob:; frame-ancestors 'none'; base-uri 'none'",
  ],
  ["cross-origin-resource-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
  ["cache-control", "no-store"],
]);

/** What needs no token: the dashboard's files, which hold nothing of the robot's, and whether it is hearing. */
export function openRoutes(robot: Robot): Record<string, Route> {
  const file =
    (name: string, type: string): Route =>
    (exchange) =>
      exchange.send(`${type}; charset=utf-8`, readFileSync(join(packageRoot, "dist/dashboard", name)));
  return {
    "GET /": file("index.html", "text/html"),
    "GET /app.js": file("app.js", "text/javascript"),
    "GET /style.css": file("style.css", "text/css"),
    "GET /healthz": (exchange) => {
      const { state } = robot.detector.microphone;
      exchange.sendJson({ microphone: state }, state === "listening" ? 200 : 503);
    },
  };
}

/** Without `guarding`, for the store's own socket, every request is trusted. */
export async function serveHttp(
  address: ListenOptions,
  open: Record<string, Route>,
  api: Record<string, Route>,
  guarding?: Settings,
): Promise<Server> {
  const answer = async (exchange: Exchange): Promise<void> => {
    const { headers, method } = exchange.request;
    const key = `${method === "HEAD" && open[`GET ${exchange.path}`] ? "GET" : method} ${exchange.path}`;
    if (guarding) checkHost(headers, guarding);
    if (guarding && !open[key]) {
      checkOrigin(headers);
      checkToken(headers, guarding.token);
    }
    const route = open[key] ?? api[key];
    if (!route) throw new Refusal("not-found", "there is no such call");
    const result = await route(exchange);
    if (result !== undefined) exchange.sendJson(result);
  };
  const server = createServer(
    { headersTimeout: 10_000, requestTimeout: 120_000, connectionsCheckingInterval: 5000 },
    (request, response) => {
      const exchange = new Exchange(request, response.setHeaders(HEADERS));
      answer(exchange)
        .catch((error) => exchange.fail(error))
        .finally(() => request.resume());
    },
  );
  server.maxConnections = MOST_CONNECTIONS;
  await once(server.listen(address), "listening");
  return server;
}
