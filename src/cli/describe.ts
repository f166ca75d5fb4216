// Answers, events and reports in words.

import type { ListenEvent } from "../runtime/detections.ts";
import type { Answer } from "../runtime/model-manager.ts";
import type { TeachReport } from "../runtime/teaching.ts";
import { counted } from "../text.ts";
import { note, print, warn } from "./terminal.ts";

/** In quotes unless it is plain words, so that no label can pass for one of Pinna's own answers. */
export function labelText(label: string): string {
  const plain = /^(?!unknown|ignored|paused)[a-z0-9][\w /-]*$/i.test(
    label.normalize("NFD").replace(/[\u0300-\u036f]/g, ""),
  );
  return plain ? label : JSON.stringify(label);
}

export function answerText({ label, best, confidence, ignored, paused }: Answer): string {
  const percent = `${Math.round(100 * confidence)}%`;
  if (label !== null) return `${labelText(label)} (${percent})`;
  if (ignored) return "ignored";
  if (paused && best !== null) return `paused (${labelText(best)}, ${percent})`;
  return best === null ? "unknown" : `unknown (closest: ${labelText(best)}, ${percent})`;
}

/** A sound's line in a list, or with a null label that of the ignored examples. */
export function examplesText({ label, clips }: { label: string | null; clips: string[] }, withIds = false): string {
  const ids = withIds ? clips.map((id) => `\n  ${id}`).join("") : "";
  return `${label === null ? "(ignored)" : labelText(label)}: ${counted(clips.length, "example")}${ids}`;
}

/** Local HH:MM:SS. `toLocaleTimeString` would load 6 MB of locale data. */
function clockOf(time: string): string {
  return new Date(time).toTimeString().slice(0, 8);
}

const LONG_SECONDS = 1.6;

export function printEvent(options: { json?: boolean }, event: ListenEvent): void {
  if (event.type === "microphone") {
    if (options.json) print(options, event, "");
    (event.state === "listening" ? note : warn)(event.message);
    return;
  }
  const at = event.time ? clockOf(event.time) : `${event.start.toFixed(2).padStart(7)} s`;
  const length = `${(event.end - event.start).toFixed(1)} s`;
  const from = event.direction === undefined ? "" : `, from ${event.direction}°`;
  // Most sounds are named before they end. To a reader, the end of a short one is only clutter.
  const long = event.end - event.start >= LONG_SECONDS;
  if (event.type === "sound-end") {
    const name = event.label === null ? "unknown" : labelText(event.label);
    if (options.json || long) print(options, event, `${at}  ${name} ended after ${length}`);
    return;
  }
  const state = event.ongoing ? (long ? ", ongoing" : "") : `, ${length}`;
  print(options, event, `${at}  ${answerText(event)}${state}${from}`);
}

export function printReport(options: { json?: boolean }, report: TeachReport): void {
  const lines = report.taught.flatMap(({ label, added, examples, understood }) => {
    const hint = label !== null && examples < 4 ? "; four work best" : "";
    const line = `${label === null ? "Ignoring" : `Taught "${label}":`} ${counted(added, "new example")}, ${examples} in all${hint}`;
    return understood ? [line, `  Understood as ${understood}`] : line;
  });
  if (report.separation) {
    const { right, of } = report.separation;
    const verdict = right >= 0.9 * of ? "well" : right >= 0.75 * of ? "fairly well" : "poorly";
    lines.push(`The sounds separate ${verdict}: ${right} of ${of} examples are recognised from the others alone`);
  }
  print(options, report, lines.join("\n"));
  for (const advice of report.advice) warn(advice);
}
