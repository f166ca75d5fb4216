// The taught sounds and the ignored recordings, each with its takes and settings.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Sounds } from "../../messages.ts";
import { changeStore } from "../actions.ts";
import { call, withQuery } from "../api.ts";
import { Button, Card, Icon, Name, NameField, Play, Slider, Switch } from "../controls.tsx";
import { colourOf, dateAndTime, percent, type Sound, soundCalled, takesText } from "../format.ts";
import { closingSheet, sheet } from "../overlays.tsx";
import { teachMore } from "../teach/actions.ts";

/** Makes one call that changes the store, and then says `done`. */
function change(done: string, ...request: Parameters<typeof call>): Promise<void> {
  return changeStore(() => call(...request).then(() => done));
}

export function forgetTake(id: string, name: string): Promise<void> {
  return change(`Moved ${name} to the trash.`, "DELETE", withQuery("example", { id }));
}

function Takes({
  noun,
  of,
  takes,
  odd = [],
}: {
  noun: string;
  of: string;
  takes: Sound["takes"];
  odd?: string[];
}): JSX.Element {
  return (
    <ul>
      {takes.map(({ id, taught, seconds }, index) => {
        const name = `${noun.toLowerCase()} ${index + 1} of ${of}`;
        return (
          <li key={id} class="row">
            <Play path={`example?id=${id}`} name={name} />
            <span class="grow">
              {noun} {index + 1} · {seconds.toFixed(1)} s<small>{dateAndTime(taught)}</small>
              {odd.includes(id) && <small class="odd">Unlike the others</small>}
            </span>
            <Button kind="round" name={`Delete ${name}`} onClick={() => forgetTake(id, name)}>
              <Icon name="close" />
            </Button>
          </li>
        );
      })}
    </ul>
  );
}

function Rename({ sound, others }: { sound: Sound; others: Sound[] }): JSX.Element {
  const [typed, setTyped] = useState(sound.label);
  const taken = soundCalled(others, typed);
  const rename = closingSheet(() =>
    change(
      taken ? `Merged “${sound.label}” into “${taken.label}”.` : `Renamed “${sound.label}” to “${typed.trim()}”.`,
      "PATCH",
      withQuery("sounds", { label: sound.label }),
      { label: typed, merge: Boolean(taken) },
    ),
  );
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    rename();
  };
  // A merge takes a tap of its own, so that Enter after a name never makes one.
  return (
    <form class="stack" onSubmit={taken ? (event) => event.preventDefault() : submit}>
      <NameField title="New name" value={typed} onInput={setTyped} />
      {taken ? (
        <>
          <p class="note" role="status">
            “{taken.label}” is already taught. Merging makes the two one sound, with{" "}
            {takesText(sound.clips.length + taken.clips.length)}.
          </p>
          <Button kind="primary" onClick={rename}>
            Merge them
          </Button>
        </>
      ) : (
        <button type="submit" class="primary">
          Rename
        </button>
      )}
    </form>
  );
}

interface EntryProps {
  label: string | null;
  colour: string;
  facts: (string | false | undefined)[];
  warning?: string | false;
  children: ComponentChildren;
}

/** Its content is drawn only while it is open, as a store may hold thousands of takes. */
function Entry({ label, colour, facts, warning, children }: EntryProps): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <i class="dot" style={{ background: colour }} />
        <span class="grow">
          <Name label={label} otherwise="ignored" />
          <small>
            {facts.filter(Boolean).join(" · ")}
            {warning && <span class="odd"> · {warning}</span>}
          </small>
        </span>
      </summary>
      {open && <div class="stack">{children}</div>}
    </details>
  );
}

function SoundEntry({ sound, all, general }: { sound: Sound; all: Sound[]; general: number }): JSX.Element {
  const { label, takes, odd, alike, sensitivity, paused = false } = sound;
  const path = withQuery("sounds", { label });
  const setSensitivity = (value: number | null): Promise<void> =>
    change(
      `“${label}” ${value === null ? "follows the general sensitivity" : `has a sensitivity of ${percent(value)}`}.`,
      "PATCH",
      path,
      { sensitivity: value },
    );
  const pause = (on: boolean): Promise<void> =>
    change(`“${label}” is ${on ? "paused" : "reported again"}.`, "PATCH", path, { paused: on });
  const askRename = (): void =>
    sheet.set({
      title: `Rename “${label}”`,
      content: <Rename sound={sound} others={all.filter((other) => other !== sound)} />,
    });
  return (
    <Entry
      label={label}
      colour={colourOf(all, label)}
      facts={[
        takesText(takes.length),
        sensitivity !== undefined && `sensitivity ${percent(sensitivity)}`,
        paused && "paused",
      ]}
      warning={odd.length > 0 && `${odd.length} odd`}
    >
      <Alike labels={alike} />
      <Slider title="Sensitivity" value={sensitivity ?? general} onChange={setSensitivity} />
      {sensitivity !== undefined && <Button onClick={() => setSensitivity(null)}>Use the general sensitivity</Button>}
      <Switch title="Pause" value={paused} onChange={pause} />
      <div class="buttons">
        <Button onClick={() => teachMore(label)}>Add takes</Button>
        <Button onClick={askRename}>Rename</Button>
        <Button kind="danger" onClick={() => change(`Moved “${label}” to the trash.`, "DELETE", path)}>
          Forget
        </Button>
      </div>
      <Takes noun="Take" of={`“${label}”`} takes={takes} odd={odd} />
    </Entry>
  );
}

export function Alike({ labels }: { labels: string[] }): JSX.Element | null {
  if (labels.length === 0) return null;
  return (
    <p class="note">
      It sounds like {labels.map((label) => `“${label}”`).join(" and ")}, so Pinna will confuse them at times.
    </p>
  );
}

export function Taught({ list: { sounds, ignoredTakes }, general }: { list: Sounds; general: number }): JSX.Element {
  const count = ignoredTakes.length;
  return (
    <Card
      title="Taught sounds"
      empty={sounds.length + count === 0 && "Nothing is taught yet, so every sound is unknown."}
    >
      {sounds.map((sound) => (
        <SoundEntry key={sound.id} sound={sound} all={sounds} general={general} />
      ))}
      {count > 0 && (
        <Entry label={null} colour="var(--dim)" facts={[count === 1 ? "1 recording" : `${count} recordings`]}>
          <Takes noun="Recording" of="the ignored ones" takes={ignoredTakes} />
          <Button
            kind="danger"
            onClick={() => change("Moved the ignored recordings to the trash.", "DELETE", "ignored")}
          >
            Forget them all
          </Button>
        </Entry>
      )}
    </Card>
  );
}
