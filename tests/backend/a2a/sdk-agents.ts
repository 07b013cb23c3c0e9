// A2A agents on loopback, built on the official SDK: 1.x, and 0.3 under the alias a2a-sdk-v03.
import { randomUUID } from "node:crypto";
import * as core from "@a2a-js/sdk";
import * as server1 from "@a2a-js/sdk/server";
import * as express1 from "@a2a-js/sdk/server/express";
import * as server0 from "a2a-sdk-v03/server";
import * as express0 from "a2a-sdk-v03/server/express";
import express from "express";
import { listenOnLoopback } from "../../support/server.ts";

const CARD = {
  name: "Research agent",
  description: "Reads reports",
  version: "1",
  capabilities: {},
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "sum", name: "Summarize", description: "", tags: [] }],
};

const state1 = (state) => `TASK_STATE_${state.toUpperCase().replace("-", "_")}`;
const message1 = (text) => ({ messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] });
const message0 = (text) => ({
  kind: "message",
  messageId: randomUUID(),
  role: "agent",
  parts: [{ kind: "text", text }],
});

const SDKS = {
  "1.0": {
    ...server1,
    ...express1,
    card: (url, protocolBinding) =>
      core.AgentCard.fromJSON({ ...CARD, supportedInterfaces: [{ url, protocolBinding, protocolVersion: "1.0" }] }),
    textOf: ({ parts }) => parts[0].content.value,
    task: ({ taskId: id, contextId }) =>
      server1.AgentEvent.task(core.Task.fromJSON({ id, contextId, status: { state: state1("submitted") } })),
    message: (text) => server1.AgentEvent.message(core.Message.fromJSON(message1(text))),
    status: (ids, state, text) =>
      server1.AgentEvent.statusUpdate(
        core.TaskStatusUpdateEvent.fromJSON({
          ...ids,
          status: { state: state1(state), message: text && message1(text) },
        }),
      ),
    artifact: (ids, name, part) =>
      server1.AgentEvent.artifactUpdate(
        core.TaskArtifactUpdateEvent.fromJSON({ ...ids, artifact: { artifactId: name, name, parts: [part] } }),
      ),
  },
  0.3: {
    ...server0,
    ...express0,
    card: (url, preferredTransport) => ({ ...CARD, url, preferredTransport, protocolVersion: "0.3.0" }),
    textOf: ({ parts }) => parts[0].text,
    task: ({ taskId: id, contextId }) => ({ kind: "task", id, contextId, status: { state: "submitted" } }),
    message: message0,
    status: (ids, state, text) => ({
      kind: "status-update",
      ...ids,
      status: { state, message: text && message0(text) },
      final: state !== "working",
    }),
    artifact: (ids, name, part) => ({
      kind: "artifact-update",
      ...ids,
      artifact: { artifactId: name, name, parts: [{ kind: Object.keys(part)[0], ...part }] },
    }),
  },
};

/**
 * `script({ text, turn, status, artifact })` runs for each message; with `reply`, the agent only sends that message back.
 * Set `agent.intercept` to an express handler to stand before it.
 */
export async function startA2aAgent(version, { script, reply, token, base = "", cardPath, binding = "JSONRPC" }) {
  const sdk = SDKS[version];
  const app = express();
  const { url: origin, close } = await listenOnLoopback(app);
  const agent = { url: `${origin}${base}`, close, messages: [], cancelled: [], requests: [], intercept: undefined };
  const contexts = new Map();
  const executor = {
    async execute({ taskId, contextId, userMessage, task }, bus) {
      const ids = { taskId, contextId };
      const text = sdk.textOf(userMessage);
      contexts.set(taskId, ids);
      agent.messages.push({ taskId, text, metadata: userMessage.metadata });
      if (reply) bus.publish(sdk.message(reply));
      else {
        // As the SDK's samples do, a continued task is first published as it stands: still asking.
        bus.publish(task ? (sdk.AgentEvent?.task(task) ?? task) : sdk.task(ids));
        await script({
          text,
          turn: agent.messages.length,
          status: (state, said) => bus.publish(sdk.status(ids, state, said)),
          artifact: (name, part) => bus.publish(sdk.artifact(ids, name, part)),
        });
      }
      bus.finished();
    },
    async cancelTask(taskId, bus) {
      agent.cancelled.push(taskId);
      bus.publish(sdk.status(contexts.get(taskId), "canceled"));
      bus.finished();
    },
  };
  const requestHandler = new sdk.DefaultRequestHandler(
    sdk.card(`${agent.url}/rpc`, binding),
    new sdk.InMemoryTaskStore(),
    executor,
  );
  app.use((request, response, next) => {
    agent.requests.push({ path: request.path, headers: request.headers });
    return agent.intercept ? agent.intercept(request, response, next) : next();
  });
  app.use(
    `${base}/.well-known/${cardPath ?? "agent-card.json"}`,
    sdk.agentCardHandler({ agentCardProvider: requestHandler }),
  );
  app.use((request, response, next) =>
    !token || request.headers.authorization === `Bearer ${token}` ? next() : response.sendStatus(401),
  );
  const handler = binding === "JSONRPC" ? sdk.jsonRpcHandler : sdk.restHandler;
  app.use(`${base}/rpc`, handler({ requestHandler, userBuilder: sdk.UserBuilder.noAuthentication }));
  return agent;
}
