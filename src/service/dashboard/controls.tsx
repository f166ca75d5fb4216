// Small parts that several cards use.
import type { ComponentChildren, JSX } from "preact";
import type { TeachReport } from "../../runtime/lessons.ts";
import { play } from "./api.ts";
import type { Act } from "./robot.ts";

export function Card({
  title,
  empty,
  children,
}: {
  title: string;
  empty?: string | false;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {empty ? <p class="hint">{empty}</p> : children}
    </section>
  );
}

/** A label, or else one of Pinna's own words, in a frame that no label gets. */
export function Name({ label, otherwise }: { label: string | null; otherwise: string }): JSX.Element {
  return label === null ? <b class="own unknown">{otherwise}</b> : <b>{label}</b>;
}

export function Play({ path, name, act }: { path: string; name: string; act: Act }): JSX.Element {
  return (
    <button type="button" class="play" aria-label={`Play ${name}`} onClick={() => act(() => play(path))}>
      ▶
    </button>
  );
}

interface NameFormProps {
  name: string;
  placeholder: string;
  action: string;
  onName(label: string): void;
  children?: ComponentChildren;
}

/** A label to type, with the taught ones offered. */
export function NameForm({ name, placeholder, action, onName, children }: NameFormProps): JSX.Element {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    onName(new FormData(form).get("label") as string);
    form.reset();
  };
  return (
    <form class="row" onSubmit={submit}>
      <input
        name="label"
        aria-label={name}
        placeholder={placeholder}
        list="labels"
        required
        maxLength={100}
        autocomplete="off"
        autocapitalize="none"
      />
      <button type="submit" class="primary">
        {action}
      </button>
      {children}
    </form>
  );
}

export function reportText({ taught: [{ label, examples }], advice, overruled }: TeachReport): string {
  const ignoring = overruled ? [] : ["That will be ignored from now on"];
  const learning = [`Learned “${label}” from ${examples} example${examples === 1 ? "" : "s"}`];
  return [...(label === null ? ignoring : learning), ...advice].join(". ");
}
