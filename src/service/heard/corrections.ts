// Learning from sounds that were heard, and keeping their names in step with what is taught.
import { setImmediate } from "node:timers/promises";
import type { Pinna } from "../../pinna.ts";
import type { TeachReport } from "../../runtime/lessons.ts";
import type { EventBus } from "../events.ts";
import type { RecentSounds } from "./recent.ts";

/** Of a large group, only the newest are learned from. */
const MOST_LEARNED = 12;

interface Parts {
  ear: Pinna;
  events: EventBus;
  recent: RecentSounds;
}

/** Learns heard sounds under a label, or with null to ignore them. */
export async function learnHeard(
  { ear, events, recent }: Parts,
  ids: number[],
  label: string | null,
): Promise<TeachReport> {
  const held = ids.filter((id) => recent.has(id));
  const examples = (held.length > 0 ? held : ids).slice(-MOST_LEARNED).map((id) => recent.wavOf(id));
  const report = await (label === null ? ear.ignore(examples) : ear.teach(label, examples));
  for (const id of ids) recent.settle(id, report.taught[0].label);
  events.changed();
  return report;
}

/** After teaching, some of the unknown sounds are known. */
export async function reclassify({ ear, events, recent }: Parts): Promise<void> {
  events.changed();
  let settled = false;
  for (const { sound } of recent.unknown()) {
    await setImmediate();
    if (!recent.has(sound.id)) continue;
    const answer = await ear.classify(recent.wavOf(sound.id)).catch(() => undefined);
    if (!answer || (answer.label === null && !answer.ignored)) continue;
    recent.settle(sound.id, answer.label);
    settled = true;
  }
  if (settled) events.changed();
}
