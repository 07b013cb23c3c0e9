// Finds an agent's card, and reads the forms of protocol 0.2, 0.3 and 1.0 into one.
import * as z from "zod";
import { hasCode, KitError } from "../../system/errors.ts";
import { isLoopback, parseHttpUrl } from "../../system/network.ts";
import { oneLine } from "../../system/text.ts";
import { fetchFromPeer, type Peer, withoutCredentials } from "./peer.ts";

const CARD_PATHS = ["/.well-known/agent-card.json", "/.well-known/agent.json"];
const BINDINGS = ["JSONRPC", "HTTP+JSON"];

const text = z.string().nullish();
const cardSchema = z.object({
  name: z.string().min(1),
  description: text,
  skills: z.array(z.object({ id: text, name: text })).nullish(),
  supportedInterfaces: z
    .array(z.object({ url: z.string(), protocolBinding: z.string(), protocolVersion: text, tenant: text }))
    .nullish(),
  // Before 1.0.
  url: text,
  preferredTransport: text,
  additionalInterfaces: z.array(z.object({ url: z.string(), transport: z.string() })).nullish(),
});
type RawCard = z.output<typeof cardSchema>;

export interface AgentInterface {
  url: string;
  protocolBinding: string;
  protocolVersion: "1.0" | "0.3";
  tenant?: string;
}

export interface Card {
  name: string;
  description?: string;
  skills: string[];
  endpoint: AgentInterface;
}

/** The URL may be the agent's base, its card, or its endpoint on a server that has the card at the root. */
export async function fetchCard(peer: Peer, signal?: AbortSignal): Promise<Card> {
  const { origin } = new URL(peer.url);
  const own = peer.url.endsWith(".json") ? [peer.url] : CARD_PATHS.map((path) => `${peer.url}${path}`);
  const atRoot = peer.url === origin || peer.url.endsWith(".json") ? [] : CARD_PATHS.map((path) => `${origin}${path}`);
  const misses: string[] = [];
  let refusal: KitError | undefined;
  for (const address of [...own, ...atRoot]) {
    const found = await readCard(peer, address, signal).catch((error: unknown) => {
      // A server may guard every path but the one that has its card.
      if (!hasCode(error, "unauthorized")) throw error;
      refusal = error;
      return "refused";
    });
    if (typeof found === "string") misses.push(`${new URL(address).pathname}: ${found}`);
    else if (own.includes(address) || isServedAt(found, peer)) return cardOf(peer, found);
  }
  throw (
    refusal ??
    new KitError("not_found", `${peer.url} has no A2A agent card (${misses.slice(0, 2).join("; ")}). Check the URL.`)
  );
}

/** Text says what was found instead. */
async function readCard(peer: Peer, address: string, signal?: AbortSignal): Promise<RawCard | string> {
  const response = await fetchFromPeer(peer, new URL(address), { signal, headers: { "A2A-Version": "1.0" } });
  if (!response.ok) return `HTTP ${response.status}`;
  const body: unknown = await response.json().catch(() => undefined);
  if (body === undefined) return "not JSON";
  const { data, error } = cardSchema.safeParse(body);
  return data ?? `no valid ${error.issues[0]?.path.join(".") || "card"}`;
}

/** The card at the root of a server with several agents may be another's. */
function isServedAt(card: RawCard, peer: Peer): boolean {
  const path = (url: string): string => (URL.canParse(url) ? new URL(url).pathname.replace(/\/+$/, "") : "");
  return endpointsOf(card, peer).some(({ url }) => path(url) === path(peer.url));
}

function cardOf(peer: Peer, card: RawCard): Card {
  const clean = (said: string, most: number): string => oneLine(withoutCredentials(peer, said), most);
  const usable = endpointsOf(card, peer).filter(({ protocolBinding }) => BINDINGS.includes(protocolBinding));
  const endpoint = usable.find(({ protocolVersion }) => protocolVersion === "1.0") ?? usable[0];
  if (!endpoint) {
    throw new KitError(
      "refused",
      `${peer.url} offers neither JSON-RPC nor HTTP+JSON in A2A 1.x or 0.3. Turn one of them on.`,
    );
  }
  return {
    name: clean(card.name, 200),
    description: card.description ? clean(card.description, 1000) : undefined,
    skills: (card.skills ?? []).slice(0, 100).map(({ id, name }) => clean(name ?? id ?? "", 200)),
    endpoint: { ...endpoint, url: reachableUrl(peer, endpoint.url) },
  };
}

function endpointsOf(card: RawCard, peer: Peer): AgentInterface[] {
  const listed = card.supportedInterfaces?.length
    ? card.supportedInterfaces
    : [
        { url: card.url ?? peer.url, transport: card.preferredTransport ?? "JSONRPC" },
        ...(card.additionalInterfaces ?? []),
      ].map(({ url, transport }) => ({ url, protocolBinding: transport, protocolVersion: "0.3", tenant: undefined }));
  return listed
    .filter(({ protocolVersion }) => /^[01](\.|$)/.test(protocolVersion || "0"))
    .map(({ url, protocolBinding, protocolVersion, tenant }) => ({
      url,
      protocolBinding: protocolBinding.toUpperCase(),
      // The SDK would take 0.2 for 1.0, though its calls are those of 0.3.
      protocolVersion: protocolVersion?.startsWith("1") ? "1.0" : "0.3",
      tenant: tenant ?? undefined,
    }));
}

function reachableUrl(peer: Peer, listed: string): string {
  const given = new URL(peer.url);
  const endpoint = parseHttpUrl(listed, `The endpoint on the card of ${peer.url}`);
  // Cards often name the address that the agent listens on. From here, that would be this machine.
  const isOwnName = (host: string): boolean => isLoopback(host) || host === "0.0.0.0" || host === "[::]";
  if (isOwnName(endpoint.hostname) && (!isOwnName(given.hostname) || endpoint.port === given.port)) {
    return `${given.origin}${endpoint.pathname}${endpoint.search}`;
  }
  if (endpoint.origin === given.origin || Object.keys(peer.headers).length === 0) return endpoint.href;
  throw new KitError(
    "refused",
    `The card of ${peer.url} sends calls to ${withoutCredentials(peer, endpoint.origin)}, and credentials never go to another origin. If you trust it, register that URL.`,
  );
}
