// What the robot has heard: recent sounds to correct, and unknown ones to name.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Correction, Group, HeardSound } from "../../messages.ts";
import { changeStore } from "../actions.ts";
import { call } from "../api.ts";
import { robot } from "../connection.ts";
import { Button, Card, Name, NameField, Play } from "../controls.tsx";
import { clockTime, percent, type Sound, soundCalled, takesText } from "../format.ts";
import { closingSheet, sheet } from "../overlays.tsx";

const FIRST_SHOWN = 5;
const MOST_PLAYABLE = 3;
/** The lists stay still for this long after the finger or the mouse was last on them. */
const STILL_MS = 2500;

/** Pinna's word for a sound that has no name. */
export function kindOf({ ignored, paused }: HeardSound): string {
  return ignored ? "ignored" : paused ? "paused" : "unknown";
}

function outcomeOf({ taught: [{ label, examples }], effective, overruled }: Correction, was: string | null): string {
  if (label === null && effective) return "Learned. That sound will be ignored from now on.";
  if (label === null && was === null && !overruled)
    return "Saved, but Pinna would not ignore it yet. Ignore a few more.";
  if (label === null)
    return `Pinna still hears that as ${was === null ? "a taught sound" : `“${was}”`}. If it is another sound, give it a name of its own.`;
  if (effective) return `Learned “${label}”, which now has ${takesText(examples)}.`;
  if (robot.get()?.sounds.sounds.some((sound) => sound.label === label && sound.paused))
    return `Added to “${label}”, which is paused and so is not reported.`;
  return `Added to “${label}”, but Pinna would not name it yet. Teach a few more takes.`;
}

/** Teaches heard sounds under a label, or with null ignores them. */
export function correct(sounds: HeardSound[], label: string | null): Promise<void> {
  const ids = sounds.map(({ id }) => id);
  return changeStore(async () => outcomeOf(await call("POST", "learn", { ids, label }), sounds[0].label), {
    "no-such-sound": "The robot no longer has that recording.",
    ...(label === null && { "invalid-argument": "That is a sound's only take. Forget the sound instead." }),
  });
}

function NamePicker({ sounds, onName }: { sounds: Sound[]; onName(label: string): void }): JSX.Element {
  const [typed, setTyped] = useState("");
  const taught = soundCalled(sounds, typed);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    onName(typed);
  };
  return (
    <form class="stack" onSubmit={submit}>
      <div class="chips">
        {sounds.map(({ id, label }) => (
          <Button key={id} onClick={() => onName(label)}>
            {label}
          </Button>
        ))}
      </div>
      <NameField title={sounds.length > 0 ? "Or a new name" : "Its name"} value={typed} onInput={setTyped} />
      <button type="submit" class="primary">
        {taught ? `Add it to “${taught.label}”` : "Teach it"}
      </button>
    </form>
  );
}

function askName(heard: HeardSound[], sounds: Sound[]): void {
  const onName = closingSheet((label: string) => correct(heard, label));
  sheet.set({ title: "What is this sound?", content: <NamePicker sounds={sounds} onName={onName} /> });
}

function timeOf({ time }: HeardSound): string {
  return clockTime(time as string, "medium");
}

function PlayHeard({ sound }: { sound: HeardSound }): JSX.Element {
  return <Play path={`heard?id=${sound.id}`} name={`the sound at ${timeOf(sound)}`} />;
}

function Recent({ recent, sounds }: { recent: HeardSound[]; sounds: Sound[] }): JSX.Element {
  const [all, setAll] = useState(false);
  return (
    <Card title="Recent sounds" empty={recent.length === 0 && "Nothing heard yet. Clap your hands."}>
      <ul>
        {recent.slice(0, all ? undefined : FIRST_SHOWN).map((sound) => (
          <li key={sound.id} class="row wrap">
            <PlayHeard sound={sound} />
            <span class="grow">
              <Name label={sound.label} otherwise={kindOf(sound)} />
              <small>
                {timeOf(sound)}
                {sound.label !== null && sound.confidence >= 0.01 && ` · ${percent(sound.confidence)}`}
              </small>
            </span>
            <span class="actions">
              {sound.label !== null && <Button onClick={() => correct([sound], null)}>Not this</Button>}
              <Button onClick={() => askName([sound], sounds)}>It is…</Button>
            </span>
          </li>
        ))}
      </ul>
      {recent.length > FIRST_SHOWN && (
        <Button kind="quiet" onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show all ${recent.length}`}
        </Button>
      )}
    </Card>
  );
}

function Unknown({ groups, sounds }: { groups: Group[]; sounds: Sound[] }): JSX.Element {
  return (
    <Card
      title="Unknown sounds"
      empty={groups.length === 0 && "When an unknown sound comes again, it appears here for you to name."}
    >
      <ul>
        {groups.map(({ id, sounds: heard }) => (
          <li key={id} class="stack">
            <div class="row">
              <span class="grow">
                <b class="unknown">Heard {heard.length} times</b>
                <small>last at {timeOf(heard[heard.length - 1])}</small>
              </span>
              {heard.slice(-MOST_PLAYABLE).map((sound) => (
                <PlayHeard key={sound.id} sound={sound} />
              ))}
            </div>
            <div class="buttons">
              <Button onClick={() => askName(heard, sounds)}>Name it</Button>
              <Button onClick={() => correct(heard, null)}>Ignore it</Button>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

interface Lists {
  recent: HeardSound[];
  groups: Group[];
}

/** While they are touched, no row comes, goes or moves. A recent sound's own name still follows a correction. */
export function Heard({ recent, groups, sounds }: Lists & { sounds: Sound[] }): JSX.Element {
  const [held, setHeld] = useState<Lists>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const hold = (): void => {
    clearTimeout(timer.current);
    setHeld((before) => before ?? { recent, groups });
  };
  const release = (): void => {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setHeld(undefined), STILL_MS);
  };
  const hover = ({ pointerType, buttons }: PointerEvent): void => {
    if (pointerType !== "mouse") return;
    hold();
    if (buttons === 0) release();
  };
  const rows = held?.recent.map((sound) => recent.find(({ id }) => id === sound.id) ?? sound);
  return (
    <div
      onTouchStart={hold}
      onTouchEnd={release}
      onTouchCancel={release}
      onPointerMove={hover}
      onPointerLeave={(event) => event.pointerType === "mouse" && release()}
    >
      <Recent recent={rows ?? recent} sounds={sounds} />
      <Unknown groups={held?.groups ?? groups} sounds={sounds} />
    </div>
  );
}
