// How the owner gets to the dashboard.
import { randomBytes } from "node:crypto";

/** 80 bits, short enough to type on a phone. */
export function newToken(): string {
  return randomBytes(10).toString("hex");
}

export interface Access {
  url: string;
  token: string;
  /** Of the certificate, once the robot has made it. */
  fingerprint?: string;
}

export function accessTo(name: string, port: number, token: string, https = true): Access {
  return { url: `${https ? "https" : "http"}://${name}.local:${port}/#token=${encodeURIComponent(token)}`, token };
}

export function accessText({ url, token, fingerprint }: Access): string {
  return `Dashboard: ${url}\nToken: ${token}${fingerprint ? `\nCertificate's SHA-256 fingerprint: ${fingerprint}` : ""}`;
}
