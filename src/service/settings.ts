// The service's settings. A flag beats the environment, which beats the file.
import { isIP } from "node:net";
import { hostname } from "node:os";
import * as v from "valibot";
import { PinnaError } from "../errors.ts";
import { MODEL_NAMES } from "../recognisers/models.ts";
import { checked, numberWithin, wholeNumber } from "../schema.ts";
import { readText } from "../text.ts";
import { parseSettings, plainHook } from "./settings-file.ts";

const text = v.optional(v.string());
const numeric = (schema: v.GenericSchema<number>): v.GenericSchema<string | number, number> =>
  v.pipe(
    v.union([v.string(), v.number()]),
    v.transform((value) => Number(String(value).replace(",", "."))),
    schema,
  );
export const listOf = (item: v.GenericSchema<string>): v.GenericSchema<string | string[] | undefined, string[]> =>
  v.optional(
    v.pipe(
      v.union([v.string(), v.array(v.string())]),
      v.transform((value) => [value].flat()),
      v.array(item),
    ),
    [],
  );
const yesOrNo = v.pipe(
  v.union([v.boolean(), v.string()]),
  v.transform(String),
  v.regex(/^(yes|no|true|false|on|off|1|0)$/i, "give yes or no"),
  v.transform((word) => /^(yes|true|on|1)$/i.test(word)),
);
const word = v.pipe(v.string(), v.regex(/^[a-z0-9][\w-]{0,62}$/i, "use letters, digits, - and _"));

export const SETTINGS = {
  store: text,
  board: text,
  threads: v.optional(numeric(wholeNumber(1, 64))),
  model: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(MODEL_NAMES))),
  sensitivity: v.optional(numeric(numberWithin(0, 1))),
  device: text,
  name: v.optional(
    word,
    () =>
      hostname()
        .split(".")[0]
        .replace(/[^\w-]/g, "-")
        .replace(/^[_-]*/, "") || "pinna",
  ),
  host: v.optional(v.pipe(v.string(), v.toLowerCase()), "127.0.0.1"),
  port: v.optional(numeric(wholeNumber(0, 65535)), 7466),
  token: v.optional(
    v.pipe(v.string(), v.regex(/^[\x21-\x7e]{12,}$/, "use at least 12 letters, digits or signs, without spaces")),
  ),
  https: v.optional(yesOrNo),
  "tls-cert": text,
  "tls-key": text,
  "allow-host": listOf(v.string()),
  on: listOf(v.pipe(v.string(), v.transform(plainHook), v.regex(/^[^=]*\S[^=]*=.*\S/s, "give LABEL=COMMAND"))),
  "hook-timeout": v.optional(numeric(numberWithin(0, 86_400)), 60),
  mqtt: v.optional(
    v.pipe(
      v.string(),
      v.transform((url) => url.replace(/^\w+:/, (scheme) => scheme.toLowerCase())),
      v.check(
        (url) => /^(mqtts?|wss?):\/\/./.test(url) && URL.canParse(url),
        "give a URL such as mqtt://host or mqtts://host:8883",
      ),
    ),
  ),
  "mqtt-username": text,
  "mqtt-password": text,
  "mqtt-ca": text,
  "mqtt-prefix": v.optional(word, "pinna"),
  share: v.optional(yesOrNo, false),
  "keep-history": v.optional(yesOrNo, false),
};

const Schema = v.strictObject(SETTINGS);
export type Settings = v.InferOutput<typeof Schema>;
export const REPEATABLE = ["on", "allow-host"];

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}

/** Unless "https" says otherwise, whatever can leave this machine is encrypted. */
export function servesHttps(settings: Settings): boolean {
  return settings.https ?? (!isLoopback(settings.host) || settings["tls-cert"] !== undefined);
}

/** `flags` is keyed like the files, of which a later one beats an earlier. In the environment, `mqtt-ca` is PINNA_MQTT_CA. */
export function settingsFrom(
  flags: Record<string, unknown>,
  environment: NodeJS.ProcessEnv,
  files = environment.PINNA_CONFIG ? [environment.PINNA_CONFIG] : [],
): Settings {
  const given = (of: (key: string) => unknown): object =>
    Object.fromEntries(
      Object.keys(SETTINGS)
        .map((key) => [key, of(key)])
        .filter(([, value]) => value !== undefined && value !== ""),
    );
  const sources: [string, object][] = [
    ...files.map((file): [string, object] => [file, parseSettings(readText(file), file, REPEATABLE)]),
    ["the environment", given((key) => environment[`PINNA_${key.toUpperCase().replaceAll("-", "_")}`])],
    ["the flags", given((key) => flags[key])],
  ];
  for (const [source, values] of sources) checked(Schema, values, source);
  const settings = checked(Schema, Object.assign({}, ...sources.map(([, values]) => values)), "the settings");
  if (!isLoopback(settings.host) && !settings.token) {
    throw new PinnaError(
      "invalid-argument",
      `this is a live microphone, so serving on ${settings.host} needs a token: set PINNA_TOKEN, or "token" in the settings file`,
    );
  }
  if (settings["tls-key"] && !settings["tls-cert"])
    throw new PinnaError("invalid-argument", '"tls-key" needs its certificate: set "tls-cert" too');
  if (settings.share && !settings.mqtt)
    throw new PinnaError("invalid-argument", '"share" needs a broker: set "mqtt" too');
  return settings;
}
