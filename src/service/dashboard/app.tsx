import { type JSX, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hasToken, setToken } from "./api.ts";
import { Card } from "./controls.tsx";
import { Recent, Unknown } from "./heard.tsx";
import { Live } from "./live.tsx";
import { Health, SoundMap } from "./overview.tsx";
import { type Act, type Robot, useRobot } from "./robot.ts";
import { Taught, Teach } from "./taught.tsx";
import { Trash } from "./trash.tsx";

const NOTICE_MS = 8000;

function Unlock(): JSX.Element {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    setToken(new FormData(event.currentTarget as HTMLFormElement).get("token") as string);
    location.reload();
  };
  return (
    <Card title="This robot needs its token">
      {hasToken() && <p class="fault">That token is not the right one.</p>}
      <form class="row" onSubmit={submit}>
        <input name="token" type="password" aria-label="Token" required />
        <button type="submit" class="primary">
          Unlock
        </button>
      </form>
      <p class="hint">On a Pinna card, it is in pinna-status.txt on the boot partition.</p>
    </Card>
  );
}

function faultOf({ connection, status }: Robot): string | undefined {
  if (connection === "lost") return "The robot does not answer. Trying again…";
  return status && status.microphone.state !== "listening" ? `Not hearing: ${status.microphone.message}` : undefined;
}

function App(): JSX.Element {
  const robot = useRobot();
  const [notice, setNotice] = useState<{ text: string; failed?: boolean }>();
  useEffect(() => {
    const timer = setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  const act: Act = (work) =>
    work().then(
      (text) => setNotice(typeof text === "string" ? { text } : undefined),
      (error: Error) => setNotice({ text: error.message, failed: true }),
    );
  const { connection, status, sounds } = robot;
  const [fault, labels] = [faultOf(robot), sounds.map(({ label }) => label)];
  return (
    <>
      <header class="row">
        <h1 class="grow">
          Pinna <span>{status?.name}</span>
        </h1>
        {connection !== "locked" && (
          <span class={`state ${fault ? "bad" : ""}`}>
            {fault ? "not hearing" : !status ? "connecting" : status.mutedSeconds > 0 ? "muted" : "listening"}
          </span>
        )}
      </header>
      {fault && (
        <p class="banner" role="alert">
          {fault}
        </p>
      )}
      {status?.learning && (
        <p class="banner learning">
          Learning the taught sounds: {status.learning.stage}, {status.learning.done} of {status.learning.total}
        </p>
      )}
      {connection === "locked" ? (
        <Unlock />
      ) : (
        <main>
          <Live recent={robot.recent} />
          <div>
            <Recent recent={robot.recent} labels={labels} act={act} />
            <Unknown groups={robot.groups} act={act} />
          </div>
          <div>
            <Teach act={act} />
            <Taught sounds={sounds} ignored={robot.ignored} act={act} />
            <Trash trash={robot.trash} act={act} />
          </div>
          <div>
            <SoundMap points={robot.map} />
            {status && <Health status={status} act={act} />}
          </div>
        </main>
      )}
      <datalist id="labels">
        {labels.map((label) => (
          <option key={label} value={label} />
        ))}
      </datalist>
      <output class={notice?.failed ? "failed" : ""}>{notice?.text}</output>
    </>
  );
}

// A link may carry the token after a #, which browsers never send.
if (location.hash.startsWith("#token=")) {
  setToken(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token") as string);
  history.replaceState(null, "", location.pathname);
}
render(<App />, document.body);
