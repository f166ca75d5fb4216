// Scores listening against an annotated recording, as DCASE 2013 did.
import { PinnaError } from "../../errors.ts";
import type { Pinna } from "../../pinna.ts";
import type { Annotation } from "../data/annotations.ts";
import { eventScores, frameScores } from "../metrics.ts";
import { barChart } from "../report/charts.ts";
import { type Findings, percent } from "../report/findings.ts";

async function reportsOf(ear: Pinna, input: string, signal?: AbortSignal): Promise<Annotation[]> {
  const reports: Annotation[] = [];
  for await (const event of ear.events({ input, signal })) {
    // An ongoing sound counts once, when its end is known.
    if (event.type === "microphone" || event.label === null || "ongoing" in event) continue;
    reports.push({ label: event.label, start: event.start, end: event.end });
  }
  signal?.throwIfAborted();
  return reports;
}

/** Annotated events of classes that were never taught are left out: the right answer to them is no report. */
export async function scoreListening(
  ears: Map<string, Pinna>,
  recording: string,
  annotations: Annotation[],
  signal?: AbortSignal,
): Promise<Findings> {
  const taught = [...ears.values()][0].sounds().map(({ label }) => label);
  const wanted = annotations.filter(({ label }) => taught.includes(label));
  const untaught = [...new Set(annotations.map(({ label }) => label))].filter((label) => !taught.includes(label));
  if (wanted.length === 0)
    throw new PinnaError(
      "invalid-argument",
      `none of the annotated labels has been taught: ${untaught.slice(0, 10).join(", ")}`,
    );

  const runs = [];
  for (const [name, ear] of ears) {
    const reports = await reportsOf(ear, recording, signal);
    const scores = {
      frames: frameScores(wanted, reports),
      onsets: eventScores(wanted, reports, false),
      events: eventScores(wanted, reports, true),
    };
    runs.push({ name, reports, scores });
  }
  const names = { frames: "frames", onsets: "events by onset", events: "events by onset and offset" };
  const labels = taught.filter((label) => wanted.some((event) => event.label === label));
  const only = (events: Annotation[], label: string): Annotation[] => events.filter((event) => event.label === label);
  return {
    title: `Listening to ${recording}`,
    summary: `${wanted.length} annotated events of taught sounds.${untaught.length > 0 ? ` Not taught, so not expected: ${untaught.join(", ")}.` : ""}`,
    tables: [
      {
        title: "Scores in percent",
        rows: [
          ["Model", "Over", "Precision", "Recall", "F"],
          ...runs.flatMap(({ name, scores }) =>
            Object.entries(scores).map(([kind, { precision, recall, f }]) => [
              name,
              names[kind as keyof typeof names],
              ...[precision, recall, f].map(percent),
            ]),
          ),
        ],
        note: "Frames are 10 ms. An onset must lie within 100 ms, and an offset within half the event's length.",
      },
    ],
    figures: [
      {
        title: "F-measure of each class by onset, in percent",
        chart: barChart(
          labels,
          runs.map(({ name, reports }) => ({
            name,
            values: labels.map((label) => eventScores(only(wanted, label), only(reports, label), false).f),
          })),
        ),
      },
    ],
    results: Object.fromEntries(runs.map(({ name, scores }) => [name, scores])),
    record: {
      protocol: "events",
      recording,
      reports: Object.fromEntries(runs.map(({ name, reports }) => [name, reports])),
    },
  };
}
