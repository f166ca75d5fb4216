import type { Command } from "commander";
import { chooseBoard } from "../../board/board.ts";
import { readHealth } from "../../board/health.ts";
import type { Finding } from "../../runtime/diagnosis.ts";
import type { Status } from "../../service/messages.ts";
import { ServiceClient } from "../../service/socket.ts";
import { defaultStore, Store } from "../../store/store.ts";
import { type CommonOptions, command, deviceOption, interruption, numberFrom } from "../options.ts";
import { print, warn } from "../terminal.ts";

async function askService(service: ServiceClient): Promise<Finding[]> {
  const { state, message } = (await service.json<Status>("GET", "/api/status")).microphone;
  const found = `held by the running service: ${message}; stop the service to measure levels`;
  return [
    {
      check: "microphone",
      found,
      remedy: state === "listening" ? undefined : "see the message; the service tries again by itself",
    },
  ];
}

async function doctor(options: CommonOptions & { device?: string; seconds: number }): Promise<void> {
  const { attempt, checkAddon, checkDevices, checkHealth, checkMicrophone, checkStore } = await import(
    "../../runtime/diagnosis.ts"
  );
  const store = new Store(options.store || defaultStore(), warn);
  const signal = interruption();
  const microphone = async (): Promise<Finding[]> => {
    const service = options.device ? undefined : await ServiceClient.find(store.folder);
    return service ? askService(service) : checkMicrophone(options.device, options.seconds, signal);
  };
  const status = (): Promise<Status | undefined> =>
    ServiceClient.find(store.folder)
      .then((service) => service?.json<Status>("GET", "/api/status"))
      .catch(() => undefined);
  // The service has watched the power for longer.
  const health = async (): Promise<Finding[]> => checkHealth((await status()) ?? readHealth());
  const certificate = async (): Promise<Finding[]> => {
    const fingerprint = (await status())?.fingerprint;
    return fingerprint ? [{ check: "certificate", found: `SHA-256 ${fingerprint}` }] : [];
  };
  const checks: Parameters<typeof attempt>[] = [
    [
      "board",
      "name a profile with --board",
      () => [chooseBoard(options.board)].map(({ name, cpu }) => ({ check: "board", found: `${name} (${cpu})` })),
    ],
    ["SIMD", "do as the message says", checkAddon],
    ["health", "check that /sys is mounted", health],
    ["store", "give this user the folder, or name another with --store", () => checkStore(store)],
    ["certificate", "restart the service", certificate],
    ["devices", "install alsa-utils", checkDevices],
    ["microphone", "do as the message says, or name another with --device", microphone],
  ];
  for (const each of checks) {
    for (const { check, found, remedy } of await attempt(...each)) {
      signal.throwIfAborted();
      print(
        options,
        { check, ok: !remedy, found, remedy },
        `${remedy ? "FAULT" : "ok   "} ${check.padEnd(12)}${found}${remedy ? `\n${" ".repeat(18)}To fix it: ${remedy}` : ""}`,
      );
      if (remedy) process.exitCode = 1;
    }
  }
}

export function addDoctor(program: Command): void {
  command(program, "doctor", "check the board, the SIMD path, the store and the microphone")
    .addOption(deviceOption())
    .option("--seconds <n>", "how long to measure the microphone", numberFrom(0.5, 30), 2)
    .action(doctor);
}
