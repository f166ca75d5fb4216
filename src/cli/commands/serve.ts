import { type Command, Option } from "commander";
import { MODEL_NAMES } from "../../recognisers/models.ts";
import type { Log } from "../../service/service.ts";
import { printEvent } from "../describe.ts";
import { command, deviceOption, flagsOf, interruption, repeated, sensitivityOption, wholeFrom } from "../options.ts";
import { note, print, warn } from "../terminal.ts";

async function serve(options: { config?: string[]; json?: boolean }, command: Command): Promise<void> {
  const { settingsFrom } = await import("../../service/settings.ts");
  const settings = settingsFrom(flagsOf(command), process.env, options.config);
  const log: Log = {
    note,
    warn,
    ready({ url, fingerprint }) {
      const check = fingerprint ? `\nIts certificate's SHA-256 fingerprint is ${fingerprint}` : "";
      print(options, { type: "ready", url, fingerprint }, `The dashboard is at ${url}${check}`);
    },
    event(event) {
      // Under systemd stdout is the journal, and listening must not wear the card out.
      const wanted = event.type === "microphone" || options.json || process.stdout.isTTY;
      if (wanted && event.type !== "changed" && event.type !== "spectrum") printEvent(options, event);
    },
  };
  await (await import("../../service/service.ts")).serve(settings, log, interruption());
}

export function addServe(program: Command): void {
  command(program, "serve", "listen for good, with a dashboard, an HTTP API and MQTT")
    .option(
      "--config <file>",
      "settings as key = value lines, keyed like these flags; may repeat (default: $PINNA_CONFIG)",
      repeated,
    )
    .option("--port <n>", "(default: 7466)", wholeFrom(0, 65535))
    .option("--host <address>", "to serve on; any but loopback needs a token (default: 127.0.0.1)")
    .option("--token <text>", "that clients must give; $PINNA_TOKEN keeps it out of ps")
    .option("--https <yes|no>", "encrypt the dashboard (default: yes beyond loopback, or with --tls-cert)")
    .option("--tls-cert <file>", "your own certificate for HTTPS, in PEM (default: one that the robot makes)")
    .option("--tls-key <file>", "its key, unless that is in the same file")
    .option("--allow-host <name>", "another name that the robot is reached by; repeat for more", repeated)
    .option("--name <name>", "the robot's, in MQTT topics (default: the host name)")
    .addOption(deviceOption())
    .addOption(new Option("--model <name>", "the recogniser (default: fused)").choices(MODEL_NAMES))
    .addOption(sensitivityOption())
    .option("--on <label=command>", "run a shell command on a sound; repeat for more", repeated)
    .option("--hook-timeout <seconds>", "stop such a command after this long; 0 never does (default: 60)")
    .option("--keep-history", "keep the timeline and the unknown sounds, with their audio, across restarts")
    .option("--mqtt <url>", "a broker, as mqtt://host or mqtts://host")
    .option("--mqtt-username <name>", "or give it in the URL")
    .option("--mqtt-password <text>", "$PINNA_MQTT_PASSWORD keeps it out of ps")
    .option("--mqtt-ca <file>", "the certificate that signed the broker's")
    .option("--mqtt-prefix <word>", "the first level of every topic (default: pinna)")
    .option("--share", "share taught sounds, with their recordings, with every robot on the broker")
    .action(serve);
}
