import { type JSX, render } from "preact";
import { setToken } from "./api.ts";
import { connect, connection, keepConnected, type RobotState, robot } from "./connection.ts";
import { Icon } from "./controls.tsx";
import { takesText } from "./format.ts";
import { Heard } from "./listen/heard.tsx";
import { Live } from "./listen/live.tsx";
import { Timeline } from "./listen/timeline.tsx";
import { type Screen, screen, TABS } from "./navigation.ts";
import { Sheet, ToastBar } from "./overlays.tsx";
import { Backup, Health, Settings } from "./settings.tsx";
import { SoundMap } from "./sounds/map.tsx";
import { Taught } from "./sounds/taught.tsx";
import { Trash } from "./sounds/trash.tsx";
import { useStore } from "./store.ts";
import { cancelled } from "./teach/actions.ts";
import { TeachScreen } from "./teach/screen.tsx";
import { Unlock } from "./unlock.tsx";

type Connection = ReturnType<typeof connection.get>;

const MICROPHONE_FAULTS: Record<string, string> = {
  deaf: "Not hearing: the microphone is missing or has stopped. Check that it is plugged in. The robot keeps trying.",
  silent: "Not hearing: the microphone gives only silence. Check its wiring, and that it is not switched off.",
};

function faultOf(link: Connection, state?: RobotState): string | undefined {
  if (link === "lost") return "The robot does not answer. Trying again…";
  if (link === "open" && !state) return "The robot answers, but cannot read its sounds. Its storage may be damaged.";
  return link === "open" ? MICROPHONE_FAULTS[state?.status.microphone.state ?? ""] : undefined;
}

function conditionOf(link: Connection, state?: RobotState): string {
  if (link !== "open" || !state) return { lost: "no answer", locked: "locked" }[link as string] ?? "connecting";
  if (faultOf(link, state)) return "not hearing";
  return state.status.muteHeld || state.status.mutedSeconds > 0 ? "muted" : "listening";
}

function Banners({ state: { status, teaching: draft } }: { state: RobotState }): JSX.Element {
  return (
    <>
      {status.learning && (
        <p class="floating">
          Learning the taught sounds: {status.learning.done} of {status.learning.total}
        </p>
      )}
      {draft && draft.state !== "taught" && draft.takes.length > 0 && (
        <p class="banner row wrap">
          <span class="grow">
            Nothing was taught yet. {takesText(draft.takes.length)} of{" "}
            {draft.label === null ? "noise" : `“${draft.label}”`} can still be used.
          </span>
          <a class="button" href="#teach">
            Continue
          </a>
        </p>
      )}
    </>
  );
}

/** A phone shows one tab's cards at a time, and a wide window all of them. */
function Home({ state, tab }: { state: RobotState; tab: Screen }): JSX.Element {
  const { sounds } = state.sounds;
  const teach = (
    <a class="button primary teach" href="#teach">
      <Icon name="plus" /> Teach a sound
    </a>
  );
  return (
    <>
      <Banners state={state} />
      <main class={`home on-${tab}`}>
        <div class="listen wide">
          <Live state={state} />
          {teach}
        </div>
        <div class="listen">
          <Heard recent={state.recent} groups={state.unknown} sounds={sounds} />
        </div>
        <div>
          <div class="sounds">
            {teach}
            <Taught list={state.sounds} general={state.status.sensitivity} />
          </div>
          <div class="listen">
            <Timeline timeline={state.history} sounds={sounds} />
          </div>
          <div class="sounds">
            <Trash trash={state.trash} />
          </div>
        </div>
        <div>
          <div class="sounds">
            <SoundMap state={state} />
          </div>
          <div class="robot">
            <Settings status={state.status} />
            <Backup name={state.status.name} />
            <Health status={state.status} />
          </div>
        </div>
      </main>
      <nav>
        {Object.entries(TABS).map(([name, title]) => (
          <a key={name} href={`#${name}`} aria-current={name === tab ? "page" : undefined}>
            <Icon name={name as keyof typeof TABS} />
            {title}
          </a>
        ))}
      </nav>
    </>
  );
}

function Page(): JSX.Element {
  const [link, known, shown, dropped] = [useStore(connection), useStore(robot), useStore(screen), useStore(cancelled)];
  // A draft that was cancelled is gone for the owner, even if the robot has not heard of that yet.
  const state = known && known.teaching?.id === dropped?.id ? { ...known, teaching: null } : known;
  const [fault, condition] = [faultOf(link, state), conditionOf(link, state)];
  if (state && shown === "teach" && link !== "locked") return <TeachScreen state={state} fault={fault} />;
  return (
    <>
      <header class="row">
        <h1 class="grow">
          Pinna <span>{state?.status.name}</span>
        </h1>
        <span class={`state ${fault ? "bad" : condition}`}>{condition}</span>
      </header>
      {fault && (
        <p class="banner bad" role="alert">
          {fault}
        </p>
      )}
      {link === "locked" ? <Unlock /> : state && <Home state={state} tab={shown} />}
    </>
  );
}

/** A link may carry the token after a #, which browsers never send. Returns whether this one did. */
function takeTokenFromLink(): boolean {
  if (!location.hash.startsWith("#token=")) return false;
  setToken(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token") as string);
  history.replaceState(null, "", location.pathname);
  return true;
}

takeTokenFromLink();
// In a tab that already shows the page, such a link loads nothing.
addEventListener("hashchange", () => takeTokenFromLink() && connect());
keepConnected();
render(
  <>
    <Page />
    <Sheet />
    <ToastBar />
  </>,
  document.body,
);
