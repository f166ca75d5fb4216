// What an undo or a restore did, in words, for the command line and the dashboard alike.
import type { Difference } from "../store/history.ts";

function examplesOf({ label, examples }: Difference["added"][number]): string {
  const noun = examples === 1 ? "example" : "examples";
  return label === null ? `${examples} ignored ${noun}` : `${examples} ${noun} of "${label}"`;
}

export function differenceLines({ added, removed, renamed, adjusted }: Difference): string[] {
  const lines = [
    ...renamed.map(({ from, to }) => `Renamed "${from}" back to "${to}"`),
    ...adjusted.map(
      ({ label, sensitivity, paused }) =>
        `Set "${label}" back: ${paused ? "paused" : "not paused"}, at ${sensitivity === undefined ? "the general sensitivity" : `sensitivity ${sensitivity}`}`,
    ),
    ...removed.map((each) => `Took away ${examplesOf(each)}`),
    ...added.map((each) => `Brought back ${examplesOf(each)}`),
  ];
  return lines.length > 0 ? lines : ["Nothing could be brought back"];
}
