// A job runs programs, so every request is checked before it reaches one: who sent it, and from what page.
import { createHash, timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { hostname } from "node:os";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { KitError } from "../system/errors.ts";
import { isLoopback } from "../system/network.ts";
import { oneLine } from "../system/text.ts";
import { errorResponse } from "./errors.ts";
import { isFromThisUser } from "./peer.ts";
import type { ServerSettings } from "./settings.ts";

/** Stops DNS rebinding: a page whose own name was made to point here. An address cannot be rebound. */
export function checkHost({ token, host, allowedHosts }: ServerSettings): MiddlewareHandler {
  const names = [host.toLowerCase(), ...allowedHosts, hostname().toLowerCase()];
  return async (c, next) => {
    const name = new URL(c.req.url).hostname;
    const isKnown = isLoopback(name) || (token && (names.includes(name) || isIP(name.replace(/[[\]]/g, ""))));
    if (isKnown) return next();
    const advice = `Use localhost, or start it with API_TOKEN and --allow-host ${oneLine(name, 100)}.`;
    return errorResponse(new KitError("refused", `This server does not answer to that name. ${advice}`), 403);
  };
}

/** Stops other sites' pages from using a visitor's browser to reach the server. */
export function checkOrigin(settings: ServerSettings): MiddlewareHandler {
  return async (c, next) => {
    const origin = c.req.header("origin");
    if (origin === undefined) return next();
    const page = URL.canParse(origin) ? new URL(origin) : undefined;
    // A proxy may pass on its own name, or ours, as the Host.
    if (page && (page.host === c.req.header("host") || settings.allowedHosts.includes(page.hostname))) return next();
    const message = `Requests from ${oneLine(origin, 100)} are not accepted. Use the server's own page.`;
    return errorResponse(new KitError("refused", message), 403);
  };
}

/** With no API_TOKEN, the token is the server's own, and is only there to keep out other users. */
export function checkToken(token: string, settings: ServerSettings): MiddlewareHandler<{ Bindings: HttpBindings }> {
  const expected = digest(token);
  const ownConnections = new WeakSet<object>();
  return async (c, next) => {
    const given = /^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    if (given && timingSafeEqual(digest(given), expected)) return next();
    const { socket } = c.env.incoming;
    if (!settings.token && !ownConnections.has(socket) && (await isFromThisUser(socket))) ownConnections.add(socket);
    if (ownConnections.has(socket)) return next();
    const message =
      `${given ? "The token is wrong" : "This server needs a token"}. ` +
      "It is the server's API_TOKEN, or else in the server.token file that it named as it started. " +
      'Give it with --token or AGENT_HANDOFF_TOKEN, or as "Authorization: Bearer TOKEN".';
    return errorResponse(new KitError("unauthorized", message), 401, { "www-authenticate": "Bearer" });
  };
}

/** Equal in length whatever the token, so that the comparison takes constant time. */
function digest(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}
