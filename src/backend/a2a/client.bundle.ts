// The official SDK, in a bundle of its own so that other jobs never load it. What comes out is plain, and its text free of secrets.
import { isUtf8 } from "node:buffer";
import { AgentCard, type Message, type Part, Role, SendMessageRequest, type Task, TaskState } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";
import { isKitError, KitError, messageOf } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import type { AgentInterface } from "./card.ts";
import { fetchFromPeer, type Peer, withoutCredentials } from "./peer.ts";

const STATES = {
  [TaskState.TASK_STATE_SUBMITTED]: "working",
  [TaskState.TASK_STATE_WORKING]: "working",
  [TaskState.TASK_STATE_COMPLETED]: "completed",
  [TaskState.TASK_STATE_FAILED]: "failed",
  [TaskState.TASK_STATE_CANCELED]: "cancelled",
  [TaskState.TASK_STATE_REJECTED]: "rejected",
  [TaskState.TASK_STATE_INPUT_REQUIRED]: "input-required",
  [TaskState.TASK_STATE_AUTH_REQUIRED]: "auth-required",
  [TaskState.TASK_STATE_UNSPECIFIED]: undefined,
  [TaskState.UNRECOGNIZED]: undefined,
} as const;

/** A plain message in reply counts as a completed A2A task with no id. */
export interface A2aTask {
  id: string;
  contextId: string;
  state: NonNullable<(typeof STATES)[TaskState]>;
  /** What the agent said with this state. */
  text: string;
  /** Differs between two statuses of one A2A task, as far as the agent lets that be seen. */
  stamp: string;
  /** Those that came with the text. */
  files: BinaryFile[];
  artifacts: { name?: string; description?: string; text?: string; files: BinaryFile[] }[];
}

export interface BinaryFile {
  name: string;
  bytes: Buffer;
}

export interface Outgoing {
  messageId: string;
  text: string;
  taskId?: string;
  contextId?: string;
  metadata?: Record<string, string>;
}

export interface AgentClient {
  /** It waits until `signal` aborts, however long that takes. */
  send(message: Outgoing, signal: AbortSignal): Promise<A2aTask>;
  get(id: string, signal: AbortSignal): Promise<A2aTask>;
  cancel(id: string, signal: AbortSignal): Promise<void>;
}

export async function connect(peer: Peer, endpoint: AgentInterface): Promise<AgentClient> {
  const patient = new WeakSet<AbortSignal>();
  const fetchImpl: typeof fetch = (address, init) =>
    fetchFromPeer(peer, new URL(String(address)), { ...init, isPatient: !!init?.signal && patient.has(init.signal) });
  const options = { fetchImpl, legacyCompat: { enabled: true } };
  const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
  const card = AgentCard.fromJSON({ supportedInterfaces: [endpoint] });
  const client = await new ClientFactory({ transports }).createFromAgentCard(card);
  const tenant = endpoint.tenant ?? "";
  const read = (reply: Task | Message): A2aTask => readReply(reply, (text) => withoutCredentials(peer, text));
  const explain = (error: unknown): never => {
    if (isKitError(error)) throw error;
    const cause = error instanceof SyntaxError ? "its answer is not JSON" : withoutCredentials(peer, messageOf(error));
    throw new KitError("failed", `The A2A call to ${peer.url} failed: ${oneLine(cause, 500)}`);
  };
  return {
    send({ text, ...ids }, signal) {
      patient.add(signal);
      const message = { ...ids, role: "ROLE_USER", parts: [{ text }] };
      const request = SendMessageRequest.fromJSON({ tenant, message, configuration: { returnImmediately: true } });
      return client.sendMessage(request, { signal }).then(read).catch(explain);
    },
    get: (id, signal) => client.getTask({ tenant, id }, { signal }).then(read).catch(explain),
    cancel: (id, signal) => client.cancelTask({ tenant, id, metadata: undefined }, { signal }).then(() => {}, explain),
  };
}

function readReply(reply: Task | Message, clean: (text: string) => string): A2aTask {
  const contentOf = (parts: Part[] = []): Pick<A2aTask, "text" | "files"> => ({
    text: clean(parts.flatMap(partText).join("\n")),
    files: parts.flatMap(({ content, filename }) =>
      content?.$case === "raw" && !isText(content.value) ? { name: clean(filename), bytes: content.value } : [],
    ),
  });
  const { contextId } = reply;
  if ("messageId" in reply) {
    return { id: "", contextId, state: "completed", ...contentOf(reply.parts), stamp: "", artifacts: [] };
  }
  const { id, status, history = [] } = reply;
  const state = status && STATES[status.state];
  if (!id || !status || !state) throw new Error("its task has no id, or no known state");
  const artifacts = (reply.artifacts ?? []).map(({ name, description, parts }) => ({
    name: clean(name ?? "") || undefined,
    description: clean(description ?? "") || undefined,
    ...contentOf(parts),
  }));
  // Some agents answer only in the history.
  const isSilent = state === "completed" && artifacts.length === 0;
  const said = status.message ?? (isSilent ? history.findLast(({ role }) => role === Role.ROLE_AGENT) : undefined);
  const stamp = `${status.timestamp ?? ""} ${status.message?.messageId ?? ""}`;
  return { id, contextId, state, ...contentOf(said?.parts), stamp, artifacts };
}

function partText({ content }: Part): string | [] {
  switch (content?.$case) {
    case "text":
    case "url":
      return content.value;
    case "data":
      return JSON.stringify(content.value);
    case "raw":
      return isText(content.value) ? content.value.toString() : [];
    default:
      return "";
  }
}

function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}
