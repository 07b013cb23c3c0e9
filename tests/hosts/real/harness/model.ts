/** A scripted model on loopback. Each host has its own path, script and record, so several can run at once. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { type Content, errorBody, geminiResponse, PROTOCOLS } from "./protocols.ts";
import {
  DEFAULT_REPLY,
  DEFAULT_TOKENS,
  HOSTS,
  type Host,
  type ModelRequest,
  type Reply,
  type Step,
  SUMMARY,
  say,
} from "./steps.ts";
import { toolCallFor } from "./tool-calls.ts";

const NEARLY_FULL_WINDOW: Partial<Record<Host, number>> = { claude: 990_000, codex: 265_000 };
const ASKS_FOR_SUMMARY = /create a detailed summary of (the|this) conversation|CONTEXT CHECKPOINT COMPACTION/;

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

function describeRequest(host: Host, path: string, body: ModelRequest["body"]): ModelRequest {
  const messages: { role?: string; type?: string }[] = body.messages ?? body.input ?? body.contents ?? [];
  const lastOfModel = messages.findLastIndex(
    ({ role, type }) => role === "assistant" || role === "model" || type?.endsWith("_call"),
  );
  const latest = stringsIn(messages.slice(lastOfModel + 1)).join("\n");
  const offersTools = body.tools?.length > 0 || messages.some(({ type }) => type === "additional_tools");
  // In a terminal, Codex offers a tool even when it asks for the thread's title.
  const asksForTitle = Boolean(body.text?.format?.schema?.properties?.title);
  const isTurn = offersTools && !asksForTitle && !/count_?tokens|:generateContent/i.test(path);
  const kind = ASKS_FOR_SUMMARY.test(latest) ? "summary" : isTurn ? "turn" : "side";
  return { host, kind, path, body, text: stringsIn(body).join("\n"), latest };
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

export class ScriptedModel {
  /** Every request of every host, in order, side requests included. */
  readonly log: ModelRequest[] = [];
  readonly #scripts = new Map<Host, Step[]>();
  readonly #errors: unknown[] = [];
  readonly #project: string;
  readonly #server = createServer((request, response) => {
    this.#answer(request, response).catch((error) => {
      this.#errors.push(error);
      sendJson(response, 400, errorBody(400, `The script threw: ${error}`));
    });
  });

  constructor(project: string) {
    this.#project = project;
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  /** Throws what a computed step threw, so that an assertion inside one fails its test. */
  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
    if (this.#errors.length > 0) throw this.#errors[0];
  }

  url(host: Host): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/${host}`;
  }

  /** Replaces whatever is left of the host's script. */
  script(host: Host, steps: Step[]): void {
    this.#scripts.set(host, [...steps]);
  }

  /** The host's turns so far. */
  requests(host: Host): ModelRequest[] {
    return this.log.filter((request) => request.host === host && request.kind === "turn");
  }

  async #nextReply(request: ModelRequest): Promise<Reply> {
    if (request.kind !== "turn") return say(request.kind === "summary" ? SUMMARY : "Scripted session");
    const script = this.#scripts.get(request.host) ?? [];
    const step = script.shift() ?? say(DEFAULT_REPLY);
    const reply = typeof step === "function" ? await step(request) : step;
    if (reply.kind === "fail") script.unshift(reply);
    if (reply.kind !== "compact") return reply;
    const input = NEARLY_FULL_WINDOW[request.host];
    if (!input) throw new Error(`compact() works in Claude Code and Codex, not in ${request.host}`);
    return { ...reply, tokens: { input } };
  }

  async #answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url ?? "";
    const host = HOSTS.find((name) => path.startsWith(`/${name}/`));
    if (!host || incoming.method !== "POST") return sendJson(response, 404, errorBody(404, "No such route"));
    const body = await readText(incoming).catch(() => undefined);
    if (body === undefined) return; // The host was stopped while it was sending.
    const request = describeRequest(host, path, JSON.parse(body));
    this.log.push(request);
    if (/count_?tokens/i.test(path)) return sendJson(response, 200, { input_tokens: 100, totalTokens: 100 });

    const reply = await this.#nextReply(request);
    if (reply.kind === "fail") return sendJson(response, reply.status, errorBody(reply.status, reply.message));
    const content: Content =
      reply.kind === "say" ? { text: reply.text } : { call: toolCallFor(host, reply, this.#project) };
    const tokens = { ...DEFAULT_TOKENS, ...reply.tokens };
    if (path.includes(":generateContent")) return sendJson(response, 200, geminiResponse(content, tokens));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(PROTOCOLS[host](content, tokens, request.body.model));
  }
}
