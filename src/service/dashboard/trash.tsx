// Taking changes back.
import type { JSX } from "preact";
import type { TrashedSound } from "../../store/trash.ts";
import { differenceLines } from "../difference.ts";
import { call, withLabel } from "./api.ts";
import { Card, Name } from "./controls.tsx";
import type { Act } from "./robot.ts";

export function Trash({ trash, act }: { trash: TrashedSound[]; act: Act }): JSX.Element {
  const change = (path: string, body?: object): unknown =>
    act(async () => differenceLines(await call("POST", path, body)).join(". "));
  const erase = (label: string | null): unknown =>
    confirm("Erase these takes for good?") &&
    act(() => call("DELETE", label === null ? "trash?ignored" : withLabel("trash", label)));
  const labels = [...new Set(trash.map(({ label }) => label))];
  return (
    <Card title="Trash">
      <ul>
        {labels.map((label) => {
          const clips = trash.filter((sound) => sound.label === label).flatMap((sound) => sound.clips);
          return (
            <li key={JSON.stringify(label)} class="row">
              <span class="grow">
                <Name label={label} otherwise="ignored" />
                <small>{clips.length === 1 ? "1 take" : `${clips.length} takes`}</small>
              </span>
              <button type="button" onClick={() => change("restore", { label })}>
                Restore
              </button>
              <button type="button" onClick={() => erase(label)}>
                Erase
              </button>
            </li>
          );
        })}
      </ul>
      <button type="button" onClick={() => change("undo")}>
        Undo the last change
      </button>
    </Card>
  );
}
