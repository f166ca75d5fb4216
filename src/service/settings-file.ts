// Files of `key = value` lines, as people type them and their editors save them.
import { existsSync } from "node:fs";
import { PinnaError } from "../errors.ts";

export type Written = Record<string, string | string[]>;

/** The signs that open and close a quotation. Editors put their language's own in place of straight ones. */
const QUOTES = [
  ['"“„”‟＂', '"”“＂'],
  ["'‘‚’", "'’‘"],
  ["«»", "»«"],
  ["‹›", "›‹"],
  ["「『", "」』"],
];
const COMMENT = /(^#(\s|$)|\s+#).*/;
/** Where " #" may as well be a part of the value as begin a comment. */
const FREE_TEXT = ["wifi", "wifi-password", "mqtt-username", "mqtt-password", "store"];

/** If the text begins with a quotation, what is in it and what follows. It ends at the first quote that `rest` fits after. */
function quotation(text: string, rest = ""): [string, string] | undefined {
  const [open, close] = QUOTES.find(([signs]) => signs.includes(text[0])) ?? [];
  const found = open && new RegExp(`^[${open}](.*?)[${close}](${rest})$`, "s").exec(text);
  // French puts spaces inside its quotes.
  return found ? [/^[\u00ab\u2039]/.test(text) ? found[1].trim() : found[1], found[2]] : undefined;
}

/** The value without its quotes or a comment after it. Nothing if a comment cannot be told from the value. */
function valueIn(key: string, written: string): string | undefined {
  // The shell reads a command's own comment.
  if (key === "on") return written;
  const quoted = quotation(written, "|\\s+#.*");
  if (quoted) return quoted[0];
  return FREE_TEXT.includes(key) && COMMENT.test(written) ? undefined : written.replace(COMMENT, "");
}

/** LABEL=COMMAND, without the quotes that people put around the label, the command or both together. */
export function plainHook(text: string): string {
  // A line that was copied from a web page may have no-break spaces, which the shell does not split at.
  const written = text.replaceAll("\u00a0", " ");
  const labelled = quotation(written, "\\s*=.*");
  const whole = labelled && !labelled[0].includes("=") ? labelled.join("") : quotation(written, "|\\s+#.*")?.[0];
  const [, label, typed] = /^([^=]*)=\s*(.*)$/s.exec(whole ?? written) ?? [];
  if (label === undefined) return whole ?? written;
  const command = /["']/.test(typed)
    ? typed
    : typed.replace(/[\u201c\u201e](.*?)[\u201d\u201c]/g, '"$1"').replace(/[\u2018\u201a](.*?)[\u2019\u2018]/g, "'$1'");
  // The shell needs the quotes around a program's path that has spaces in it.
  const inner = /^(["'])(?!\$)((?:(?!\1).)*)\1$/.exec(command)?.[2];
  return `${label}=${inner === undefined || existsSync(inner) ? command : inner}`;
}

/** Each `key = value` line, also where the value is empty. */
export function linesOf(text: string, source: string): { key: string; value: string; number: number }[] {
  if (text.startsWith("{\\rtf"))
    throw new PinnaError(
      "invalid-argument",
      `${source} was saved as rich text; in TextEdit, choose Format > Make Plain Text`,
    );
  return text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const [line, number] = [raw.trim(), index + 1];
    if (/^($|#|;)/.test(line)) return [];
    // The line itself is never shown: it may hold a password.
    const [, name, written] = /^([\w-]+)\s*=\s*(.*)$/.exec(line) ?? [];
    if (!name) throw faultIn(source, number, "expected key = value");
    const key = name.toLowerCase().replaceAll("_", "-");
    const value = valueIn(key, written);
    if (value !== undefined) return { key, value, number };
    throw faultIn(source, number, `the # may begin a comment or belong to "${key}"; put the value in quotes`);
  });
}

function faultIn(source: string, line: number, cause: string): PinnaError {
  return new PinnaError("invalid-argument", `${source}, line ${line}: ${cause}`);
}

/** An empty value counts as not given. */
export function parseSettings(text: string, source: string, repeatable: string[] = []): Written {
  const settings = new Map<string, string | string[]>();
  for (const { key, value, number } of linesOf(text, source)) {
    if (value === "") continue;
    if (repeatable.includes(key)) settings.set(key, [...(settings.get(key) ?? []), value]);
    else if (settings.has(key)) throw faultIn(source, number, `"${key}" is set twice`);
    else settings.set(key, value);
  }
  return Object.fromEntries(settings);
}

function settingLine(key: string, value: string): string {
  if (/[\r\n\u2028\u2029]/.test(value)) throw new PinnaError("invalid-argument", `"${key}" must be one line`);
  const forms = [value.trim(), `"${value}"`, `'${value}'`, `「${value}」`];
  const written = forms.find((form) => valueIn(key, form) === value);
  if (written === undefined) throw new PinnaError("invalid-argument", `"${key}" holds too many kinds of quotes`);
  return `${key} = ${written}`;
}

/** The text with these settings in place of their first lines, or else at its end. */
export function withSettings(text: string, settings: Written): string {
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  let lines = text.trimEnd().split(/\r\n?|\n/);
  for (const [key, values] of Object.entries(settings)) {
    const pattern = new RegExp(`^\\s*${key.replaceAll("-", "[-_]")}\\s*=`, "i");
    const at = lines.findIndex((line) => pattern.test(line));
    lines = lines.filter((line) => !pattern.test(line));
    lines.splice(at < 0 ? lines.length : at, 0, ...[values].flat().map((value) => settingLine(key, value)));
  }
  return lines.join(ending) + ending;
}
