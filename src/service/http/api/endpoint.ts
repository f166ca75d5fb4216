// One call of the HTTP API, described so that both the server and the OpenAPI file can be made from it.
import * as v from "valibot";
import { about } from "../../messages.ts";
import type { Robot } from "../../robot.ts";
import type { Exchange } from "../exchange.ts";

/** A body or a reply that is not JSON, by its media type. The handler reads or sends it through the exchange. */
export interface Binary {
  mediaType: string;
  /** Another type that a body may have. */
  orMediaType?: string;
}

/** A reply of server-sent events, each of which fits this schema. The handler pushes them through the exchange. */
export interface EventStream {
  events: v.GenericSchema;
}

type Schema = v.GenericSchema<unknown, unknown>;
type Parsed<Given> = Given extends Schema ? v.InferOutput<Given> : undefined;
type Awaitable<Value> = Value | Promise<Value>;

export interface Endpoint<
  Query extends Schema | undefined = Schema | undefined,
  Body extends Schema | Binary | undefined = Schema | Binary | undefined,
  Reply extends Schema | Binary | EventStream = Schema | Binary | EventStream,
> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  summary: string;
  /** An object schema whose inputs are all strings. */
  query?: Query;
  body?: Body;
  reply: Reply;
  /** Which bound on simultaneous calls it counts against, if any. */
  limit?: "work" | "streams" | "backup";
  handle(
    robot: Robot,
    call: { query: Parsed<Query>; body: Parsed<Body>; exchange: Exchange },
  ): Awaitable<Reply extends Schema ? v.InferOutput<Reply> : void>;
}

/** Checks a handler against its schemas. */
export function endpoint<
  Reply extends Schema | Binary | EventStream,
  Query extends Schema | undefined = undefined,
  Body extends Schema | Binary | undefined = undefined,
>(description: Endpoint<Query, Body, Reply>): Endpoint {
  return description as Endpoint;
}

export const DONE = { ok: true } as const;
export const AUDIO_FILE: Binary = { mediaType: "audio/*" };
/** It is served with byte ranges. */
export const WAV: Binary = { mediaType: "audio/wav" };

export const Label = about(v.nullable(v.string()), "Null to ignore");
/** A whole number in a query. */
export const Digits = v.pipe(v.string(), v.regex(/^\d{1,15}$/, "give a whole number"));
