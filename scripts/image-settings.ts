// A step of scripts/image: checks its flags, and leaves pinna.txt and the board's particulars in $WORK.
import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { program } from "commander";
import { BOARDS } from "../src/board/board.ts";
import { microphoneFor } from "../src/board/microphones.ts";
import { blankSettings, parseCard, SETTINGS_FILE } from "../src/card/settings.ts";
import { withCardFlags } from "../src/cli/commands/card.ts";
import { flagsOf, repeated } from "../src/cli/options.ts";
import { messageOf } from "../src/errors.ts";
import { withSettings } from "../src/service/settings-file.ts";
import { readText } from "../src/text.ts";

const INSTEAD = 'Write Raspberry Pi OS to the card and run "pinna card" on it: see docs/installing.md';

function keysIn(keyOrFile: string): string[] {
  return keyOrFile.includes(" AAAA") ? [keyOrFile] : readText(keyOrFile).trim().split(/\r?\n/);
}

function writeSettings(work: string): void {
  const { board, out = `pinna-${board}.img.xz`, "ssh-key": keys = [], ...given } = flagsOf(program);
  const { name, deviceTree } = BOARDS.load(String(board));
  if (!deviceTree) throw new Error(`Debian's kernel does not run the ${name}. ${INSTEAD}`);
  const text = withSettings(blankSettings(), {
    ...given,
    ...(keys.length > 0 && { "ssh-key": [keys].flat().flatMap(keysIn) }),
  });
  const microphone = microphoneFor(parseCard(text, "the flags").board.microphone);
  if (microphone.overlay) throw new Error(`Debian has no overlay for the ${microphone.name}. ${INSTEAD}`);
  if (existsSync(String(out))) throw new Error(`${out} exists; remove it, or name another file with --out`);
  writeFileSync(join(work, SETTINGS_FILE), text);
  writeFileSync(join(work, "device-tree"), deviceTree);
  writeFileSync(join(work, "out"), resolve(String(out)));
}

const boards = BOARDS.ids().filter((id) => BOARDS.load(id).deviceTree);
withCardFlags(
  program
    .name("scripts/image")
    .description(
      "Builds an SD image for Raspberry Pi Imager. All settings can be changed later in pinna.txt on the card.",
    )
    .requiredOption("--board <id>", boards.join(", "))
    .option("--out <file>", "(default: pinna-BOARD.img.xz)"),
)
  .option("--microphone <name>", "an ALSA name, if there are several USB microphones")
  .option("--wifi <network>", "the Wi-Fi network's name")
  .option("--wifi-password <text>", "its password")
  .option("--wifi-country <code>", "two letters, such as GB or US")
  .option("--ssh-key <file>", "a public key for the user robot; repeat for more", repeated)
  .parse();
try {
  writeSettings(process.env.WORK as string);
} catch (error) {
  program.error(`error: ${messageOf(error)}`);
}
