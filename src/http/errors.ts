// The one place where an error becomes an HTTP response.
import { IllegalTransition } from "../backend/changesets/lifecycle.ts";
import { type ErrorCode, toKitError } from "../system/errors.ts";

const STATUSES: Record<ErrorCode, number> = {
  usage: 400,
  invalid_input: 400,
  ambiguous: 400,
  limit_exceeded: 400,
  unauthorized: 401,
  not_found: 404,
  refused: 409,
  failed: 500,
  unreadable: 500,
  unwritable: 500,
  unsupported_version: 500,
  internal: 500,
  unavailable: 503,
};

/** `error` is the message, as clients of agent-handoff expect. `code` is the one that the CLI and MCP give. */
export function errorResponse(thrown: unknown, status?: number, headers: Record<string, string> = {}): Response {
  const { code, message } = toKitError(thrown);
  status ??= thrown instanceof IllegalTransition ? 422 : STATUSES[code];
  return Response.json({ error: message, code }, { status, headers });
}
