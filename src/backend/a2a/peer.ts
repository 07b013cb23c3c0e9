// An agent's address and credentials, and the only code that sends those anywhere.

import { KitError } from "../../system/errors.ts";
import { networkReason, parseHttpUrl } from "../../system/network.ts";
import { withoutValues } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { LONGEST_TIMER_MS, within } from "../../system/waiting.ts";

const REQUEST_MS = 30_000;
const MOST_BYTES = 16 * 1024 * 1024;
const MOST_REDIRECTS = 5;
/** A shorter header value, such as a region's name, would match ordinary words. */
const SHORTEST_SECRET = 8;

export interface Peer {
  /** As `agentUrlOf` gives it. */
  url: string;
  /** Secret. */
  headers: Record<string, string>;
}

/** With `isPatient`, only its signal ends the wait. */
type PeerRequest = RequestInit & { isPatient?: boolean };

/** The one spelling under which an agent is registered, stored with a job and logged. */
export function agentUrlOf(given: string): string {
  const url = parseHttpUrl(given.trim(), "The agent's URL");
  if (url.search) {
    throw new KitError("invalid_input", "The agent's URL has a query, which would be logged. Give a key as a header.");
  }
  return `${url.origin}${url.pathname.replace(/\/+$/, "")}`;
}

/** For everything that a peer says, since an error page may quote the request. Cut the text only afterwards. */
export function withoutCredentials({ headers }: Peer, text: string): string {
  const secrets = Object.values(headers)
    .flatMap((value) => {
      const token = /^(?:Bearer|Basic) +(.+)/i.exec(value)?.[1];
      return token ?? (value.length >= SHORTEST_SECRET ? value : []);
    })
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)]);
  return withoutValues(text, secrets);
}

/** `fetch`, bounded in time and size. The code `unavailable` marks the failures that may pass. */
export async function fetchFromPeer(peer: Peer, address: URL, init: PeerRequest = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (address.origin === new URL(peer.url).origin) {
    for (const [name, value] of Object.entries(peer.headers)) headers.set(name, value);
  }
  let target = address;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await exchange(peer, target, { ...init, headers, redirect: "manual" });
    const location = response.headers.get("location");
    if (response.status < 300 || response.status > 399 || !location) return checked(peer, response);
    target = new URL(location, target);
    if (target.origin !== address.origin) {
      const other = oneLine(withoutCredentials(peer, target.origin), 200);
      throw new KitError(
        "failed",
        `${peer.url} redirects to ${other}, which was not followed. If you trust it, use that URL.`,
      );
    }
  }
  throw new KitError("failed", `${peer.url} redirects in a circle. Check the agent's server.`);
}

function exchange(peer: Peer, target: URL, { isPatient, ...init }: PeerRequest): Promise<Response> {
  return within(isPatient ? LONGEST_TIMER_MS : REQUEST_MS, init.signal ?? undefined, async (signal) => {
    const chunks: Uint8Array[] = [];
    let size = 0;
    try {
      init.signal?.throwIfAborted();
      const { body, status, headers } = await fetch(target, { ...init, ...(isPatient && withoutOwnLimit()), signal });
      for await (const chunk of body ?? []) {
        size += chunk.length;
        if (size > MOST_BYTES) break;
        chunks.push(chunk);
      }
      if (size <= MOST_BYTES) return new Response(size > 0 ? Buffer.concat(chunks) : null, { status, headers });
    } catch (error) {
      const isLate = signal.aborted && !init.signal?.aborted;
      const reason = isLate ? `no answer within ${REQUEST_MS / 1000} s` : networkReason(error);
      throw new KitError("unavailable", `Cannot reach ${peer.url}: ${reason}. Check the URL, and that the agent runs.`);
    }
    throw new KitError("limit_exceeded", `The answer of ${peer.url} is over the limit of 16 MB. Ask it for less.`);
  });
}

/** `fetch` itself gives up after five silent minutes, and has no option for that but its dispatcher. */
function withoutOwnLimit(): object {
  const usual = Reflect.get(globalThis, Symbol.for("undici.globalDispatcher.1"));
  if (!usual || Number.parseInt(process.versions.undici ?? "", 10) > 7) return {};
  const dispatch = (options: object, handler: unknown): unknown =>
    usual.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  return { dispatcher: { dispatch } };
}

function checked({ url, headers }: Peer, response: Response): Response {
  const { status } = response;
  if (status === 401 || status === 403) {
    const problem = Object.keys(headers).length > 0 ? "refused its registered credentials" : "needs credentials";
    throw new KitError(
      "unauthorized",
      `${url} ${problem} (HTTP ${status}). Give them with register_agent, or \`agent-handoff job register\`.`,
    );
  }
  if ([429, 502, 503, 504].includes(status)) {
    throw new KitError("unavailable", `${url} cannot answer just now (HTTP ${status}). Try again later.`);
  }
  return response;
}
