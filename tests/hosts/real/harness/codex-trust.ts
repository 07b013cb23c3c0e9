/** Trusts Codex's hooks the way its /hooks screen does: by asking Codex to store each hook's current hash. */
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { createInterface } from "node:readline";

/** Takes a running `codex app-server`, and returns how many hooks it trusted. */
export async function trustHooks(server: ChildProcessWithoutNullStreams, cwd: string): Promise<number> {
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);

  async function call(method: string, params: object) {
    send({ id: method, method, params });
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const message = JSON.parse(line.value);
      if (message.id !== method) continue;
      if (message.error) throw new Error(`codex app-server refused ${method}: ${message.error.message}`);
      return message.result;
    }
    throw new Error(`codex app-server ended before it answered ${method}`);
  }

  try {
    await call("initialize", { clientInfo: { name: "agent-handoff-tests", version: "0" } });
    send({ method: "initialized" });
    const { hooks } = (await call("hooks/list", { cwds: [cwd] })).data[0];
    const value = Object.fromEntries(hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
    await call("config/batchWrite", { edits: [{ keyPath: "hooks.state", value, mergeStrategy: "upsert" }] });
    return hooks.length;
  } finally {
    server.stdin.end();
  }
}
