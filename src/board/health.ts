import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Each is absent where the board does not tell. */
export interface Health {
  celsius?: number;
  underVoltage?: boolean;
  /** Whether the firmware has slowed the CPU since boot. */
  throttled?: boolean;
}

/** Bits of the Raspberry Pi firmware's throttling state: now, and since boot. */
const UNDER_VOLTAGE = 0x10001;
const SLOWED = 0xe000e;
const ALARM_MS = 1500;

function read(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim();
  } catch {
    return undefined;
  }
}

/** The file at `rest` under the first entry of a folder that `fits`. */
function readUnder(
  folder: string,
  fits: (entry: string) => boolean,
  rest: (entry: string) => string,
): string | undefined {
  const entry = (existsSync(folder) ? readdirSync(folder) : []).find(fits);
  return entry && read(join(folder, entry, rest(entry)));
}

/** The kernel's own alarm, which Debian's has too. It holds only for the last two seconds. */
function readVoltageAlarm(sys = "/sys"): boolean | undefined {
  const monitors = join(sys, "class/hwmon");
  const alarm = readUnder(
    monitors,
    (name) => read(join(monitors, name, "name")) === "rpi_volt",
    () => "in0_lcrit_alarm",
  );
  return alarm ? alarm === "1" : undefined;
}

export function readHealth(sys = "/sys"): Health {
  // Only Raspberry Pi's kernel has this deprecated file. The bus is "soc", or "soc@ADDRESS" on a Pi 5.
  const state = readUnder(
    join(sys, "devices/platform"),
    (name) => /^soc(@|$)/.test(name),
    (bus) => `${bus}:firmware/get_throttled`,
  );
  const has = (bits: number): boolean | undefined => (state ? (Number.parseInt(state, 16) & bits) !== 0 : undefined);
  const millidegrees = read(join(sys, "class/thermal/thermal_zone0/temp"));
  return {
    celsius: millidegrees ? Number(millidegrees) / 1000 : undefined,
    underVoltage: has(UNDER_VOLTAGE) || (readVoltageAlarm(sys) ?? has(UNDER_VOLTAGE)),
    throttled: has(SLOWED),
  };
}

/** Remembers an under-voltage, which may last only as long as the motors take to start. */
export class HealthWatch {
  readonly #sys: string;
  readonly #timer?: NodeJS.Timeout;
  #dipped = false;

  constructor(sys = "/sys") {
    this.#sys = sys;
    if (readVoltageAlarm(sys) === undefined) return;
    this.#timer = setInterval(() => {
      this.#dipped ||= readVoltageAlarm(sys) === true;
    }, ALARM_MS).unref();
  }

  read(): Health {
    return { ...readHealth(this.#sys), ...(this.#dipped && { underVoltage: true }) };
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
