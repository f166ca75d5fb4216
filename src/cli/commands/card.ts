import type { Command } from "commander";
import { packageRoot } from "../../engine/load.ts";
import { flagsOf } from "../options.ts";
import { note, print, table, warn } from "../terminal.ts";

/** The flags that a Raspberry Pi OS card and the image share. Each is a key of pinna.txt. */
export function withCardFlags(command: Command): Command {
  return command
    .option("--name <name>", "the robot's host name; its dashboard is at NAME.local")
    .option("--token <text>", "the dashboard's password (default: a new one for each card)")
    .option("--mqtt <url>", "a broker, as mqtt://host or mqtts://host")
    .option("--mqtt-username <name>", "or give it in the URL")
    .option("--mqtt-password <text>", "the broker's password")
    .option("--share <yes|no>", "share taught sounds with every robot on the broker");
}

async function card(folder: string, options: { json?: boolean }, command: Command): Promise<void> {
  const [{ prepareCard }, { accessText }] = await Promise.all([
    import("../../card/prepare.ts"),
    import("../../card/access.ts"),
  ]);
  const { json: _, ...given } = flagsOf(command);
  const { microphone, fresh, ...access } = await prepareCard(folder, given, packageRoot);
  print(options, access, accessText(access));
  const wiring = Object.entries(microphone.wiring).map(([from, to]) => [` ${from}`, to]);
  if (wiring.length > 0) note(`With the power off, connect the ${microphone.name}:\n${table(wiring)}`);
  note("Eject the card and start the Pi. Its first start needs the internet, to fetch Node.");
  if (!fresh)
    warn("this card seems to have been started before, and then it will not install Pinna; write it anew with Imager");
}

async function apply(folder: string, root: string): Promise<void> {
  const fault = await (await import("../../card/apply.ts")).applyCard(folder, root);
  if (fault) warn(fault);
}

export function addCard(program: Command): void {
  withCardFlags(
    program.command("card <bootfs>").description("add Pinna to a fresh Raspberry Pi OS card's boot partition"),
  )
    .option(
      "--microphone <id>",
      "usb, inmp441, inmp441-pair, sph0645, respeaker-2, respeaker-4 or respeaker-usb (default: usb)",
    )
    .option("--json", "print one JSON object a line")
    .action(card);
  program.command("apply-card <bootfs> <root>", { hidden: true }).action(apply);
}
