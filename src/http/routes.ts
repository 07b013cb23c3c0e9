// REST: every operation under its own name, and under the routes that it declares.
import type { Context, Hono } from "hono";
import type { Backend } from "../backend/operations/backend.ts";
import type { Caller, Operation, Route } from "../backend/operations/operation.ts";
import { hasCode } from "../system/errors.ts";
import { errorResponse } from "./errors.ts";
import { readInput } from "./input.ts";

export interface Endpoint {
  operation: Operation;
  route: Route;
}

/** Fixed paths come first, so that `/change-sets/:id` does not swallow `/change-sets/quick-create`. */
export function endpointsOf(operations: Operation[]): Endpoint[] {
  const parameterCount = ({ route }: Endpoint): number => route.path.split(":").length;
  return operations
    .filter((operation) => !operation.localOnly)
    .flatMap((operation) => {
      const path = `/operations/${operation.name}`;
      const methods: Route["method"][] = operation.readOnly ? ["GET", "POST"] : ["POST"];
      const routes = [...methods.map((method) => ({ method, path })), ...(operation.routes ?? [])];
      return routes.map((route) => ({ operation, route }));
    })
    .sort((a, b) => parameterCount(a) - parameterCount(b));
}

export function addRoutes(app: Hono, endpoints: Endpoint[], backend: Backend, callerOf: (c: Context) => Caller): void {
  for (const { operation, route } of endpoints) {
    app.on(route.method, `/api${route.path}`, async (c) => {
      try {
        const output = await backend.call(callerOf(c), operation, await readInput(c.req, operation));
        const status = route.isPending?.(output) ? 202 : (route.status ?? 200);
        const text = route.text?.(output);
        if (text) return c.body(text.body, status, { "content-type": `${text.type}; charset=utf-8` });
        return c.body(JSON.stringify(output ?? null), status, { "content-type": "application/json" });
      } catch (error) {
        if (hasCode(error, "refused")) return errorResponse(error, route.refusalStatus?.(error));
        throw error;
      }
    });
  }
}
