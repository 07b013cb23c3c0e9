// Runs operations on an agent-handoff-server, with the outputs and errors that they would have here.

import { existsSync } from "node:fs";
import type { z } from "zod";
import type { Caller, Operation } from "../backend/operations/operation.ts";
import { bodyTooLarge, CALLER_HEADER, describeCaller, MOST_BODY_BYTES } from "../backend/operations/wire.ts";
import { keyFile, readKey } from "../backend/store/user-keys.ts";
import { parseJson } from "../hosts/fields.ts";
import { isErrorCode, KitError } from "../system/errors.ts";
import { isHeaderValue, isLoopback, networkReason, parseHttpUrl } from "../system/network.ts";
import { oneLine } from "../system/text.ts";
import { validate } from "../system/validate.ts";

export interface RemoteServer {
  /** Without a closing slash. */
  url: string;
  token: string | undefined;
}

/** Undefined if no URL is set, so that commands run here. `--url ""` overrides the variable. */
export function findServer(given: { url?: string; token?: string }, env: NodeJS.ProcessEnv): RemoteServer | undefined {
  const address = given.url ?? env.AGENT_HANDOFF_URL;
  if (!address) return undefined;
  const url = parseHttpUrl(address, given.url === undefined ? "AGENT_HANDOFF_URL" : "--url");
  const token = (given.token ?? env.AGENT_HANDOFF_TOKEN)?.trim() || ownToken(url, env);
  if (token && !isHeaderValue(token)) {
    throw new KitError(
      "invalid_input",
      "The token has characters that HTTP cannot carry. Copy the server's API_TOKEN.",
    );
  }
  return { url: `${url.origin}${url.pathname.replace(/(\/api)?\/*$/, "")}`, token };
}

/** That of a server which this user started here with no API_TOKEN. It goes to no other machine. */
function ownToken({ hostname }: URL, env: NodeJS.ProcessEnv): string | undefined {
  return isLoopback(hostname) && existsSync(keyFile("server.token", env)) ? readKey("server.token", env) : undefined;
}

/** A server that cannot be reached, or that is shutting down, gives the code `unavailable`. Nothing is retried. */
export async function callServer<Output extends z.ZodType>(
  { url, token }: RemoteServer,
  caller: Caller,
  operation: Operation<z.ZodType, Output>,
  input: unknown,
): Promise<z.output<Output>> {
  const body = JSON.stringify(input ?? {});
  if (Buffer.byteLength(body) > MOST_BODY_BYTES) throw bodyTooLarge();
  const headers = new Headers({ "content-type": "application/json", [CALLER_HEADER]: describeCaller(caller) });
  if (token) headers.set("authorization", `Bearer ${token}`);
  const unreachable = (cause: unknown): never => {
    const advice = "Start agent-handoff-server there, or work without --url and AGENT_HANDOFF_URL.";
    throw new KitError("unavailable", `No answer from ${url}: ${networkReason(cause)}. ${advice}`, { cause });
  };
  // A redirect is not followed: the token is for this address only.
  const request = { method: "POST", headers, body, redirect: "manual", signal: caller.signal } as const;
  const response = await fetch(`${url}/api/operations/${operation.name}`, request).catch(unreachable);
  const answer = parseJson(await response.text().catch(unreachable));
  if (response.status !== 200 || answer === undefined) throw errorOf(url, response.status, answer);
  return validate(operation.output, answer, `The answer of ${url}, which may run another release,`);
}

function errorOf(url: string, status: number, answer: unknown): KitError {
  const { code, error }: { code?: unknown; error?: unknown } = typeof answer === "object" && answer ? answer : {};
  if (isErrorCode(code) && typeof error === "string") return new KitError(code, error);
  const detail = typeof error === "string" ? ` (${oneLine(error, 200)})` : "";
  return new KitError(
    "unavailable",
    `${url} answered with HTTP ${status}${detail}, and not as agent-handoff-server does. Check the URL.`,
  );
}
