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

function read(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim();
  } catch {
    return undefined;
  }
}

export function readHealth(sys = "/sys"): Health {
  const monitors = join(sys, "class/hwmon");
  const voltage = (existsSync(monitors) ? readdirSync(monitors) : []).find(
    (name) => read(join(monitors, name, "name")) === "rpi_volt",
  );
  const alarm = voltage && read(join(monitors, voltage, "in0_lcrit_alarm"));
  const state = read(join(sys, "devices/platform/soc/soc:firmware/get_throttled"));
  const has = (bits: number): boolean | undefined => (state ? (Number.parseInt(state, 16) & bits) !== 0 : undefined);
  const millidegrees = read(join(sys, "class/thermal/thermal_zone0/temp"));
  return {
    celsius: millidegrees ? Number(millidegrees) / 1000 : undefined,
    underVoltage: has(UNDER_VOLTAGE) || (alarm ? alarm === "1" : has(UNDER_VOLTAGE)),
    throttled: has(SLOWED),
  };
}
