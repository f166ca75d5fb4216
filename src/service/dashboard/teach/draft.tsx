// Gathering takes. The prompt and the buttons stay where they are, and only the list of takes scrolls.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Draft, DraftTake } from "../../messages.ts";
import { withQuery } from "../api.ts";
import { connection, type RobotState } from "../connection.ts";
import { Button, FileButton, Icon, LevelMeter, Play } from "../controls.tsx";
import { takesText } from "../format.ts";
import { BANDS, cellsOf, imageOf } from "../spectrogram.ts";
import { useStore } from "../store.ts";
import { addFiles, drop, learn, record, stop, stopRecording, TAKES, uploading } from "./actions.ts";

export const AUDIO_FILES = "audio/*,video/*,.wav,.m4a,.mp3,.flac,.ogg,.opus";

const FAULTS: Record<NonNullable<Draft["fault"]>, string> = {
  silent: "Nothing heard yet. Make the sound closer to the robot, or louder.",
  faint: "That was too faint, so it does not count. Come closer, or make it louder.",
  clipped: "That was too loud, so it does not count. Move away a little.",
  timeout: "Nothing stood out for a minute, so recording stopped. Does the level move when you clap?",
  microphone: "The microphone stopped. Check that it is plugged in.",
};

interface TakeRowProps {
  draft: Draft;
  take: DraftTake;
  number: number;
  note?: string | false;
  children?: ComponentChildren;
}

export function TakeRow({ draft, take, number, note, children }: TakeRowProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const cells = cellsOf(take.spectrogram);
    const image = imageOf(cells, Math.max(...cells));
    Object.assign(canvas.current ?? {}, { width: image.width, height: BANDS });
    canvas.current?.getContext("2d")?.putImageData(image, 0, 0);
  }, [take.spectrogram]);
  return (
    <li class={`take row ${note ? "marked" : ""}`}>
      <Play path={withQuery("teaching/take", { draft: draft.id, id: String(take.id) })} name={`take ${number}`}>
        <canvas ref={canvas} />
      </Play>
      <span class="grow">
        <b>Take {number}</b>
        <small class={note ? "odd" : undefined}>{note || `${take.seconds.toFixed(1)} s`}</small>
      </span>
      {children}
    </li>
  );
}

/** The large words, the line under them, and a tip for when there is no fault to tell. */
function promptOf(
  { label, state, takes, recording, fault }: Draft,
  { status, sounds }: RobotState,
): [string, string, string?] {
  if (state === "learning") {
    const { done = 0, total = 0 } = status.learning ?? {};
    return ["Learning…", total > 0 ? `${done} of ${total}` : "This takes a few seconds."];
  }
  if (!recording) {
    const adding = sounds.sounds.some((sound) => sound.label === label);
    const enough = takes.length >= (label === null || adding ? 1 : TAKES);
    const advice = enough ? "Tap a take to hear it." : `${TAKES} takes work best.`;
    return [takes.length === 0 ? "No takes yet" : `Got ${takesText(takes.length)}`, "Nothing was taught yet.", advice];
  }
  const { done, total, replace } = recording;
  if (label === null) return ["Let the robot drive", `${total - done} s to go`, "Make no taught sound meanwhile."];
  if (state === "settling") return ["Quiet, please…", "Listening to the room"];
  const redone = takes.findIndex(({ id }) => id === replace);
  const which = redone < 0 ? `Take ${done + 1} of ${total}` : `Take ${redone + 1} again`;
  if (state === "hearing") return ["Hearing it…", which, "Keep quiet once it is over, until the take appears."];
  return [done === 0 || redone >= 0 || fault ? "Make the sound now" : "Got it. Once more", which];
}

export function DraftStep({ draft, state, fault }: { draft: Draft; state: RobotState; fault?: string }): JSX.Element {
  const { takes, recording, label } = draft;
  const [link, reading, list] = [useStore(connection), useStore(uploading), useRef<HTMLUListElement>(null)];
  // A recording that nobody watches would take any stray sound for a take.
  useEffect(() => void (link !== "open" && recording && stop()), [link, Boolean(recording)]);
  useEffect(() => {
    if (recording) list.current?.children[takes.length - 1]?.scrollIntoView({ block: "nearest" });
  }, [takes.length]);

  const [prompt, detail, tip] = reading ? ["Reading…", "The robot is finding the takes."] : promptOf(draft, state);
  const hint = fault || (draft.fault && FAULTS[draft.fault]);
  const wanted = recording && label !== null ? recording.total : takes.length;
  const open = draft.state !== "learning";
  const short = label !== null && takes.length < TAKES;
  return (
    <>
      <section class={`prompt ${draft.state}`} aria-label="Prompt">
        <div role="status">
          <h2>{prompt}</h2>
          <p>{detail}</p>
          <p class={hint ? "advice" : "advice tip"}>{hint || tip}</p>
        </div>
        {open ? <LevelMeter /> : <progress aria-label="Learning" />}
      </section>
      <ul class="scrolling takes" aria-label="Takes" ref={list}>
        {takes.map((take, index) => (
          <TakeRow
            key={take.id}
            draft={draft}
            take={take}
            number={index + 1}
            note={take.id === recording?.replace ? "being redone" : take.clipped && "too loud"}
          >
            {open && (
              <>
                <Button name={`Redo take ${index + 1}`} onClick={() => record(draft, wanted, take.id)}>
                  Redo
                </Button>
                <Button kind="round" name={`Drop take ${index + 1}`} onClick={() => drop(draft, take.id)}>
                  <Icon name="close" />
                </Button>
              </>
            )}
          </TakeRow>
        ))}
        {Array.from({ length: wanted - takes.length }, (_, index) => (
          <li key={`slot ${index}`} class="slot" aria-hidden="true">
            {takes.length + index + 1}
          </li>
        ))}
      </ul>
      <footer class="stack">
        {recording && (
          <div class="buttons">
            <Button onClick={() => stopRecording(draft)}>Stop recording</Button>
            {draft.fault === "clipped" && (
              <Button onClick={() => record(draft, recording.total, recording.replace, true)}>Keep it anyway</Button>
            )}
          </div>
        )}
        {draft.state === "idle" && !reading && (
          <>
            <div class="buttons">
              <Button
                kind={takes.length === 0 ? "primary" : undefined}
                onClick={() => record(draft, Math.max(TAKES, takes.length + 1))}
              >
                {takes.length === 0 ? "Record" : short ? "Record the rest" : "Record another"}
              </Button>
              <FileButton accept={AUDIO_FILES} multiple onFiles={(files) => addFiles(draft, files)}>
                Add files
              </FileButton>
            </div>
            {takes.length > 0 && (
              <Button kind="primary" onClick={() => learn(draft)}>
                Learn from {takesText(takes.length)}
              </Button>
            )}
          </>
        )}
      </footer>
    </>
  );
}
