// Calls to the service. The token goes in a header and never in a cookie, so no other page can borrow it.
import { PinnaError } from "../../errors.ts";
import { messagesIn } from "../server-sent-events.ts";

const TOKEN = "pinna-token";
/** The service sends something at least every 10 s. */
const SILENCE_MS = 25_000;

export function setToken(token: string): void {
  localStorage.setItem(TOKEN, token.replace(/[^\x21-\x7e]/g, ""));
}

export function hasToken(): boolean {
  return Boolean(localStorage.getItem(TOKEN));
}

async function send(method: string, path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const headers = hasToken() ? { authorization: `Bearer ${localStorage.getItem(TOKEN)}` } : undefined;
  const response = await fetch(`api/${path}`, { method, headers, body: body && JSON.stringify(body), signal });
  if (response.ok) return response;
  const { code, error } = await response.json();
  throw new PinnaError(code, error);
}

export async function call<Result>(method: string, path: string, body?: object): Promise<Result> {
  return (await send(method, path, body)).json();
}

export function withLabel(path: string, label: string): string {
  return `${path}?${new URLSearchParams({ label })}`;
}

async function* chunksOf(method: string, path: string, body?: object, signal?: AbortSignal): AsyncGenerator<string> {
  // A robot that loses power closes nothing, so the stream is given up when even its keep-alives stop.
  const silence = new AbortController();
  signal?.addEventListener("abort", () => silence.abort());
  const expect = <Result>(next: Promise<Result>): Promise<Result> => {
    const timer = setTimeout(() => silence.abort(new Error("The robot does not answer")), SILENCE_MS);
    return next.finally(() => clearTimeout(timer));
  };
  const response = await expect(send(method, path, body, silence.signal));
  const reader = (response.body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  for (let next = await expect(reader.read()); !next.done; next = await expect(reader.read())) yield next.value;
}

export function stream<Message>(...request: Parameters<typeof send>): AsyncGenerator<Message> {
  return messagesIn(chunksOf(...request));
}

const player = new Audio();

export async function play(path: string): Promise<void> {
  const blob = await (await send("GET", path)).blob();
  // The robot would otherwise hear the phone, and count that as one more of the sound.
  await call("POST", "mute", { seconds: blob.size / 32000 + 0.5 });
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(blob);
  await player.play();
}
