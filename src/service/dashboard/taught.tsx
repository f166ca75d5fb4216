// Teaching, and what has been taught.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Notice } from "../../runtime/guided.ts";
import type { TaughtSound } from "../../store/manifest.ts";
import { call, stream, withLabel } from "./api.ts";
import { Card, Name, NameForm, Play, reportText } from "./controls.tsx";
import type { Act } from "./robot.ts";

interface Session {
  prompt: string;
  fault?: string;
  done: number;
  total: number;
  cancel(): void;
}

export function Teach({ act }: { act: Act }): JSX.Element {
  const [session, setSession] = useState<Session>();
  const record = async (label: string | null): Promise<string | undefined> => {
    const controller = new AbortController();
    let now: Session = { prompt: "Keep quiet for a moment…", done: 0, total: 1, cancel: () => controller.abort() };
    setSession(now);
    try {
      for await (const notice of stream<Notice>("POST", "record", { label }, controller.signal)) {
        if (notice.type === "taught") return reportText(notice);
        const { type, message, done, total } = notice;
        now = {
          ...now,
          done,
          total,
          ...(type === "prompt" ? { prompt: message } : { fault: type === "fault" ? message : undefined }),
        };
        setSession(done === total ? { ...now, prompt: "Learning…" } : now);
      }
      throw new Error("The robot stopped before anything was taught.");
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      setSession(undefined);
    }
  };
  return (
    <Card title="Teach a sound">
      {session ? (
        <div role="status">
          <p class="prompt">{session.prompt}</p>
          {session.fault && <p class="fault">{session.fault}</p>}
          <div class="row">
            <progress class="grow" value={session.done} max={session.total} />
            <button type="button" onClick={session.cancel}>
              Cancel
            </button>
          </div>
        </div>
      ) : (
        <>
          <NameForm
            name="The sound's name"
            placeholder="doorbell"
            action="Record 4 takes"
            onName={(label) => act(() => record(label))}
          />
          <p class="hint">If the robot's own driving sets it off, let it hear that.</p>
          <button type="button" onClick={() => act(() => record(null))}>
            Record 20 s of noise to ignore
          </button>
        </>
      )}
    </Card>
  );
}

function Takes({ name, clips, act }: { name: string; clips: string[]; act: Act }): JSX.Element {
  const remove = (id: string): unknown =>
    confirm(`Delete this take of “${name}”?`) && act(() => call("DELETE", `example?id=${id}`));
  return (
    <div class="row wrap">
      {clips.map((id, index) => (
        <span key={id} class="take">
          <Play path={`example?id=${id}`} name={`take ${index + 1} of ${name}`} act={act} />
          <small>{id.slice(0, 8)}</small>
          <button type="button" aria-label={`Delete take ${index + 1} of ${name}`} onClick={() => remove(id)}>
            ×
          </button>
        </span>
      ))}
    </div>
  );
}

export function Taught({ sounds, ignored, act }: { sounds: TaughtSound[]; ignored: string[]; act: Act }): JSX.Element {
  const forget = (label: string): unknown =>
    confirm(`Forget “${label}”? Its takes go to the trash.`) && act(() => call("DELETE", withLabel("sounds", label)));
  const summary = (label: string | null, count: number): JSX.Element => (
    <summary>
      <Name label={label} otherwise="ignored" /> <small>{count === 1 ? "1 take" : `${count} takes`}</small>
    </summary>
  );
  return (
    <Card
      title="Taught sounds"
      empty={sounds.length + ignored.length === 0 && "Nothing is taught yet, so every sound is unknown."}
    >
      {sounds.map(({ id, label, clips }) => (
        <details key={id}>
          {summary(label, clips.length)}
          <Takes name={label} clips={clips} act={act} />
          <NameForm
            name={`A new name for ${label}`}
            placeholder="New name"
            action="Rename"
            onName={(to) => act(() => call("PATCH", withLabel("sounds", label), { label: to }))}
          >
            <button type="button" onClick={() => forget(label)}>
              Forget
            </button>
          </NameForm>
        </details>
      ))}
      {ignored.length > 0 && (
        <details>
          {summary(null, ignored.length)}
          <Takes name="the ignored sounds" clips={ignored} act={act} />
        </details>
      )}
    </Card>
  );
}
