// What the teaching screen asks of the robot. The draft lives there, so it outlasts a reload or a sleeping phone.
import { codeOf } from "../../../errors.ts";
import type { Draft } from "../../messages.ts";
import { type Explanations, explain, toast } from "../actions.ts";
import { call, stream, withQuery } from "../api.ts";
import { connection, refresh, robot } from "../connection.ts";
import { go } from "../navigation.ts";
import { createStore, type Store } from "../store.ts";

export const TAKES = 4;

/** A store that outlasts a reload. */
function kept<Value>(storage: Storage, key: string): Store<Value | undefined> {
  const store = createStore<Value | undefined>(JSON.parse(storage.getItem(key) ?? "null") ?? undefined);
  store.subscribe((value) => storage.setItem(key, JSON.stringify(value ?? null)));
  return store;
}

/** The draft that this tab works on, and whether the robot was asked to learn it. */
export const mine = kept<{ id: string; asked?: boolean }>(sessionStorage, "pinna-draft");
/** A draft that was cancelled, until the robot has confirmed that. */
export const cancelled = kept<{ id: string; asked?: boolean }>(localStorage, "pinna-cancelled");
/** The name that the screen opens with. */
export const proposed = createStore("");
/** Why the last step failed. */
export const problem = createStore("");
export const uploading = createStore(false);

let request = new AbortController();

/** Ends the request that is under way. The robot then stops recording or learning, and keeps the takes. */
export function stop(): void {
  request.abort();
}

/** Runs one step in place of the one before. */
async function step(work: (signal: AbortSignal) => Promise<unknown>, explanations?: Explanations): Promise<void> {
  stop();
  request = new AbortController();
  const { signal } = request;
  problem.set("");
  await work(signal).catch((error) => signal.aborted || problem.set(explain(error, explanations)));
  await refresh(["teaching", "sounds"]);
}

export function teachMore(label: string): void {
  proposed.set(label);
  go("teach");
}

/** Begins a draft, and fills it from `files` or else from the microphone. */
export async function begin(label: string | null, files?: File[]): Promise<void> {
  let draft: Draft | undefined;
  await step(async (signal) => {
    await sendCancellation();
    draft = await call<Draft>("POST", "teaching", { label }, signal);
  });
  if (draft) await (files ? addFiles(draft, files) : record(draft, TAKES));
}

export function record({ id }: Draft, takes: number, replace?: number, keepClipped?: true): Promise<void> {
  const body = { takes, replace, keepClipped };
  return step(
    async (signal) => {
      // Each change also comes on the page's event stream. This one only has to stay open.
      for await (const _ of stream("POST", withQuery("teaching/record", { draft: id }), body, signal));
    },
    { busy: "The robot is recording for someone else. Try again in a moment." },
  );
}

export function stopRecording({ id }: Draft): Promise<void> {
  return step((signal) => call("DELETE", withQuery("teaching/record", { draft: id }), undefined, signal));
}

export async function addFiles({ id }: Draft, files: File[]): Promise<void> {
  const faults: string[] = [];
  // Several files are a take each, even if each holds a slow pattern that looks like a series.
  const path = withQuery("teaching/take", { draft: id, ...(files.length > 1 && { whole: "" }) });
  uploading.set(true);
  await step(async (signal) => {
    for (const file of files) {
      await call("POST", path, file, signal).catch((error) => {
        signal.throwIfAborted();
        faults.push(
          explain(error, {
            "bad-audio": `The robot found no sound in “${file.name}” that it can hear, or cannot read such a file.`,
            "over-limit": `“${file.name}” is too much: one teaching holds 50 takes and 5 minutes, and a file 48 MB.`,
          }),
        );
      });
    }
    problem.set([...new Set(faults)].join(" "));
  });
  uploading.set(false);
}

/** A recording that is under way goes on. */
export async function drop({ id }: Draft, take: number): Promise<void> {
  await call("DELETE", withQuery("teaching/take", { draft: id, id: String(take) })).catch((error) =>
    problem.set(explain(error)),
  );
  await refresh(["teaching"]);
}

export function learn({ id }: Draft): Promise<void> {
  mine.set({ id, asked: true });
  return step((signal) => call("POST", withQuery("teaching/learn", { draft: id }), undefined, signal));
}

async function sendCancellation(): Promise<void> {
  const draft = cancelled.get();
  if (!draft) return;
  const confirmed = await call("DELETE", withQuery("teaching", { draft: draft.id })).then(
    () => true,
    (error) => (codeOf(error) === "no-such-sound" ? false : undefined),
  );
  if (confirmed === undefined) return;
  await refresh();
  if (cancelled.get() !== draft) return;
  cancelled.set(undefined);
  // A robot that has restarted no longer knows whether it had learned the draft.
  if (draft.asked)
    toast.set({
      text: confirmed ? "Nothing was taught." : "The robot had restarted. See under Sounds whether it learned that.",
    });
}

/** Leaves the screen. If the robot cannot be told now, it is told as soon as it answers again. */
export function cancel(draft: Draft): void {
  const asked = mine.get()?.asked || draft.state === "learning" || draft.state === "taught";
  stop();
  cancelled.set({ id: draft.id, asked });
  leave();
  toast.set(
    asked ? { text: "Cancelling, as soon as the robot answers…", kind: "busy" } : { text: "Nothing was taught." },
  );
  sendCancellation();
}

export function leave(): void {
  mine.set(undefined);
  go("listen");
}

/** When the screen is left in any way, only a draft with takes to go on from is kept for the next visit. */
export function tidyUp(): void {
  const draft = robot.get()?.teaching;
  stop();
  proposed.set("");
  problem.set("");
  if (!draft || draft.id !== mine.get()?.id) return;
  if (draft.takes.length === 0) {
    cancelled.set({ id: draft.id });
    sendCancellation();
  }
  if (draft.takes.length === 0 || draft.state === "taught") mine.set(undefined);
}

connection.subscribe((state) => state === "open" && sendCancellation());
