import { isIP } from "node:net";
import { KitError, messageOf, systemCodeOf } from "./errors.ts";

const NETWORK_REASONS: Record<string, string> = {
  EAI_AGAIN: "its name could not be looked up",
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was reset",
  EHOSTUNREACH: "there is no route to it",
  ENETUNREACH: "the network is unreachable",
  ENOTFOUND: "its name is unknown",
  ETIMEDOUT: "the connection timed out",
  UND_ERR_CONNECT_TIMEOUT: "the connection timed out",
  UND_ERR_SOCKET: "the connection was closed",
};

/** Why a `fetch` failed, in words that can follow a colon. Its own message is only "fetch failed". */
export function networkReason(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  return NETWORK_REASONS[systemCodeOf(cause) ?? ""] ?? messageOf(cause);
}

/** Errors never repeat the text, which may hold a password. */
export function parseHttpUrl(text: string, subject: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new KitError(
      "invalid_input",
      `${subject} is not a web address. Give one that starts with http:// or https://.`,
    );
  }
  if (url.username || url.password) {
    throw new KitError(
      "invalid_input",
      `${subject} holds credentials, which would be shown and logged. Give a token instead.`,
    );
  }
  return url;
}

/** Test this first: the error of `Headers` quotes the value, which may be a secret. */
export function isHeaderValue(text: string): boolean {
  return /^[\x20-\x7e]+$/.test(text);
}

/** For a name or an address, with or without brackets. */
export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1").replace(/^::ffff:/i, "");
  return address === "localhost" || address === "::1" || (isIP(address) === 4 && address.startsWith("127."));
}
