import { OFF_DELAY_SECONDS } from "./entities.ts";

/** A sensor stays on at least this long, so that a knock can be seen. */
const SHORTEST_MS = 3000;
/** ON is repeated often enough that two may be lost. */
const REPEAT_MS = (1000 * OFF_DELAY_SECONDS) / 3.5;

interface Sensor {
  /** The ongoing events that hold it on. */
  open: Set<string>;
  repeat: NodeJS.Timeout;
  /** Present until SHORTEST_MS after its last sound began. */
  shortest?: NodeJS.Timeout;
}

/** Keeps each taught sound's sensor on from the start of the sound to its end. Sounds are given by their ids. */
export class Sensors {
  readonly #on = new Map<string, Sensor>();
  readonly #publish: (sound: string, on: boolean) => void;

  constructor(publish: (sound: string, on: boolean) => void) {
    this.#publish = publish;
  }

  /** A sound that is still going on has a `key`, by which it is ended. */
  begin(sound: string, key?: string): void {
    const sensor = this.#on.get(sound) ?? {
      open: new Set(),
      repeat: setInterval(() => this.#publish(sound, true), REPEAT_MS).unref(),
    };
    this.#on.set(sound, sensor);
    if (key !== undefined) sensor.open.add(key);
    clearTimeout(sensor.shortest);
    sensor.shortest = setTimeout(() => {
      sensor.shortest = undefined;
      this.#turnOffIfQuiet(sound, sensor);
    }, SHORTEST_MS).unref();
    this.#publish(sound, true);
  }

  end(key: string): void {
    for (const [sound, sensor] of this.#on) if (sensor.open.delete(key)) this.#turnOffIfQuiet(sound, sensor);
  }

  isOn(sound: string): boolean {
    return this.#on.has(sound);
  }

  #turnOffIfQuiet(sound: string, { open, repeat, shortest }: Sensor): void {
    if (open.size > 0 || shortest) return;
    clearInterval(repeat);
    this.#on.delete(sound);
    this.#publish(sound, false);
  }
}
