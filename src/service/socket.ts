// The service answers on a Unix socket in its store, which is how the other commands find it.
// Whoever may use the store may use the socket, so it needs no token.
import { closeSync, existsSync, openSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { codeOf, type ErrorCode, PinnaError } from "../errors.ts";
import { messagesIn } from "./server-sent-events.ts";

export const SOCKET = "service.sock";

/** A socket's path may be only 107 bytes long, so it is reached through a descriptor of its folder. */
export function socketPath(folder: number): string {
  return `/proc/self/fd/${folder}/${SOCKET}`;
}

async function textOf(response: IncomingMessage): Promise<string> {
  return (await import("node:stream/consumers")).text(response);
}

export class ServiceClient {
  readonly #store: string;

  private constructor(store: string) {
    this.#store = store;
  }

  /** The service that is running on this store, if there is one. */
  static async find(store: string): Promise<ServiceClient | undefined> {
    if (!existsSync(join(store, SOCKET))) return undefined;
    const client = new ServiceClient(store);
    try {
      await client.json("GET", "/api/status");
      return client;
    } catch (error) {
      if (codeOf(error) === "ECONNREFUSED" || codeOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }

  async send(method: string, path: string, body?: object, signal?: AbortSignal): Promise<IncomingMessage> {
    const { request } = await import("node:http");
    const folder = openSync(this.#store, "r");
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request({ socketPath: socketPath(folder), method, path, signal, agent: false }, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body));
    }).finally(() => closeSync(folder));
    if (response.statusCode === 200) return response;
    const { code, error }: { code: ErrorCode; error: string } = JSON.parse(await textOf(response));
    throw new PinnaError(code, error);
  }

  async json<Result>(method: string, path: string, body?: object): Promise<Result> {
    return JSON.parse(await textOf(await this.send(method, path, body)));
  }

  /** The messages of an event stream, until it ends. */
  async *stream<Message>(
    method: string,
    path: string,
    body: object | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<Message> {
    yield* messagesIn<Message>((await this.send(method, path, body, signal)).setEncoding("utf8"));
  }
}
