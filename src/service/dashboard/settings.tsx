// The cards about the robot as a whole: its settings, its backups and its health.
import type { JSX } from "preact";
import type { Status } from "../messages.ts";
import { act, changeStore } from "./actions.ts";
import { call, send } from "./api.ts";
import { refresh } from "./connection.ts";
import { Button, Card, FileButton, Slider, Switch } from "./controls.tsx";
import { percent, takesText } from "./format.ts";

/** A Raspberry Pi slows itself down from here. */
const HOT_CELSIUS = 80;
/** How long a download may take to begin. */
const DOWNLOAD_MS = 60_000;

/** These settings are not in the store, so they are undone by setting the value from `before`. */
function setSensitivity(value: number, before?: number): Promise<void> {
  return act(async () => {
    await call("PUT", "sensitivity", { value });
    await refresh(["status"]);
    return {
      text: `Sensitivity is ${percent(value)}.`,
      undo: before === undefined ? undefined : () => setSensitivity(before),
    };
  });
}

function setMute(held: boolean, seconds: number, before?: Status): Promise<void> {
  return act(async () => {
    await call("POST", "mute", { held, seconds });
    await refresh(["status"]);
    const text = held || seconds > 0 ? "Muted. The robot reports no sound." : "The robot listens again.";
    return { text, undo: before && (() => setMute(before.muteHeld, before.mutedSeconds)) };
  });
}

export function Settings({ status }: { status: Status }): JSX.Element {
  const { sensitivity, muteHeld, mutedSeconds } = status;
  return (
    <Card title="Settings">
      <Slider title="Sensitivity" value={sensitivity} onChange={(value) => setSensitivity(value, sensitivity)} />
      <p class="hint">Higher names more sounds, and more of them wrongly. Each sound can also have its own.</p>
      <Switch title="Mute" value={muteHeld || mutedSeconds > 0} onChange={(on) => setMute(on, 0, status)} />
      {mutedSeconds > 0 && <p class="hint">A program has muted it for {Math.ceil(mutedSeconds)} s more.</p>}
    </Card>
  );
}

function download(robotName: string): Promise<void> {
  return act(
    async () => {
      const href = URL.createObjectURL(await (await send("GET", "backup")).blob());
      const name = `${robotName}-${new Date().toISOString().slice(0, 10)}.pinna`;
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
      return { text: `The backup is ${name} among your downloads.` };
    },
    {
      "nothing-taught": "Nothing is taught yet, so there is nothing to back up.",
      "bad-store": "No backup was made: the robot's storage is full, or one of its takes is damaged.",
    },
  );
}

function restore(file: File): Promise<void> {
  const unfit = "That file is not a whole Pinna backup. Nothing was changed.";
  return changeStore(
    async () => {
      const { added } = await call<{ added: number }>("POST", "backup", file);
      return added > 0 ? `Restored ${takesText(added)}.` : "The robot already has all that is in that backup.";
    },
    { "invalid-argument": unfit, "bad-audio": unfit },
  );
}

export function Backup({ name }: { name: string }): JSX.Element {
  return (
    <Card title="Backup">
      <p class="hint">One file holds every taught sound. Restoring adds what the robot lacks, and removes nothing.</p>
      <div class="buttons">
        <Button onClick={() => download(name)}>Back up</Button>
        <FileButton onFiles={([file]) => restore(file)}>Restore a backup</FileButton>
      </div>
    </Card>
  );
}

export function Health({ status }: { status: Status }): JSX.Element {
  const { microphone, latencyMs, celsius, underVoltage, throttled, mqtt, fingerprint } = status;
  const hot = (celsius ?? 0) >= HOT_CELSIUS;
  /** A name, its value if the robot reports one, and whether it calls for attention. */
  const rows: [string, string | false | undefined, boolean?][] = [
    ["Microphone", microphone.state === "deaf" ? "not working" : microphone.state, microphone.state !== "listening"],
    ["Recognition", latencyMs === undefined ? "none yet" : `${latencyMs.toFixed(1)} ms`],
    ["Memory", `${status.rssMb.toFixed(0)} MB`],
    ["Temperature", celsius === undefined ? "not reported" : `${celsius.toFixed(0)} °C${hot ? ", too hot" : ""}`, hot],
    ["Power", underVoltage ? "under-voltage: use a stronger supply" : underVoltage === false && "good", underVoltage],
    ["Speed", throttled && "slowed by heat or low voltage", true],
    ["MQTT", mqtt, mqtt === "disconnected"],
    ["Board", `${status.board}, ${status.simd}`],
    ["Certificate", fingerprint?.replaceAll(":", " ")],
  ];
  return (
    <Card title="Health">
      <dl>
        {rows
          .filter(([, value]) => value)
          .map(([name, value, bad]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd class={bad ? "fault" : undefined}>{value}</dd>
            </div>
          ))}
      </dl>
    </Card>
  );
}
