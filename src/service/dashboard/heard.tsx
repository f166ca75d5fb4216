// What the robot has heard: recent sounds to correct, and unknown ones to name.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Group, HeardSound } from "../messages.ts";
import { call } from "./api.ts";
import { Card, Name, NameForm, Play, reportText } from "./controls.tsx";
import type { Act } from "./robot.ts";

const FIRST_SHOWN = 6;
const MOST_PLAYABLE = 5;

function learn(sounds: HeardSound[], label: string | null): () => Promise<string> {
  return async () => reportText(await call("POST", "learn", { ids: sounds.map(({ id }) => id), label }));
}

function timeOf({ time }: HeardSound): string {
  return new Date(time as string).toLocaleTimeString([], { hourCycle: "h23" });
}

export function Recent({ recent, labels, act }: { recent: HeardSound[]; labels: string[]; act: Act }): JSX.Element {
  const [all, setAll] = useState(false);
  const correct = (sound: HeardSound, select: HTMLSelectElement): void => {
    const chosen = labels[Number(select.value)];
    select.value = "";
    // An arrow key on the closed list chooses too, so nothing is taught without a second word.
    const label =
      chosen === undefined ? prompt("What is this sound called?") : confirm(`Teach this as “${chosen}”?`) && chosen;
    if (label) act(learn([sound], label));
  };
  return (
    <Card title="Recent sounds" empty={recent.length === 0 && "Nothing heard yet. Clap your hands."}>
      <ul>
        {recent.slice(0, all ? undefined : FIRST_SHOWN).map((sound) => (
          <li key={sound.id} class="row">
            <Play path={`heard?id=${sound.id}`} name={`the sound at ${timeOf(sound)}`} act={act} />
            <span class="grow">
              <Name label={sound.label} otherwise={sound.ignored ? "ignored" : "unknown"} />
              <small>
                {timeOf(sound)}
                {sound.label !== null && sound.confidence >= 0.01 && ` · ${Math.round(100 * sound.confidence)}%`}
              </small>
            </span>
            {sound.label !== null && (
              <button type="button" onClick={() => act(learn([sound], null))}>
                Not this
              </button>
            )}
            <select
              aria-label={`The right name of the sound at ${timeOf(sound)}`}
              onChange={(event) => correct(sound, event.currentTarget)}
            >
              <option value="">It is…</option>
              {labels.map((label, index) => (
                <option key={label} value={index}>
                  {label}
                </option>
              ))}
              <option value="new">a new sound…</option>
            </select>
          </li>
        ))}
      </ul>
      {recent.length > FIRST_SHOWN && (
        <button type="button" onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show all ${recent.length}`}
        </button>
      )}
    </Card>
  );
}

export function Unknown({ groups, act }: { groups: Group[]; act: Act }): JSX.Element {
  return (
    <Card
      title="Unknown sounds"
      empty={groups.length === 0 && "When an unknown sound comes again, it appears here for you to name."}
    >
      <ul>
        {groups.map(({ id, sounds }) => (
          <li key={id}>
            <div class="row">
              <span class="grow">
                <b class="unknown">Heard {sounds.length} times</b>
                <small>last at {timeOf(sounds[sounds.length - 1])}</small>
              </span>
              {sounds.slice(-MOST_PLAYABLE).map((sound) => (
                <Play key={sound.id} path={`heard?id=${sound.id}`} name={`the sound at ${timeOf(sound)}`} act={act} />
              ))}
            </div>
            <NameForm
              name="This group's name"
              placeholder="What is it?"
              action="Name it"
              onName={(label) => act(learn(sounds, label))}
            >
              <button type="button" onClick={() => act(learn(sounds, null))}>
                Ignore
              </button>
            </NameForm>
          </li>
        ))}
      </ul>
    </Card>
  );
}
