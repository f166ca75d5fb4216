// The HTTP API as an OpenAPI document. Only scripts/openapi.ts and the tests import this.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ConversionConfig, type JsonSchema, toJsonSchema, toJsonSchemaDefs } from "@valibot/to-json-schema";
import type * as v from "valibot";
import { packageRoot } from "../../engine/load.ts";
import * as messages from "../messages.ts";
import type { Endpoint } from "./api/endpoint.ts";
import { ENDPOINTS } from "./routes.ts";

const NAMED = Object.fromEntries(Object.entries(messages).filter(([, value]) => "kind" in value)) as Record<
  string,
  v.GenericSchema
>;

const CONVERSION: ConversionConfig = {
  target: "draft-2020-12",
  typeMode: "input",
  overrideRef: ({ referenceId }) => `#/components/schemas/${referenceId}`,
};

/** A message that has a name is referred to by it. */
function schemaOf(schema: v.GenericSchema): JsonSchema {
  const { $schema, $defs, ...rest } = toJsonSchema(schema, { ...CONVERSION, definitions: NAMED });
  return rest;
}

function contentOf(payload: Endpoint["reply"]): object {
  if ("events" in payload) return { "text/event-stream": { schema: schemaOf(payload.events) } };
  if ("kind" in payload) return { "application/json": { schema: schemaOf(payload) } };
  const types = [payload.mediaType, payload.orMediaType ?? []].flat();
  return Object.fromEntries(types.map((type) => [type, { schema: { type: "string", format: "binary" } }]));
}

function parametersOf(query: v.GenericSchema): object[] {
  const { properties = {}, required = [] } = schemaOf(query);
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
}

/** Such as "postTeachingTake" for POST /api/teaching/take. */
function operationId({ method, path }: Endpoint): string {
  return method.toLowerCase() + path.replace("/api", "").replace(/\/(\w)/g, (_, letter) => letter.toUpperCase());
}

function operationOf(endpoint: Endpoint): object {
  const { summary, query, body, reply } = endpoint;
  const description =
    "events" in reply ? "Server-sent events. The data of each is JSON that fits the schema" : "Success";
  const ranged = "mediaType" in reply && reply.mediaType === "audio/wav";
  return {
    operationId: operationId(endpoint),
    summary,
    parameters: query && parametersOf(query),
    requestBody: body && { required: true, content: contentOf(body) },
    responses: {
      200: { description, content: contentOf(reply) },
      ...(ranged && { 206: { description: "The bytes that a Range header asked for", content: contentOf(reply) } }),
      default: { $ref: "#/components/responses/Failure" },
    },
  };
}

const HEALTH = {
  operationId: "getHealth",
  summary: "Whether the microphone is heard",
  security: [],
  responses: { 200: { description: "It is" }, 503: { description: "It is not" } },
};

export function openApiDocument(): object {
  const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
  const paths: Record<string, object> = { "/healthz": { get: HEALTH } };
  for (const endpoint of ENDPOINTS)
    paths[endpoint.path] = { ...paths[endpoint.path], [endpoint.method.toLowerCase()]: operationOf(endpoint) };
  return {
    openapi: "3.1.0",
    info: { title: "Pinna", description: "The HTTP API of `pinna serve`", version },
    servers: [
      { url: "http://127.0.0.1:7466" },
      { url: "https://{robot}:7466", variables: { robot: { default: "rover.local" } } },
    ],
    // A service on loopback may have no token.
    security: [{ token: [] }, {}],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Failure: { description: "A failure", content: contentOf(messages.Failure) } },
      schemas: toJsonSchemaDefs(NAMED, CONVERSION),
    },
  };
}
