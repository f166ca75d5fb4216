// The certificate that HTTPS is served with: the owner's, or one that the robot makes for itself.
import { execFile } from "node:child_process";
import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createSecureContext } from "node:tls";
import { promisify } from "node:util";
import { codeOf, messageOf, PinnaError } from "../../errors.ts";
import { replaceFile } from "../../store/files.ts";
import { readText } from "../../text.ts";
import type { Settings } from "../settings.ts";

const STORE_FILE = "certificate.pem";
/** Apple's systems refuse a server's certificate that lasts longer. */
const DAYS = 825;

/** `cert` and `key` are PEM, and may be the same text. */
export interface Certificate {
  cert: string;
  key: string;
  /** The certificate's SHA-256, as browsers show it. */
  fingerprint: string;
}

function certificateOf(cert: string, key: string, source: string): Certificate {
  try {
    const parsed = new X509Certificate(cert);
    createSecureContext({ cert, key });
    if (!parsed.checkPrivateKey(createPrivateKey(key))) throw new Error("the key is another certificate's");
    return { cert, key, fingerprint: parsed.fingerprint256 };
  } catch (error) {
    throw new PinnaError(
      "invalid-argument",
      `${source} must hold a certificate and its key, in PEM and without a passphrase: ${messageOf(error)}`,
    );
  }
}

/** The key may be in the certificate's own file. */
export function readCertificate(certFile: string, keyFile = certFile): Certificate {
  return certificateOf(readText(certFile), readText(keyFile), [...new Set([certFile, keyFile])].join(" and "));
}

/** A new key and a self-signed certificate for the robot of this name, as one PEM text. */
export async function selfSigned(name: string): Promise<string> {
  const flags = [
    ..."req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout -".split(" "),
    ...["-days", String(DAYS), "-subj", `/O=Pinna/CN=${name}`],
    ...["-addext", `subjectAltName=DNS:${name}.local,DNS:${name},DNS:localhost,IP:127.0.0.1`],
    ...["-addext", "basicConstraints=critical,CA:FALSE", "-addext", "extendedKeyUsage=serverAuth"],
  ];
  try {
    return (await promisify(execFile)("openssl", flags)).stdout;
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "the program openssl is not installed" : messageOf(error);
    throw new PinnaError(
      "unsupported",
      `a certificate for HTTPS could not be made: ${cause}. Install OpenSSL 3, or set "tls-cert", or "https = no"`,
    );
  }
}

/** The robot's own certificate is made once and kept in the store, so that its fingerprint can be pinned. */
export async function certificateFor(
  settings: Settings,
  store: string,
  warn: (message: string) => void,
): Promise<Certificate> {
  if (settings["tls-cert"]) return readCertificate(settings["tls-cert"], settings["tls-key"]);
  const path = join(store, STORE_FILE);
  // Only a file that is missing or was read and found damaged is replaced. Another user's may still be pinned.
  const kept = await readFile(path, "utf8").catch((error: Error) => error);
  try {
    if (typeof kept === "string") return certificateOf(kept, kept, path);
  } catch (error) {
    warn(`${messageOf(error)}; a new certificate takes its place`);
  }
  const pem = await selfSigned(settings.name);
  const unreadable = kept instanceof Error && codeOf(kept) !== "ENOENT";
  const fault = unreadable ? kept : await replaceFile(path, pem, 0o600).catch((error) => error);
  if (fault) warn(`the certificate is a temporary one, so the next start has another: ${messageOf(fault)}`);
  return certificateOf(pem, pem, "openssl's output");
}
