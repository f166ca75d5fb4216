// DCASE and Audacity annotations: a line for each event, with its onset, offset and label.
import { PinnaError } from "../../errors.ts";
import { readText } from "../../text.ts";

/** Times are in seconds. */
export interface Annotation {
  start: number;
  end: number;
  label: string;
}

/** Audacity writes a decimal comma in some locales. */
const TIME = String.raw`(\d+(?:[.,]\d*)?(?:e[+-]?\d+)?|[.,]\d+)`;
const EVENT = new RegExp(String.raw`^${TIME}\s+${TIME}\s+(\S.*)$`, "i");
const HEADER = /^(onset|start)\w*\s+(offset|end|stop)\w*\s/i;
/** A comment, or the frequency range that Audacity puts under a spectral selection's label. */
const ASIDE = /^(#\s|#$|\\)/;

export function parseAnnotations(text: string, source: string): Annotation[] {
  return text.split(/\r\n?|\n/).flatMap((raw, index) => {
    // A spreadsheet may quote every cell, and text from a web page has no-break spaces.
    const line = raw
      .replace(/(?<=^|\t)"([^"\t]*)"(?=\t|$)/g, "$1")
      .replaceAll("\u00a0", " ")
      .trim();
    if (line === "" || ASIDE.test(line) || HEADER.test(line)) return [];
    const fault = (cause: string): PinnaError =>
      new PinnaError(
        "invalid-argument",
        `${source}, line ${index + 1}: ${cause}: ${JSON.stringify(line.slice(0, 60))}`,
      );
    const [, onset, offset, label] = EVENT.exec(line) ?? [];
    if (!label) throw fault("expected an onset and an offset in seconds and a label, with tabs or spaces between");
    if (label.includes("\t")) throw fault("there are more than three columns");
    const [start, end] = [onset, offset].map((time) => Number(time.replace(",", ".")));
    if (!(start <= end && end < 1e7)) throw fault("the offset lies before the onset, or months after it");
    return [{ start, end, label: label.normalize("NFC") }];
  });
}

export function readAnnotations(path: string): Annotation[] {
  const annotations = parseAnnotations(readText(path), path);
  if (annotations.length === 0) throw new PinnaError("invalid-argument", `${path} lists no events`);
  return annotations;
}
