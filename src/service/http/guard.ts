// Who may talk to a live microphone.
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { isLoopback, type Settings } from "../settings.ts";
import { Refusal } from "./exchange.ts";

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/** The Host header without its port, its brackets or a final dot. */
function hostNameOf({ host = "" }: IncomingHttpHeaders): string {
  return host
    .toLowerCase()
    .replace(/:\d+$/, "")
    .replace(/^\[(.*)\]$/, "$1")
    .replace(/\.$/, "");
}

/**
 * Where a browser that came over plain HTTP should go instead. Nowhere if the connection is encrypted already, by a
 * proxy or by Pinna, or if the browser has a loopback address, as at the end of an SSH tunnel.
 */
export function secureLocation({ headers, socket, url }: IncomingMessage): string | undefined {
  const proxied = /^https/i.test(String(headers["x-forwarded-proto"]));
  if ("encrypted" in socket || proxied || isLoopback(hostNameOf(headers))) return undefined;
  return `https://${headers.host}${/:\d+$/.test(headers.host ?? "") ? "" : ":80"}${url}`;
}

/** Another site can point a name of its own at this machine, so only addresses and the machine's own names will do. */
export function checkHost(headers: IncomingHttpHeaders, settings: Settings): void {
  const name = hostNameOf(headers);
  const own = [
    "localhost",
    settings.host,
    ...settings["allow-host"],
    ...[hostname(), settings.name].flatMap((each) => [each, `${each}.local`]),
  ];
  // Of two robots with one name, mDNS calls the second NAME-2.local.
  const meant = [name, name.replace(/-\d+\.local$/, ".local")];
  if (!isIP(name) && !own.some((each) => meant.includes(each.toLowerCase()))) {
    throw new Refusal("forbidden", 'this host name is not one of the robot\'s own; the setting "allow-host" adds one');
  }
}

/** Browsers say which page a request comes from. Programs say nothing, and need only the token. */
export function checkOrigin({ host, origin, "sec-fetch-site": site = "none" }: IncomingHttpHeaders): void {
  const foreign = origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`;
  if (foreign || (site !== "none" && site !== "same-origin"))
    throw new Refusal("forbidden", "another page may not use this service");
}

export function checkToken({ authorization = "" }: IncomingHttpHeaders, token?: string): void {
  if (token && !timingSafeEqual(digest(authorization.replace(/^bearer +/i, "")), digest(token))) {
    throw new Refusal("unauthorised", "the token is missing or wrong");
  }
}
