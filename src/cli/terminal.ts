// What the commands print. Results go to stdout, everything else to stderr.
import type { Progress } from "../engine/training.ts";

const REDRAW_MS = 100;
let progressShown = false;

/** File names and messages from outside may hold escape sequences, which a terminal would obey. */
function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

function clearProgress(): void {
  if (progressShown) process.stderr.write("\r\x1b[K");
  progressShown = false;
}

export function note(message: string): void {
  clearProgress();
  process.stderr.write(`${harmless(message)}\n`);
}

export function warn(message: string): void {
  note(`warning: ${message}`);
}

/** One result: a line of JSON with --json, else the text for people. */
export function print({ json }: { json?: boolean }, value: object, text: string): void {
  clearProgress();
  process.stdout.write(`${json ? JSON.stringify(value) : harmless(text)}\n`);
}

/** Columns padded to their widest cell. */
export function table(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** A time in ISO 8601 as "2027-01-04 15:30", in the local time zone. */
export function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 16).replace("T", " ");
}

function duration(seconds: number): string {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

/** Shows progress and the time left: in place on a terminal, and in a log as a line every half minute. */
export function progressDisplay(): (progress: Progress) => void {
  let began = { stage: "", at: 0, done: 0 };
  let drawnAt = performance.now();
  return ({ stage, done, total, error }) => {
    const now = performance.now();
    if (stage !== began.stage || done < began.done) began = { stage, at: now, done };
    if (now - drawnAt < (process.stderr.isTTY ? REDRAW_MS : 30_000) || done === began.done) return;
    drawnAt = now;
    const left = ((now - began.at) / 1000 / (done - began.done)) * (total - done);
    const line = `${stage}: ${done} of ${total}${error === undefined ? "" : `, error ${error.toPrecision(3)}`}, ${duration(left)} left`;
    process.stderr.write(process.stderr.isTTY ? `\r\x1b[K${line}` : `${line}\n`);
    progressShown = process.stderr.isTTY;
  };
}
