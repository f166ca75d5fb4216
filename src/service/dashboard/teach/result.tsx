// The end of teaching: what Pinna understood, the take that does not fit, and a trial.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Draft, HeardSound } from "../../messages.ts";
import { lastHeard, type RobotState } from "../connection.ts";
import { Button, LevelMeter } from "../controls.tsx";
import { clockTime, percent, takesText } from "../format.ts";
import { correct } from "../listen/heard.tsx";
import { Alike, forgetTake } from "../sounds/taught.tsx";
import { useStore } from "../store.ts";
import { cancel, leave } from "./actions.ts";
import { TakeRow } from "./draft.tsx";

function verdictOn(heard: HeardSound | undefined, label: string): [string, string] {
  if (!heard) return ["Try it now", "Make the sound once more."];
  const at = `At ${clockTime(heard.time as string, "medium")}`;
  if (heard.label === label)
    return ["That's it!", `${at}, Pinna heard “${label}” and was ${percent(heard.confidence)} sure.`];
  return [
    "Try it again",
    `${at}, Pinna heard ${heard.label === null ? "a sound that it did not name" : `“${heard.label}”`}.`,
  ];
}

/** `obstacle` says why the sound would not be reported now, if so. */
function Trial({
  label,
  obstacle,
  recent,
}: {
  label: string;
  obstacle?: string | false;
  recent: HeardSound[];
}): JSX.Element {
  const latest = useStore(lastHeard);
  const [earlier] = useState(latest);
  const heard = latest === earlier ? undefined : latest;
  const [prompt, detail] = verdictOn(heard, label);
  const missed = recent.find(({ id, label: named }) => id === heard?.id && named !== label);
  return (
    <section class={`prompt ${heard?.label === label ? "hearing" : ""}`} aria-label="Trial">
      <div role="status">
        <h2>{prompt}</h2>
        <p>{detail}</p>
        {obstacle && <p class="advice">{obstacle}</p>}
      </div>
      {missed && <Button onClick={() => correct([missed], label)}>That was it: add it as a take</Button>}
      <LevelMeter />
    </section>
  );
}

export function ResultStep({ draft, state, fault }: { draft: Draft; state: RobotState; fault?: string }): JSX.Element {
  const { label, takes, report } = draft;
  const { understood, examples = takes.length } = report?.taught[0] ?? {};
  const sound = state.sounds.sounds.find((each) => each.label === label);
  const { clips = [], odd = [], alike = [], paused } = sound ?? {};
  const oddTakes = takes.filter(({ example }) => odd.includes(example as string));
  const muted = state.status.muteHeld || state.status.mutedSeconds > 0;
  const obstacle =
    fault ||
    (paused && "This sound is paused, so it is not reported.") ||
    (muted && "The robot is muted, so it reports nothing.");
  return (
    <>
      <div class="scrolling stack">
        <section class="card stack" aria-label="Result">
          <h2 class="result">{label === null ? "Pinna will ignore this noise" : `Learned “${label}”`}</h2>
          {label !== null && (
            <p>
              {understood
                ? `Pinna understood: ${understood}.`
                : `Pinna knows it by how it sounds, from ${takesText(sound ? clips.length : examples)}.`}
            </p>
          )}
          {report?.overruled && <p class="note">A taught sound could be heard in it. That one is still named.</p>}
          <Alike labels={alike} />
          {oddTakes.length > 0 && <p class="note">Listen to this, and remove it if it is the wrong sound.</p>}
          {oddTakes.length > 0 && (
            <ul aria-label="Odd takes">
              {oddTakes.map((take) => {
                const example = take.example as string;
                const number = clips.indexOf(example) + 1;
                return (
                  <TakeRow key={take.id} draft={draft} take={take} number={number} note="Unlike the others">
                    <Button name={`Remove take ${number}`} onClick={() => forgetTake(example, `take ${number}`)}>
                      Remove
                    </Button>
                  </TakeRow>
                );
              })}
            </ul>
          )}
        </section>
        {label !== null && <Trial label={label} obstacle={obstacle} recent={state.recent} />}
      </div>
      <footer class="buttons">
        <Button onClick={() => cancel(draft)}>Undo</Button>
        <Button kind="primary" onClick={leave}>
          Done
        </Button>
      </footer>
    </>
  );
}
