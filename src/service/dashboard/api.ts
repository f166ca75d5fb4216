// Calls to the service. The token goes in a header and never in a cookie, so no other page can borrow it.
import { PinnaError } from "../../errors.ts";
import { messagesIn } from "../server-sent-events.ts";

const TOKEN = "pinna-token";

export function setToken(token: string): void {
  localStorage.setItem(TOKEN, token.replace(/[^\x21-\x7e]/g, ""));
}

export function hasToken(): boolean {
  return Boolean(localStorage.getItem(TOKEN));
}

/** A `Blob` is sent as it is, and any other body as JSON. */
export async function send(method: string, path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const headers = hasToken() ? { authorization: `Bearer ${localStorage.getItem(TOKEN)}` } : undefined;
  const content = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(`api/${path}`, { method, headers, body: content, signal });
  if (response.ok) return response;
  const { code, error } = await response.json();
  throw new PinnaError(code, error);
}

export async function call<Result>(...request: Parameters<typeof send>): Promise<Result> {
  return (await send(...request)).json();
}

export function withQuery(path: string, query: Record<string, string>): string {
  return `${path}?${new URLSearchParams(query)}`;
}

async function* chunksOf(...request: Parameters<typeof send>): AsyncGenerator<string> {
  const reader = ((await send(...request)).body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

export function stream<Message>(...request: Parameters<typeof send>): AsyncGenerator<Message> {
  return messagesIn(chunksOf(...request));
}
