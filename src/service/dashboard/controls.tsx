// Small parts that several screens use.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { spectrum } from "./connection.ts";
import { percent } from "./format.ts";
import { playing, togglePlaying } from "./player.ts";
import { useStore } from "./store.ts";

/** Paths on a grid of 24. */
const ICONS = {
  play: "M8 5.5v13l11-6.5z",
  stop: "M7 7h10v10H7z",
  close: "M6 6l12 12M18 6 6 18",
  plus: "M12 5v14M5 12h14",
  listen: "M4 10v4M8 7v10M12 4v16M16 8v8M20 11v2",
  sounds: "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
  robot: "M5 8h14v11H5zM12 8V4M9 12.5v1.5M15 12.5v1.5M2 12v3M22 12v3",
};

export function Icon({ name }: { name: keyof typeof ICONS }): JSX.Element {
  return (
    <svg class={`icon ${name}-icon`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface CardProps {
  title: string;
  /** What to say in place of the content. */
  empty?: string | false;
  children?: ComponentChildren;
}

export function Card({ title, empty, children }: CardProps): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {empty ? <p class="hint">{empty}</p> : children}
    </section>
  );
}

/** A label, or else one of Pinna's own words, in a frame that no label gets. */
export function Name({ label, otherwise }: { label: string | null; otherwise: string }): JSX.Element {
  return label === null ? <b class="own">{otherwise}</b> : <b>{label}</b>;
}

interface ButtonProps {
  onClick(): unknown;
  kind?: "primary" | "danger" | "round" | "quiet";
  /** For a button whose content does not say all. */
  name?: string;
  children: ComponentChildren;
}

export function Button({ onClick, kind, name, children }: ButtonProps): JSX.Element {
  return (
    <button type="button" class={kind} aria-label={name} onClick={() => onClick()}>
      {children}
    </button>
  );
}

/** `children` is a picture of the recording, if there is one. */
export function Play({
  path,
  name,
  children,
}: {
  path: string;
  name: string;
  children?: ComponentChildren;
}): JSX.Element {
  const active = useStore(playing) === path;
  return (
    <button
      type="button"
      class={children ? "thumbnail" : "round play"}
      aria-label={`${active ? "Stop" : "Play"} ${name}`}
      onClick={() => togglePlaying(path)}
    >
      {children}
      <Icon name={active ? "stop" : "play"} />
    </button>
  );
}

interface FileButtonProps {
  accept?: string;
  multiple?: boolean;
  onFiles(files: File[]): unknown;
  children: ComponentChildren;
}

export function FileButton({ accept, multiple, onFiles, children }: FileButtonProps): JSX.Element {
  const choose = (input: HTMLInputElement): void => {
    const files = [...(input.files ?? [])];
    input.value = ""; // so that the same file can be chosen again
    if (files.length > 0) onFiles(files);
  };
  return (
    <label class="button">
      {children}
      <input type="file" accept={accept} multiple={multiple} onChange={(event) => choose(event.currentTarget)} />
    </label>
  );
}

export function NameField({
  title,
  value,
  onInput,
}: {
  title: string;
  value: string;
  onInput(text: string): void;
}): JSX.Element {
  return (
    <label class="field">
      {title}
      <input
        value={value}
        required
        pattern=".*\S.*"
        maxLength={100}
        autocomplete="off"
        autocapitalize="none"
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}

/** What the owner has just chosen, until `save` has ended, and from then on the robot's own value again. */
function usePending<Value>(value: Value, save: (value: Value) => Promise<unknown>) {
  const [pending, setPending] = useState<Value>();
  const commit = (chosen: Value): void => {
    setPending(chosen);
    save(chosen).finally(() => setPending((now) => (now === chosen ? undefined : now)));
  };
  return { shown: pending ?? value, setPending, commit };
}

interface SettingProps<Value> {
  title: string;
  value: Value;
  onChange(value: Value): Promise<unknown>;
}

export function Slider({ title, value, onChange }: SettingProps<number>): JSX.Element {
  const { shown, setPending, commit } = usePending(value, onChange);
  return (
    <label class="field slider">
      {title} <small aria-hidden="true">{percent(shown)}</small>
      <input
        type="range"
        min="0.05"
        max="0.95"
        step="0.05"
        value={shown}
        onInput={({ currentTarget }) =>
          setPending(currentTarget.valueAsNumber === value ? undefined : currentTarget.valueAsNumber)
        }
        onChange={({ currentTarget }) => commit(currentTarget.valueAsNumber)}
      />
    </label>
  );
}

export function Switch({ title, value, onChange }: SettingProps<boolean>): JSX.Element {
  const { shown, commit } = usePending(value, onChange);
  return (
    <label class="switch">
      {title}
      <input type="checkbox" checked={shown} onChange={({ currentTarget }) => commit(currentTarget.checked)} />
    </label>
  );
}

/** The left end of the meter, in dBFS. */
const QUIETEST = -80;

export function LevelMeter(): JSX.Element {
  const level = useStore(spectrum)?.level ?? -100;
  return (
    <label class="level">
      Level{" "}
      <meter
        min={QUIETEST}
        max={0}
        value={level}
        style={{ backgroundSize: `${Math.max(0, 100 * (1 - level / QUIETEST))}%` }}
      />
      <span>{level <= -100 ? "silent" : `${level} dB`}</span>
    </label>
  );
}
