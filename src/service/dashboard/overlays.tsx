// What lies over the page: the toast that reports a change, and the sheet that asks a question.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { toast } from "./actions.ts";
import { Button, Icon } from "./controls.tsx";
import { createStore, useStore } from "./store.ts";

const TOAST_MS = 12_000;

export const sheet = createStore<{ title: string; content: ComponentChildren } | undefined>(undefined);

/** Wraps an answer to a sheet's question, so that it also closes the sheet. */
export function closingSheet<Given extends unknown[]>(answer: (...given: Given) => unknown): (...given: Given) => void {
  return (...given) => {
    sheet.set(undefined);
    answer(...given);
  };
}

export function Sheet(): JSX.Element | null {
  const [shown, dialog] = [useStore(sheet), useRef<HTMLDialogElement>(null)];
  useLayoutEffect(() => void (dialog.current?.open === false && dialog.current.showModal()));
  if (!shown) return null;
  return (
    <dialog ref={dialog} aria-label={shown.title} onClose={() => sheet.set(undefined)}>
      <div class="row">
        <h2 class="grow">{shown.title}</h2>
        <Button kind="round" name="Close" onClick={() => dialog.current?.close()}>
          <Icon name="close" />
        </Button>
      </div>
      {shown.content}
    </dialog>
  );
}

export function ToastBar(): JSX.Element {
  const shown = useStore(toast);
  useEffect(() => {
    const timer = shown && !shown.kind ? setTimeout(() => toast.set(undefined), TOAST_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <output class={`toast ${shown?.kind ?? ""}`}>
      {shown && <span>{shown.text}</span>}
      {shown?.undo && <Button onClick={shown.undo}>Undo</Button>}
      {shown && (
        <Button kind="round" name="Dismiss" onClick={() => toast.set(undefined)}>
          <Icon name="close" />
        </Button>
      )}
    </output>
  );
}
