// On the board, as root: turns pinna.txt into the system's own files. boards/debian/bin/pinna-card puts them into
// effect.
import { existsSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { BOARDS } from "../board/board.ts";
import { microphoneFor } from "../board/microphones.ts";
import { messageOf, PinnaError } from "../errors.ts";
import { readCertificate, selfSigned } from "../service/http/certificate.ts";
import { servesHttps, settingsFrom } from "../service/settings.ts";
import { linesOf, type Written, withSettings } from "../service/settings-file.ts";
import { makeFolder, replaceFile } from "../store/files.ts";
import { readText } from "../text.ts";
import { accessText, accessTo, newToken } from "./access.ts";
import { type CardSettings, OVERLAY_FILE, overlayText, parseCard, SETTINGS_FILE, STATUS_FILE } from "./settings.ts";

const SERVICE_FILE = "etc/pinna/card.conf";
const TOKEN_FILE = "etc/pinna/token";
/** The robot's own certificate, with its key. It is made here, so that the status can give its fingerprint. */
const CERTIFICATE_FILE = "etc/pinna/certificate.pem";
const WIFI_FILE = "etc/NetworkManager/system-connections/pinna.nmconnection";
const KEYS_FILE = "etc/ssh/pinna_keys";
const RADIO_FILE = "var/lib/NetworkManager/NetworkManager.state";
const MOUNTS_FILE = "etc/fstab";
/** What is to be copied to the card. */
const OUTBOX = "run/pinna-card";
const PRIVATE = [TOKEN_FILE, WIFI_FILE, `${OUTBOX}/${STATUS_FILE}`];

/** The settings that may name a file on the card, and the names of their copies. */
const COPIES = {
  device: "microphone.json",
  board: "board.json",
  "mqtt-ca": "ca.pem",
  "tls-cert": "cert.pem",
  "tls-key": "key.pem",
};

/** Contents by their path from the root. One that is undefined must not exist. */
type Files = Record<string, string | Buffer | undefined>;

/** In NetworkManager's keyfile format, where a name may be a list of bytes and a string has escapes. */
function connection(wifi: string, password?: string): string {
  const sections = [
    "[connection]\nid=pinna\ntype=wifi\nautoconnect-retries=0\n",
    // Saving power would make the board miss the broadcasts that ask for NAME.local.
    `[wifi]\nssid=${Buffer.from(wifi).join(";")};\nhidden=true\npowersave=2\n`,
    password && `[wifi-security]\nkey-mgmt=wpa-psk\npsk=${password.replaceAll("\\", "\\\\").replaceAll(" ", "\\s")}\n`,
  ];
  return sections.filter(Boolean).join("\n");
}

function networkFiles(board: CardSettings["board"]): Files {
  const keys = board["ssh-key"].map((key) => `${key}\n`).join("") || undefined;
  return {
    ...(board.name && { "etc/hostname": `${board.name}\n` }),
    [WIFI_FILE]: board.wifi && connection(board.wifi, board["wifi-password"]),
    "etc/pinna/wifi-country": board["wifi-country"],
    [KEYS_FILE]: keys,
    "etc/ssh/sshd_config.d/pinna-card.conf":
      keys && `Match Group sudo\n  AuthorizedKeysFile .ssh/authorized_keys .ssh/authorized_keys2 /${KEYS_FILE}\n`,
  };
}

/** A file of the system with one change, or nothing if there is no such file. */
function edited(root: string, name: string, edit: (text: string) => string): Files {
  return existsSync(join(root, name))
    ? { [name]: Buffer.from(edit(readFileSync(join(root, name), "latin1")), "latin1") }
    : {};
}

/** Raspberry Pi OS keeps the radio off until it is told a country, and a connection alone does not switch it on. */
function withRadioOn(state: string): string {
  return state.replace(/^WirelessEnabled=false$/m, "WirelessEnabled=true");
}

/** FAT has no permissions but those of its mount, and the card holds the token and passwords. */
function withPrivateCard(fstab: string): string {
  return fstab.replace(
    /^([ \t]*[^#\s]\S*[ \t]+\/boot\/firmware[ \t]+(?:vfat|auto)[ \t]+)(\S+)/m,
    (line, start, options) => (/(^|,)[uf]mask=\d*77(,|$)/.test(options) ? line : `${start}${options},fmask=0077`),
  );
}

function hostNameIn(root: string): string {
  return readText(join(root, "etc/hostname")).trim();
}

/** The service may not read the card, so it gets copies of the files there that its settings name. */
async function serviceFiles(card: string, root: string, { board, service }: CardSettings): Promise<Files> {
  const token = existsSync(join(root, TOKEN_FILE)) ? readText(join(root, TOKEN_FILE)) : newToken();
  const settings: Written = { host: "0.0.0.0", token, device: board.microphone ?? "", ...service };
  const files: Files = { [TOKEN_FILE]: token };
  const onCard = (key: string): string | undefined =>
    settings[key] && existsSync(join(card, String(settings[key]))) ? join(card, String(settings[key])) : undefined;
  const { name, overlay } = microphoneFor(onCard("device") ?? board.microphone);
  if (overlay && !existsSync(join(card, "overlays", `${overlay.split(",")[0]}.dtbo`)))
    throw new PinnaError(
      "unsupported",
      `the ${name} needs the overlay ${overlay}, which Raspberry Pi OS has and this card lacks`,
    );
  if (settings.board) BOARDS.load(onCard("board") ?? String(settings.board));
  if (settings["mqtt-ca"]) readText(onCard("mqtt-ca") ?? String(settings["mqtt-ca"]));
  if (board["tls-cert"])
    readCertificate(onCard("tls-cert") ?? board["tls-cert"], onCard("tls-key") ?? board["tls-key"]);
  for (const [key, copy] of Object.entries(COPIES)) {
    const [source, path] = [onCard(key), `etc/pinna/card-${copy}`];
    files[path] = source && readFileSync(source);
    if (source) settings[key] = `/${path}`;
  }
  if (!board["tls-cert"]) {
    const name = board.name ?? hostNameIn(root);
    if (!existsSync(join(root, CERTIFICATE_FILE))) files[CERTIFICATE_FILE] = await selfSigned(name);
    settings["tls-cert"] = `/${CERTIFICATE_FILE}`;
  }
  return {
    ...files,
    [SERVICE_FILE]: withSettings(`# Written from /boot/firmware/${SETTINGS_FILE} at each start.\n`, settings),
    [`${OUTBOX}/${OVERLAY_FILE}`]: existsSync(join(card, OVERLAY_FILE)) ? overlayText(overlay) : undefined,
  };
}

/**
 * A card that is pulled out too soon leaves the file empty or cut short. So the settings that the owner reaches the
 * robot by are taken back only by a line that says so.
 */
function requireWhole(text: string, root: string): void {
  const held = (name: string): string => (existsSync(join(root, name)) ? readText(join(root, name)) : "");
  if (!held(SERVICE_FILE)) return;
  const keys = linesOf(text, SETTINGS_FILE).map(({ key }) => key);
  if (keys.length === 0) throw new PinnaError("invalid-argument", `${SETTINGS_FILE} is empty, or holds only comments`);
  const inUse = {
    wifi: held(WIFI_FILE) !== "",
    "wifi-password": held(WIFI_FILE).includes("\npsk="),
    token: !held(SERVICE_FILE).includes(`\ntoken = ${held(TOKEN_FILE)}\n`),
  };
  const [lost] = Object.entries(inUse).find(([key, used]) => used && !keys.includes(key)) ?? [];
  if (lost) {
    throw new PinnaError(
      "invalid-argument",
      `${SETTINGS_FILE} has lost its "${lost}" line, so it may be cut short; to do without that setting, write "${lost} ="`,
    );
  }
}

/** Writes only what differs, so that a boot does not wear the card. */
async function writeChanged(root: string, files: Files): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, name);
    if (content === undefined) await rm(path, { force: true });
    else if (!existsSync(path) || !readFileSync(path).equals(Buffer.from(content))) {
      await makeFolder(dirname(path));
      await replaceFile(path, content, PRIVATE.includes(name) ? 0o600 : 0o644);
    }
  }
}

/** The dashboard's address and token as the service will use them. The board's own pinna.conf can override the card. */
function accessLines(root: string): string {
  const paths = [SERVICE_FILE, "etc/pinna/pinna.conf"]
    .map((name) => join(root, name))
    .filter((path) => existsSync(path));
  try {
    const settings = settingsFrom({}, {}, paths);
    const { port, token, "tls-cert": cert, "tls-key": key = cert } = settings;
    if (!token) return "The dashboard cannot be reached yet.";
    const https = servesHttps(settings);
    const certificate = https && cert && key ? readCertificate(join(root, cert), join(root, key)) : undefined;
    return accessText({ ...accessTo(hostNameIn(root), port, token, https), fingerprint: certificate?.fingerprint });
  } catch (error) {
    return `The service cannot start: ${messageOf(error)}`;
  }
}

/** A mistake in pinna.txt changes nothing, and is named in the status. Returns the mistake, if there is one. */
export async function applyCard(card: string, root: string): Promise<string | undefined> {
  let fault: string | undefined;
  let advice = `${SETTINGS_FILE} is in use.`;
  try {
    const text = readText(join(card, SETTINGS_FILE));
    const settings = parseCard(text, SETTINGS_FILE);
    const files = { ...networkFiles(settings.board), ...(await serviceFiles(card, root, settings)) };
    requireWhole(text, root);
    await writeChanged(root, { ...files, ...(settings.board.wifi && edited(root, RADIO_FILE, withRadioOn)) });
    const overlay = files[`${OUTBOX}/${OVERLAY_FILE}`];
    if (overlay && overlay !== readText(join(card, OVERLAY_FILE)))
      advice += " Restart once more for the new microphone.";
  } catch (error) {
    fault = messageOf(error);
    advice = `${SETTINGS_FILE} was NOT used, and the earlier settings stand: ${fault}`;
  }
  await writeChanged(root, {
    ...edited(root, MOUNTS_FILE, withPrivateCard),
    [`${OUTBOX}/${STATUS_FILE}`]: `${advice}\n\n${accessLines(root)}\n`,
  });
  return fault;
}
