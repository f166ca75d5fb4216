// On the laptop: adds Pinna to the boot partition of a fresh Raspberry Pi OS card. It needs no addon.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isMap, isScalar, isSeq, parseDocument } from "yaml";
import { MICROPHONES, type MicrophoneProfile, microphoneFor } from "../board/microphones.ts";
import { messageOf, PinnaError } from "../errors.ts";
import { type Written, withSettings } from "../service/settings-file.ts";
import { makeFolder, replaceFile } from "../store/files.ts";
import { readText } from "../text.ts";
import { type Access, accessTo, newToken } from "./access.ts";
import {
  blankSettings,
  OVERLAY_FILE,
  overlayText,
  parseCard,
  SETTINGS_FILE,
  STATUS_FILE,
  TEMPLATES,
} from "./settings.ts";

const INSTALL = "pinna-install";
const HEADER = "#cloud-config";
// cloud-init runs a command once, whether or not the internet is there, so it only hands over to a unit that retries.
const HAND_OVER = `cp /boot/firmware/${INSTALL}/${INSTALL}.service /etc/systemd/system && systemctl enable --now --no-block ${INSTALL}`;
const MEMORY_LIMITS = "cgroup_enable=memory";
const WAITING = "Pinna is not installed yet. That needs the internet, and is tried every 30 seconds.\n";

export interface PreparedCard extends Access {
  microphone: MicrophoneProfile;
  /** False if the card seems to have been booted, after which cloud-init runs no new command. */
  fresh: boolean;
}

function refuse(message: string): never {
  throw new PinnaError("invalid-argument", `${message}; nothing was changed`);
}

function requireBootPartition(card: string): void {
  const has = (name: string): boolean => existsSync(join(card, name));
  if (!has("config.txt") || !has("cmdline.txt"))
    refuse(`${card} is not a Pi's boot partition, which is named "bootfs" and holds config.txt and cmdline.txt`);
  if (has("user-data") && has("meta-data")) return;
  if (has(SETTINGS_FILE)) refuse(`${card} holds Pinna's own image, which needs only its ${SETTINGS_FILE} edited`);
  refuse(
    `${card} lacks cloud-init's user-data or meta-data: write a Raspberry Pi OS of Debian 13 or later to the card`,
  );
}

/** The Debian packages that lie in `folder`, by the name that install.sh looks for. */
function packagesIn(folder: string): Record<string, Buffer> {
  const names = readdirSync(folder).sort(new Intl.Collator("en", { numeric: true }).compare);
  return Object.fromEntries(
    ["arm64", "armhf"].map((architecture) => {
      const name = names.findLast((each) => each.startsWith("pinna_") && each.endsWith(`_${architecture}.deb`));
      if (!name)
        refuse("this copy of Pinna has no Debian packages: run scripts/package, or use the tarball that it makes");
      return [`${INSTALL}/pinna_${architecture}.deb`, readFileSync(join(folder, name))];
    }),
  );
}

function isEmpty(node: unknown): boolean {
  return !node || (isScalar(node) && /^(|~|null)$/.test(String(node.value)));
}

/** user-data with the command added, and the host name that it sets. */
function withHandOver(path: string): { text: string; hostname: string } {
  const text = readText(path).trim() || HEADER;
  // With no types, every value is written back as it was, however cloud-init's older YAML reads it.
  const config = parseDocument(text, { schema: "failsafe" });
  const [error] = config.errors;
  if (error) refuse(`${path} is not valid YAML at line ${error.linePos?.[0].line}`);
  if (isEmpty(config.contents)) config.contents = null;
  if (!text.startsWith(HEADER) || !(config.contents === null || isMap(config.contents)))
    refuse(`${path} is not a ${HEADER} file`);
  const commands = config.get("runcmd", true);
  if (isEmpty(commands)) config.set("runcmd", config.createNode([HAND_OVER]));
  else if (!isSeq(commands)) refuse(`${path}: "runcmd" is not a list`);
  else if (!commands.toJSON().includes(HAND_OVER)) commands.add(HAND_OVER);
  return { text: config.toString({ lineWidth: 0 }), hostname: String(config.get("hostname") || "raspberrypi") };
}

/** The last section of config.txt may be for one model only, so the line gets its own. */
function withInclude(path: string): Buffer {
  const [config, line] = [readFileSync(path), `include ${OVERLAY_FILE}`];
  return config.includes(`\n${line}`) ? config : Buffer.concat([config, Buffer.from(`\n[all]\n${line}\n`)]);
}

/** Raspberry Pi OS turns memory limits off unless the kernel's one line of options says otherwise. */
function withMemoryLimits(path: string): string {
  const text = readText(path);
  return text.includes(MEMORY_LIMITS) ? text : text.replace(/[ \t]*$/m, ` ${MEMORY_LIMITS}`);
}

/** Checks everything, then writes. Run again, it changes only the settings that are given. */
export async function prepareCard(card: string, given: Written, packages: string): Promise<PreparedCard> {
  requireBootPartition(card);
  const path = join(card, SETTINGS_FILE);
  const edited = withSettings(existsSync(path) ? readText(path) : blankSettings(), given);
  const { board } = parseCard(edited, `the flags or ${path}`);
  const token = board.token ?? newToken();
  const ownProfile = /\.json$/i.test(board.microphone ?? "");
  const microphone = ownProfile
    ? MICROPHONES.load(join(card, board.microphone as string))
    : microphoneFor(board.microphone);
  const userData = withHandOver(join(card, "user-data"));
  const cmdline = withMemoryLimits(join(card, "cmdline.txt"));
  // user-data comes last, so that a card pulled out early boots as plain Raspberry Pi OS.
  const files: Record<string, string | Buffer> = {
    ...packagesIn(packages),
    [`${INSTALL}/install.sh`]: readFileSync(join(TEMPLATES, "install.sh")),
    [`${INSTALL}/${INSTALL}.service`]: readFileSync(join(TEMPLATES, `${INSTALL}.service`)),
    [SETTINGS_FILE]: withSettings(edited, { token }),
    [STATUS_FILE]: WAITING,
    [OVERLAY_FILE]: overlayText(microphone.overlay),
    "config.txt": withInclude(join(card, "config.txt")),
    "cmdline.txt": cmdline,
    "user-data": userData.text,
  };
  try {
    for (const [name, content] of Object.entries(files)) {
      await makeFolder(dirname(join(card, name)));
      await replaceFile(join(card, name), content);
    }
  } catch (error) {
    throw new PinnaError("invalid-argument", `${card} cannot be written; is it locked or full? ${messageOf(error)}`);
  }
  return {
    ...accessTo(board.name ?? userData.hostname, board.port, token, board.https),
    microphone,
    fresh: /\sresize(\s|$)/.test(cmdline),
  };
}
