// Words, times, sizes and colours that several parts of the page share.
import { labelKey } from "../../store/label-key.ts";
import type { Sounds } from "../messages.ts";

export type Sound = Sounds["sounds"][number];

export function takesText(count: number): string {
  return count === 1 ? "1 take" : `${count} takes`;
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function clockTime(time: string | number, timeStyle: "short" | "medium" = "short"): string {
  return new Date(time).toLocaleTimeString([], { timeStyle, hourCycle: "h23" });
}

export function dateAndTime(time: string): string {
  return `${new Date(time).toLocaleDateString([], { dateStyle: "medium" })}, ${clockTime(time)}`;
}

/** The taught sound that a typed name means. Case and spacing do not count. */
export function soundCalled(sounds: Sound[], typed: string): Sound | undefined {
  const alike = sounds.filter(({ label }) => labelKey(label) === labelKey(typed));
  return alike.find(({ label }) => label === typed.trim()) ?? alike[0];
}

/** A sound's colour on the map, the timeline and its row. Neighbours in the list lie a golden angle apart. */
export function colourOf(sounds: Sound[], label: string | null): string {
  const index = sounds.findIndex((sound) => sound.label === label);
  return index < 0 ? "var(--dim)" : `hsl(${(170 + 137.5 * index) % 360} 62% var(--ink))`;
}

/** A label that is drawn on a picture is cut to this many characters. */
const LONGEST_DRAWN = 18;
const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
ruler.font = "600 13px system-ui, sans-serif";

/** A label as it is drawn on the map or the spectrogram, and its width in pixels. */
export function drawnLabel(label: string): { text: string; width: number } {
  const characters = [...label];
  const text = characters.length > LONGEST_DRAWN ? `${characters.slice(0, LONGEST_DRAWN - 1).join("")}…` : label;
  return { text, width: ruler.measureText(text).width };
}
