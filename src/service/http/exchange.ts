// One request and its response, within limits.
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import type * as v from "valibot";
import { messageOf, PinnaError } from "../../errors.ts";
import { checkedJson } from "../../schema.ts";

const MOST_JSON_BYTES = 1 << 16;
/** A client that has this much waiting for it is dropped, so that it cannot hold up anything. */
const MOST_WAITING_BYTES = 1 << 18;
const KEEP_ALIVE_MS = 10_000;
/** The connection is closed if a body has not arrived by then. */
const BODY_MS = 120_000;

const STATUSES: Record<string, number> = {
  "invalid-argument": 400,
  "bad-audio": 400,
  unauthorised: 401,
  forbidden: 403,
  "not-found": 404,
  "no-such-sound": 404,
  "nothing-taught": 409,
  "nothing-to-undo": 409,
  "over-limit": 413,
  "bad-range": 416,
  busy: 429,
  microphone: 503,
  "store-locked": 503,
  "bad-store": 507,
  "over-budget": 507,
};

/** A refusal that only HTTP has. */
export class Refusal extends Error {
  readonly code: "unauthorised" | "forbidden" | "not-found" | "bad-range";

  constructor(code: Refusal["code"], message: string) {
    super(message);
    this.code = code;
  }
}

export class Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** Aborts when the response ends or the client goes. */
  readonly closed: AbortSignal;
  readonly #deadline: NodeJS.Timeout;

  constructor(request: IncomingMessage, response: ServerResponse, bodyMs = BODY_MS) {
    this.#deadline = setTimeout(() => request.complete || request.destroy(), bodyMs).unref();
    request.on("close", () => clearTimeout(this.#deadline));
    const closing = new AbortController();
    response.on("close", () => closing.abort());
    this.request = request;
    this.response = response;
    this.closed = closing.signal;
  }

  get path(): string {
    return (this.request.url ?? "").split("?")[0];
  }

  get query(): Record<string, string> {
    return Object.fromEntries(new URLSearchParams(this.request.url?.slice(this.path.length)));
  }

  /** If `patient`, the body may take any time, so long as it keeps coming. */
  async *body(mostBytes: number, { patient = false } = {}): AsyncGenerator<Buffer> {
    const tooLarge = new PinnaError("over-limit", `the body may be at most ${mostBytes} bytes`);
    if (Number(this.request.headers["content-length"]) > mostBytes) throw tooLarge;
    let size = 0;
    for await (const chunk of this.request.iterator({ destroyOnReturn: false })) {
      if (patient) this.#deadline.refresh();
      size += chunk.length;
      if (size > mostBytes) throw tooLarge;
      yield chunk;
    }
  }

  async json<Body>(schema: v.GenericSchema<unknown, Body>): Promise<Body> {
    return checkedJson(schema, await buffer(this.body(MOST_JSON_BYTES)), "the body");
  }

  send(type: string, content: string | Uint8Array, status = 200): void {
    this.response
      .writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(content) })
      .end(content);
  }

  /** Sends a WAV file, or the one range of its bytes that was asked for. Safari plays nothing without ranges. */
  sendAudio(wav: Buffer): void {
    const { response, request } = this;
    const [, from, to] = /^bytes=(\d*)-(\d*)$/i.exec(request.headers.range ?? "") ?? [];
    response.setHeader("accept-ranges", "bytes");
    // A range that makes no sense, or several, may be answered with the whole.
    if (!(from || to) || (from && to && Number(to) < Number(from))) {
      this.send("audio/wav", wav);
      return;
    }
    const start = from ? Number(from) : Math.max(0, wav.length - Number(to));
    const end = from && to ? Math.min(Number(to) + 1, wav.length) : wav.length;
    response.setHeader("content-range", `bytes ${start < end ? `${start}-${end - 1}` : "*"}/${wav.length}`);
    if (start >= end) throw new Refusal("bad-range", `the recording has only ${wav.length} bytes`);
    this.send("audio/wav", wav.subarray(start, end), 206);
  }

  sendJson(value: unknown, status = 200): void {
    this.send("application/json", JSON.stringify(value), status);
  }

  /** Sends a server-sent event, starting the stream if need be. */
  push(message: object): void {
    const { response } = this;
    if (response.destroyed) return;
    if (!response.headersSent) {
      response.writeHead(200, { "content-type": "text/event-stream" });
      const timer = setInterval(() => response.write(":\n\n"), KEEP_ALIVE_MS);
      response.on("close", () => clearInterval(timer));
    }
    response.write(`data: ${JSON.stringify(message)}\n\n`);
    if (response.writableLength > MOST_WAITING_BYTES) response.destroy();
  }

  fail(error: unknown): void {
    const code = error instanceof PinnaError || error instanceof Refusal ? error.code : "internal";
    if (this.response.headersSent) {
      this.push({ type: "error", code, error: messageOf(error) });
      this.response.end();
      return;
    }
    if (code === "unauthorised") this.response.setHeader("www-authenticate", "Bearer");
    this.sendJson({ code, error: messageOf(error) }, STATUSES[code] ?? 500);
  }
}
