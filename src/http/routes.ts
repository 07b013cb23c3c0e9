// REST: every operation under its own name, and under the routes that it declares.

import type { Context, Hono } from "hono";
import * as exported from "../backend/all-operations.ts";
import type { Backend } from "../backend/operations/backend.ts";
import type { Caller, Operation, Route } from "../backend/operations/operation.ts";
import { readInput } from "./input.ts";

export interface Endpoint {
  operation: Operation;
  route: Route;
}

export const OPERATIONS = Object.values<unknown>(exported).filter((value): value is Operation => Object(value).run);

export function endpointsOf(operations: Operation[]): Endpoint[] {
  return operations
    .filter((operation) => !operation.localOnly)
    .flatMap((operation) => {
      const path = `/operations/${operation.name}`;
      const methods: Route["method"][] = operation.readOnly ? ["GET", "POST"] : ["POST"];
      const routes = [...methods.map((method) => ({ method, path })), ...(operation.routes ?? [])];
      return routes.map((route) => ({ operation, route }));
    });
}

export function addRoutes(app: Hono, endpoints: Endpoint[], backend: Backend, callerOf: (c: Context) => Caller): void {
  for (const { operation, route } of endpoints) {
    app.on(route.method, `/api${route.path}`, async (c) => {
      const output = await backend.call(callerOf(c), operation, await readInput(c.req, operation));
      const status = route.isPending?.(output) ? 202 : (route.status ?? 200);
      if (route.markdown)
        return c.body(route.markdown(output), status, { "content-type": "text/markdown; charset=utf-8" });
      return c.body(JSON.stringify(output), status, { "content-type": "application/json" });
    });
  }
}
