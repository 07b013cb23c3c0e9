// The OpenAPI document, generated from the operations' own schemas.
import { packageVersion } from "../system/package.ts";
import { type JsonSchema, jsonSchemaOf } from "./input.ts";
import type { Endpoint } from "./routes.ts";

const ERROR_SCHEMA: JsonSchema = {
  type: "object",
  required: ["error", "code"],
  properties: {
    error: { type: "string", description: "The cause, then the next step" },
    code: { type: "string", description: "The same on the command line and over MCP" },
  },
};

const FAILURE = { $ref: "#/components/responses/Failure" };
const MARKDOWN = { description: "Text", content: { "text/markdown": {} } };

const SERVER_PATHS = {
  "/api/health": {
    get: {
      operationId: "health",
      summary: "Whether the server is up. It does not touch the store.",
      security: [],
      responses: {
        200: jsonResponse({ type: "object", properties: { ok: { const: true }, ts: { type: "string" } } }),
      },
    },
  },
  "/api/events": {
    get: {
      operationId: "event_stream",
      summary: "Audit events as they happen, as server-sent events.",
      parameters: [
        { name: "after", in: "query", description: "Start after this seq, not now", schema: { type: "integer" } },
        { name: "Last-Event-ID", in: "header", schema: { type: "integer" } },
      ],
      responses: {
        200: { description: "One JSON event a message", content: { "text/event-stream": {} } },
        default: FAILURE,
      },
    },
  },
};

export function openApiDocument(endpoints: Endpoint[]): object {
  const paths: Record<string, object> = { ...SERVER_PATHS };
  for (const endpoint of endpoints) {
    const { method, path } = endpoint.route;
    const template = `/api${path.replace(/:(\w+)/g, "{$1}")}`;
    paths[template] = { ...paths[template], [method.toLowerCase()]: describe(endpoint) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "agent-handoff-server", version: packageVersion() },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "API_TOKEN, if the server has one" } },
      responses: { Failure: jsonResponse(ERROR_SCHEMA, "An error") },
    },
  };
}

function describe({ operation, route }: Endpoint): object {
  const input = jsonSchemaOf(operation.input, "input");
  const { properties = {}, required = [] } = input;
  const isInPath = (name: string): boolean => route.path.split("/").includes(`:${name}`);
  const hasBody = route.method !== "GET";
  const parameters = Object.entries(properties)
    .filter(([name]) => isInPath(name) || !hasBody)
    .map(([name, schema]) => ({
      name,
      in: isInPath(name) ? "path" : "query",
      required: isInPath(name) || required.includes(name),
      schema,
    }));
  const schema = {
    ...input,
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => !isInPath(name))),
    required: required.filter((name) => !isInPath(name)),
  };
  const output = jsonSchemaOf(operation.output, "output");
  return {
    // An id may be used only once, so it goes to the form that every operation has.
    operationId: hasBody && route.path.startsWith("/operations/") ? operation.name : undefined,
    summary: operation.description,
    parameters,
    requestBody: hasBody ? { content: { "application/json": { schema } } } : undefined,
    responses: {
      [route.status ?? 200]: route.markdown ? MARKDOWN : jsonResponse(output),
      202: route.isPending && jsonResponse(output, "Taken, and waiting"),
      default: FAILURE,
    },
  };
}

function jsonResponse(schema: JsonSchema, description = "Done"): object {
  return { description, content: { "application/json": { schema } } };
}
