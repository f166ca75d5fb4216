// Teaching is a screen of its own, in three steps: a name, the takes, and what was learned.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { toast } from "../actions.ts";
import type { RobotState } from "../connection.ts";
import { Button, FileButton, NameField } from "../controls.tsx";
import { type Sound, soundCalled, takesText } from "../format.ts";
import { useStore } from "../store.ts";
import { begin, cancel, leave, mine, problem, proposed, TAKES, tidyUp } from "./actions.ts";
import { AUDIO_FILES, DraftStep } from "./draft.tsx";
import { ResultStep } from "./result.tsx";

/** Keeps the screen on. Only a secure page may, and the browser ends the lock whenever the page is hidden. */
function useWakeLock(): void {
  useEffect(() => {
    let lock: Promise<WakeLockSentinel | undefined> | undefined;
    const request = (): void => {
      if (!document.hidden) lock = navigator.wakeLock?.request("screen").catch(() => undefined);
    };
    request();
    document.addEventListener("visibilitychange", request);
    return () => {
      document.removeEventListener("visibilitychange", request);
      lock?.then((held) => held?.release());
    };
  }, []);
}

function NameStep({ sounds, notice }: { sounds: Sound[]; notice?: string }): JSX.Element {
  const [typed, setTyped] = useState(proposed.get);
  const taught = soundCalled(sounds, typed);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    begin(typed);
  };
  // The files need a name, so their picker opens only once there is one.
  const requireName = (event: MouseEvent): void => {
    if (!(event.currentTarget as HTMLElement).closest("form")?.reportValidity()) event.preventDefault();
  };
  return (
    <div class="scrolling stack">
      {notice && (
        <p class="banner bad" role="alert">
          {notice}
        </p>
      )}
      <form class="card stack" onSubmit={submit}>
        <NameField title="What is the sound called?" value={typed} onInput={setTyped} />
        <p class={taught ? "note" : "hint"} role="status">
          {taught
            ? `“${taught.label}” is already taught, with ${takesText(taught.clips.length)}. The new takes will be added to it.`
            : `You will make the sound ${TAKES} times near the robot, and can listen to each take before it learns.`}
        </p>
        <button type="submit" class="primary">
          {taught ? "Record more takes" : "Record"}
        </button>
        <div class="stack" onClickCapture={requireName}>
          <FileButton accept={AUDIO_FILES} multiple onFiles={(files) => begin(typed, files)}>
            Use recordings from this device
          </FileButton>
        </div>
      </form>
      <div class="card stack">
        <p class="hint">If the robot's own driving sets it off, let it hear that for 20 seconds.</p>
        <Button onClick={() => begin(null)}>Record noise to ignore</Button>
      </div>
    </div>
  );
}

/** `fault` says why the robot is not hearing or not answering, if so. */
export function TeachScreen({ state, fault }: { state: RobotState; fault?: string }): JSX.Element {
  const [own, failure, { teaching }] = [useStore(mine), useStore(problem), state];
  // A draft that was taught is shown only to the tab that worked on it.
  const draft = teaching && (teaching.state !== "taught" || teaching.id === own?.id) ? teaching : undefined;
  useWakeLock();
  useEffect(() => {
    toast.set(undefined);
    return tidyUp;
  }, []);
  useEffect(() => {
    if (draft && draft.id !== own?.id) mine.set({ id: draft.id });
  }, [draft?.id]);
  const lost =
    own && !own.asked && "Nothing was taught. The takes were cancelled elsewhere, or the robot has restarted.";
  const title = !draft ? "Teach a sound" : draft.label === null ? "Noise to ignore" : draft.label;
  return (
    <main class="teaching" aria-label="Teaching">
      <header class="row">
        <h1>{title}</h1>
        {draft?.state !== "taught" && <Button onClick={() => (draft ? cancel(draft) : leave())}>Cancel</Button>}
      </header>
      {!draft && <NameStep sounds={state.sounds.sounds} notice={failure || lost || fault || undefined} />}
      {draft && draft.state !== "taught" && <DraftStep draft={draft} state={state} fault={failure || fault} />}
      {draft?.state === "taught" && <ResultStep draft={draft} state={state} fault={fault} />}
    </main>
  );
}
