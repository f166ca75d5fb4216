// Doing something for the owner, and saying what came of it in the page's own words.
import { codeOf, type ErrorCode, PinnaError } from "../../errors.ts";
import { differenceLines } from "../difference.ts";
import { call, withQuery } from "./api.ts";
import { refresh, robot } from "./connection.ts";
import { createStore } from "./store.ts";

export interface Toast {
  text: string;
  /** Only one without a kind goes away by itself. */
  kind?: "busy" | "failed";
  undo?(): unknown;
}

/** What to say for an error's code. The service's own messages are for programs and terminals. */
export type Explanations = Partial<Record<ErrorCode | "unauthorised", string>>;

const BUSY_AFTER_MS = 400;
const EXPLANATIONS: Explanations = {
  "invalid-argument": "That name cannot be used. Try another, on one line.",
  "bad-audio": "That recording holds no sound that the robot can use.",
  "no-such-sound": "That is no longer there.",
  "nothing-taught": "Nothing is taught yet.",
  "nothing-to-undo": "There is nothing to undo.",
  "bad-store": "The robot could not use its storage, which may be full or damaged. Nothing was changed.",
  "store-locked": "Another program is changing the sounds. Try again in a moment.",
  microphone: "The robot's microphone is not working. Check that it is plugged in.",
  "over-limit": "That is more than the robot can hold. Forget some sounds or takes first.",
  "over-budget": "The robot has too little memory for that. Forget some sounds or takes first.",
  busy: "The robot is busy with something else. Try again in a moment.",
  unauthorised: "The robot's token has changed. Reload the page.",
};

export const toast = createStore<Toast | undefined>(undefined);

export function explain(error: unknown, own: Explanations = {}): string {
  if (!(error instanceof PinnaError)) return "The robot did not answer. Check the connection, and try again.";
  return { ...EXPLANATIONS, ...own }[codeOf(error) as ErrorCode] ?? "The robot could not do that. Try again.";
}

/** Shows the toast that `work` returns, or why it failed. */
export async function act(work: () => Promise<Toast | undefined>, explanations?: Explanations): Promise<void> {
  const timer = setTimeout(() => toast.set({ text: "Working…", kind: "busy" }), BUSY_AFTER_MS);
  const outcome = await work().catch((error): Toast => ({ text: explain(error, explanations), kind: "failed" }));
  clearTimeout(timer);
  toast.set(outcome);
}

/** Takes back the last change to the store. With `change`, only if that is still the last. */
export function undo(change?: string): Promise<void> {
  return act(
    async () => {
      const lines = differenceLines(await call("POST", withQuery("undo", change ? { change } : {})));
      await refresh();
      return { text: `${lines.join(". ")}.` };
    },
    change ? { "nothing-to-undo": "Something else has changed since, so that was not undone." } : {},
  );
}

/** Changes the store, shows the text that `work` returns, and offers to undo it if anything did change. */
export function changeStore(work: () => Promise<string>, explanations?: Explanations): Promise<void> {
  const lastChange = (): string | undefined => robot.get()?.sounds.change;
  return act(async () => {
    const [before, text] = [lastChange(), await work()];
    await refresh();
    const after = lastChange();
    return { text, undo: after === before ? undefined : () => undo(after) };
  }, explanations);
}
