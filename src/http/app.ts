import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import type { Backend } from "../backend/operations/backend.ts";
import { resolveFolder } from "../backend/operations/folders.ts";
import type { McpEndpoint } from "../backend/operations/mcp-endpoint.ts";
import type { Caller } from "../backend/operations/operation.ts";
import { bodyTooLarge, CALLER_HEADER, MOST_BODY_BYTES, readCaller } from "../backend/operations/wire.ts";
import { KitError, toKitError, unlessFailing } from "../system/errors.ts";
import { oneLine } from "../system/text.ts";
import { errorResponse } from "./errors.ts";
import { streamEvents } from "./event-stream.ts";
import { checkHost, checkOrigin, checkToken } from "./guards.ts";
import { jsonOnly } from "./input.ts";
import { openApiDocument } from "./openapi.ts";
import { addPage } from "./page-assets.ts";
import { addRoutes, endpointsOf, OPERATIONS } from "./routes.ts";
import type { ServerSettings } from "./settings.ts";

export interface Services {
  token: string;
  backend: Backend;
  mcp(): McpEndpoint;
  /** Aborts when the server begins to shut down. */
  closing: AbortSignal;
  report(line: string): void;
}

const CONTENT_POLICY = {
  defaultSrc: ["'self'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

/** The order is the policy: only what comes before `checkToken` is open. */
export function createApp(settings: ServerSettings, { token, backend, mcp, closing, report }: Services): Hono {
  const endpoints = endpointsOf(OPERATIONS);
  const callerOf = (c: Context): Caller => ({
    ...remoteCaller(settings, c.req.header(CALLER_HEADER)),
    signal: c.req.raw.signal,
  });
  const app = new Hono({ strict: false });
  app.use(secureHeaders({ contentSecurityPolicy: CONTENT_POLICY, strictTransportSecurity: false }));
  app.use(async (c, next) => {
    await next();
    c.header("cache-control", "no-store");
    if (closing.aborted) c.header("connection", "close");
  });
  app.use(checkOrigin(settings));
  // A load balancer's probe comes under any name.
  app.get("/api/health", (c) => c.json({ ok: true, ts: new Date().toISOString() }));
  app.use(checkHost(settings));
  addPage(app);

  app.use(checkToken(token, settings));
  app.use(jsonOnly, bodyLimit({ maxSize: MOST_BODY_BYTES, onError: () => errorResponse(bodyTooLarge(), 413) }));
  app.get("/api/openapi.json", (c) => c.json(openApiDocument(endpoints)));
  app.get("/api/events", (c) => streamEvents(c, backend, callerOf(c), closing));
  app.all("/mcp", (c) => mcp().fetch(c.req.raw));
  addRoutes(app, endpoints, backend, callerOf);

  app.notFound(({ req }) => {
    const request = `${req.method} ${oneLine(req.path, 100)}`;
    return errorResponse(
      new KitError("not_found", `This server has no ${request}. /api/openapi.json lists what it has.`),
    );
  });
  app.onError((thrown, { req }) => {
    const { code, message } = toKitError(thrown);
    if (code === "internal") report(oneLine(`error: ${req.method} ${req.path}: ${message}`, 1000));
    return errorResponse(thrown);
  });
  return app;
}

/** A caller who stands in one of the project folders works there. Any other works in the first. */
export function remoteCaller({ cwd, env, allowedFolders }: ServerSettings, header?: string): Caller {
  const given = readCaller(header, env);
  const caller: Caller = { surface: "http", cwd, env: given.env, allowedFolders };
  return { ...caller, cwd: unlessFailing(() => resolveFolder(caller, given.cwd)) ?? cwd };
}
