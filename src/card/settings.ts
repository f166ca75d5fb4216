// pinna.txt on a card's boot partition: the service's settings, and what a board needs to be reached at all.
import { join } from "node:path";
import * as v from "valibot";
import { MICROPHONES } from "../board/microphones.ts";
import { packageRoot } from "../engine/load.ts";
import { PinnaError } from "../errors.ts";
import { checked } from "../schema.ts";
import { listOf, REPEATABLE, SETTINGS, settingsFrom } from "../service/settings.ts";
import { parseSettings, type Written } from "../service/settings-file.ts";
import { readText } from "../text.ts";

export const SETTINGS_FILE = "pinna.txt";
export const STATUS_FILE = "pinna-status.txt";
export const OVERLAY_FILE = "pinna-overlay.txt";
export const TEMPLATES: string = join(packageRoot, "boards/card");

const matching = (pattern: RegExp, message: string): v.GenericSchema<string> =>
  v.pipe(v.string(), v.regex(pattern, message));

const BOARD_SETTINGS = {
  name: v.optional(
    v.pipe(
      matching(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.local)?$/i, "use letters, digits and -"),
      v.transform((name) => name.toLowerCase().replace(/\.local$/, "")),
    ),
  ),
  wifi: v.optional(
    v.pipe(
      v.string(),
      // As a router has it, whatever a Mac or a web page made of its accents and spaces.
      v.transform((name) => name.normalize("NFC").replaceAll("\u00a0", " ")),
      v.maxBytes(32, "a network's name has at most 32 bytes"),
    ),
  ),
  "wifi-password": v.optional(
    matching(
      /^([\x20-\x7e]{8,63}|[0-9a-f]{64})$/i,
      "give 8 to 63 plain characters; an editor may have made a quote curly or a dash long",
    ),
  ),
  "wifi-country": v.optional(
    v.pipe(
      matching(/^[a-z]{2}$/i, "give two letters, such as GB or US"),
      v.transform((code) => code.toUpperCase().replace("UK", "GB")),
    ),
  ),
  "ssh-key": listOf(
    matching(/^(ssh|ecdsa|sk)-[\w@.-]+ +AAAA[A-Za-z0-9+/]{40,}={0,2}( .*)?$/, "give the one line of a .pub file"),
  ),
  microphone: v.optional(
    v.pipe(
      v.string(),
      v.check(
        (text) => MICROPHONES.names(text) || /^default$|:/.test(text),
        () => `give one of ${MICROPHONES.ids().join(", ")}, a .json profile, or an ALSA name from "pinna doctor"`,
      ),
    ),
  ),
};

// The sandbox allows one store, and "microphone" stands for "device".
const Schema = v.omit(v.strictObject({ ...SETTINGS, ...BOARD_SETTINGS }), ["store", "device"]);

export interface CardSettings {
  /** All of them, checked and with their defaults. */
  board: v.InferOutput<typeof Schema>;
  /** The service's, as they were written. */
  service: Written;
}

export function parseCard(text: string, source: string): CardSettings {
  const written = parseSettings(text, source, [...REPEATABLE, "ssh-key"]);
  const board = checked(Schema, written, source);
  if (board["wifi-password"] && !board.wifi)
    throw new PinnaError("invalid-argument", `${source}: "wifi-password" needs "wifi", the network's name`);
  const service = Object.fromEntries(Object.entries(written).filter(([key]) => !(key in BOARD_SETTINGS)));
  // The service's own rules, such as that sharing needs a broker. A card always has a token.
  settingsFrom({ token: "made-if-missing", ...service }, {}, []);
  return { board, service };
}

export function blankSettings(): string {
  return readText(join(TEMPLATES, SETTINGS_FILE));
}

/** The content of OVERLAY_FILE, which config.txt includes. */
export function overlayText(overlay?: string): string {
  return `# Written from "microphone" in ${SETTINGS_FILE}.\n${overlay ? `dtoverlay=${overlay}\n` : ""}`;
}
