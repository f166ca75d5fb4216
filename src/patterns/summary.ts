// Says in one line what teaching understood of a sound, and how to loosen it.
import { mean } from "../engine/arrays.ts";
import { isPitched, type Pattern } from "./pattern.ts";

export const WORD_SUMMARY =
  "a spoken word or phrase; other words will not be named. Add a take of each way that you say it";

function listed(items: string[], last = "and"): string {
  return items.join(", ").replace(/, (?!.*, )/, ` ${last} `);
}

function gapsText(gaps: number[]): string {
  const text = (gap: number): string => gap.toFixed(gap < 0.3 ? 2 : 1);
  const even = Math.max(...gaps) < 1.35 * Math.min(...gaps);
  return `${even ? text(mean(gaps)) : listed(gaps.map(text))} s apart`;
}

export function summaryOf(pattern: Pattern): string | undefined {
  const { voices, rhythm, gaps } = pattern;
  const hertz = voices.map(({ hz = 0 }) => String(Number(hz.toPrecision(3))).replace(/\B(?=\d{3}$)/, ","));
  const pitch = isPitched(pattern) ? ` at ${listed(hertz)} Hz` : "";
  const noun = !pitch ? "stroke" : voices.length > 1 ? "note" : "beep";
  const timed = gaps.length > 0 && Number.isFinite(rhythm?.gapTolerance);
  const fixed = [rhythm && "counts", timed && gaps.length > 1 && "rhythms", pitch && "pitches"].filter((each) => each);
  if (fixed.length === 0) return undefined;
  const what = rhythm ? `${gaps.length + 1} ${noun}${gaps.length > 0 ? "s" : ""}` : `any number of ${noun}s`;
  const others = listed(fixed as string[], "or");
  return `${what}${pitch}${timed ? `, ${gapsText(gaps)}` : ""}; other ${others} will not be named. To allow them, add a take that differs`;
}
