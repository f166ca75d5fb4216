import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo, ListenOptions } from "node:net";
import { join } from "node:path";
import { packageRoot } from "../../engine/load.ts";
import type { Robot } from "../robot.ts";
import type { Settings } from "../settings.ts";
import type { Certificate } from "./certificate.ts";
import { Exchange, Refusal } from "./exchange.ts";
import { checkHost, checkOrigin, checkToken, secureLocation } from "./guard.ts";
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

export interface Listening {
  port: number;
  close(): void;
}

/**
 * Without `guarding`, for the store's own socket, every request is trusted. With a certificate, the port speaks HTTPS
 * too and sends the dashboard's visitors there. The API still answers programs that speak plain HTTP.
 */
export async function serveHttp(
  address: ListenOptions,
  open: Record<string, Route>,
  api: Record<string, Route>,
  guarding?: Settings,
  certificate?: Certificate,
): Promise<Listening> {
  const answer = async (exchange: Exchange): Promise<void> => {
    const { headers, method } = exchange.request;
    const key = `${method === "HEAD" && open[`GET ${exchange.path}`] ? "GET" : method} ${exchange.path}`;
    if (guarding) checkHost(headers, guarding);
    const location = certificate && key === "GET /" && secureLocation(exchange.request);
    if (location) return void exchange.response.writeHead(307, { location, "content-length": 0 }).end();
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
    // Each exchange times its own body, since a backup may take longer than any other.
    { headersTimeout: 10_000, requestTimeout: 0, connectionsCheckingInterval: 5000 },
    (request, response) => {
      const exchange = new Exchange(request, response.setHeaders(HEADERS));
      answer(exchange)
        .catch((error) => exchange.fail(error))
        .finally(() => request.resume());
    },
  );
  server.maxConnections = MOST_CONNECTIONS;
  const endConnections = certificate
    ? (await import("./tls.ts")).acceptTls(server, certificate)
    : () => server.closeAllConnections();
  await once(server.listen(address), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      endConnections();
    },
  };
}
