// Taking changes back.
import type { JSX } from "preact";
import type { TrashedSound } from "../../../store/trash.ts";
import { differenceLines } from "../../difference.ts";
import { act, changeStore, undo } from "../actions.ts";
import { call, withQuery } from "../api.ts";
import { Button, Card, Name } from "../controls.tsx";
import { dateAndTime, takesText } from "../format.ts";
import { closingSheet, sheet } from "../overlays.tsx";

function restore(label: string | null): Promise<void> {
  return changeStore(async () => `${differenceLines(await call("POST", "restore", { label })).join(". ")}.`);
}

function askErase(label: string | null, count: number): void {
  const path = withQuery("trash", label === null ? { ignored: "" } : { label });
  const erase = closingSheet(() =>
    act(() => call("DELETE", path).then(() => ({ text: `Erased ${takesText(count)}.` }))),
  );
  const content = (
    <div class="stack">
      <p>This is the one change that cannot be undone.</p>
      <Button kind="danger" onClick={erase}>
        Erase for good
      </Button>
    </div>
  );
  sheet.set({ title: `Erase ${takesText(count)} of ${label === null ? "ignored sound" : `“${label}”`}?`, content });
}

export function Trash({ trash }: { trash: TrashedSound[] }): JSX.Element {
  const labels = [...new Set(trash.map(({ label }) => label))];
  return (
    <Card title="Trash">
      {labels.length === 0 && <p class="hint">What you forget waits here for up to 30 days.</p>}
      <ul>
        {labels.map((label) => {
          const entries = trash.filter((sound) => sound.label === label);
          const count = entries.flatMap((sound) => sound.clips).length;
          // Restore brings back what was forgotten last, and not a take that was thrown out before.
          const newest = entries[0].clips.length;
          return (
            <li key={JSON.stringify(label)} class="row wrap">
              <span class="grow">
                <Name label={label} otherwise="ignored" />
                <small>
                  {takesText(newest)} · {dateAndTime(entries[0].time)}
                  {count > newest && `, and ${count - newest} from earlier`}
                </small>
              </span>
              <span class="actions">
                <Button onClick={() => restore(label)}>Restore</Button>
                <Button onClick={() => askErase(label, count)}>Erase</Button>
              </span>
            </li>
          );
        })}
      </ul>
      <Button kind="quiet" onClick={undo}>
        Undo the last change
      </Button>
    </Card>
  );
}
