import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { SCHEMAS } from "../../src/backend/assembly.ts";
import { insertJobRow } from "../../src/backend/jobs/table.ts";
import { openStore } from "../../src/backend/store/store.ts";
import { launcherPath } from "../../src/system/package.ts";
import { sampleJob } from "../backend/jobs/sample-job.ts";

const CALLS = 500;

/** An MCP client whose server has a store with this many finished jobs. */
async function clientWithJobs(folder, count) {
  const env = { HOME: folder, AGENT_HANDOFF_DB: join(folder, `${count}.db`) };
  const store = await openStore({ cwd: folder, env }, SCHEMAS);
  const result = { verification: "unverified", output: "A reply of an ordinary length. ".repeat(20) };
  const jobs = Array.from({ length: count }, () =>
    sampleJob({ status: "completed", finishedAt: new Date().toISOString(), result }),
  );
  await store.transaction(async (transaction) => {
    for (const job of jobs) await insertJobRow(transaction, job);
  });
  await store.close();
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [launcherPath("agent-handoff-mcp")],
      cwd: folder,
      env,
    }),
  );
  return { client, ids: jobs.map(({ id }) => id), times: [] };
}

export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), "handoff-bench-"));
  const servers = [];
  try {
    for (const count of [100, 100_000]) servers.push(await clientWithJobs(folder, count));
    for (let call = 0; call < CALLS; call++) {
      for (const { client, ids, times } of servers) {
        const startedAt = performance.now();
        // A stride that visits ids all over the table, so that the large store is not served from a few cached pages.
        const reply = await client.callTool({
          name: "check_status",
          arguments: { jobId: ids[(call * 7919) % ids.length] },
        });
        times.push(performance.now() - startedAt);
        if (reply.isError) throw new Error(reply.content[0].text);
      }
    }
    const [few, many] = servers.map(({ times }) => times.sort((a, b) => a - b)[CALLS / 2]);
    const listBytes = Buffer.byteLength(JSON.stringify((await servers[0].client.listTools()).tools));
    return [
      {
        work: "`check_status` over MCP: 100,000 stored jobs against 100",
        budget: "under 2×",
        measured: `${(many / few).toFixed(2)}× (${many.toFixed(2)} ms against ${few.toFixed(2)} ms)`,
        met: many / few < 2,
      },
      { work: "MCP tool list", budget: "10 KB", measured: `${listBytes} bytes`, met: listBytes <= 10_000 },
    ];
  } finally {
    for (const { client } of servers) await client.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
