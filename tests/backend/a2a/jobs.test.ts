// Through the CLI and real supervisors, against agents on the official SDK.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { liveness } from "../../../src/system/process-identity.ts";
import { jobProject } from "../../support/jobs.ts";
import { until } from "../../support/scratch.ts";
import { startA2aAgent } from "./sdk-agents.ts";

const TOKEN = "tok_remote_123";

function logsOf(project) {
  return [".logs", ".handoff/local/jobs"]
    .flatMap((folder) => readdirSync(project.path(folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
    .join("\n");
}

test.each(["1.0", "0.3"])(
  "an A2A %s job asks a person, goes on with the answer, and is checked here",
  async (version) => {
    const remote = await startA2aAgent(version, {
      token: TOKEN,
      script({ turn, text, status, artifact }) {
        if (turn === 1) return status("input-required", "Which quarter?");
        artifact("report", { text: `Prices fell in ${text}. You sent ${TOKEN}.` });
        artifact("figures", { data: { change: -4 } });
        status("completed");
      },
    });
    const { project, wait } = jobProject();
    const registered = await project.run(["job", "register", `${remote.url}/`, "--auth-token", "-", "--json"], {
      input: `${TOKEN}\n`,
    });
    const card = { name: "Research agent", url: remote.url, description: "Reads reports", skills: ["Summarize"] };
    expect(registered.json).toEqual({ ...card, registered: true, authenticated: true });
    expect((await project.run(["job", "agents", "--json"])).json).toContainEqual({ ...card, available: true });

    const sender = "spiffe://example.org/coordinator";
    const options = ["--agent-url", remote.url, "--check", "test -f README.md", "--spiffe-id", sender];
    const id = (await project.must("job", "run", "Summarize the trends", ...options)).stdout.trim();
    const { waitingOn } = await wait(id);
    expect((await project.run(["questions", "--json"])).json).toMatchObject([
      { id: waitingOn, jobId: id, questions: [{ question: "Which quarter?" }] },
    ]);
    // The agent is away just as the answer comes.
    remote.intercept = (_request, response) => {
      remote.intercept = undefined;
      response.sendStatus(503);
    };
    await project.must("answer", waitingOn, "--text", "Q4");

    const report = "Prices fell in Q4. You sent [REDACTED].";
    expect(await wait(id)).toMatchObject({
      status: "completed",
      transport: "a2a",
      verification: "verified",
      senderSpiffeId: sender,
      output: `${report}\n\n{"change":-4}`,
      artifacts: [
        { name: "report", text: report },
        { name: "figures", text: '{"change":-4}' },
      ],
    });
    expect(remote.messages).toMatchObject([
      {
        text: expect.stringMatching(/^Summarize the trends\n[\s\S]*test -f README.md/),
        metadata: { senderSpiffeId: sender },
      },
      { text: "Q4", taskId: remote.messages[0].taskId },
    ]);
    expect(logsOf(project)).toContain("agent_registered");
    expect(logsOf(project)).not.toContain(TOKEN);
    if (project.env.AGENT_HANDOFF_DB) return;
    expect(statSync(project.path(".handoff/local/handoff.db")).mode & 0o077).toBe(0);
  },
);

test("polling survives the death of its supervisor, and the prompt is not sent again", async () => {
  let isReleased = false;
  const remote = await startA2aAgent("1.0", {
    async script({ status }) {
      await until(() => isReleased);
      status("completed", "Done");
    },
  });
  const { project, row, wait } = jobProject();
  const id = (await project.must("job", "run", "Work", "--agent-url", remote.url)).stdout.trim();
  await until(async () => (await row(id)).progress.remote?.taskId, "the remote task");
  const { holder } = await row(id);
  process.kill(Number.parseInt(holder, 10), "SIGKILL");
  await until(() => liveness(holder) === "dead");
  isReleased = true;

  expect(await wait(id)).toMatchObject({ status: "completed", output: "Done", verification: "unverified" });
  expect((await row(id)).attempt).toBe(2);
  expect(remote.messages).toHaveLength(1);
});
