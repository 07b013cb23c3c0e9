import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { propose } from "../../../src/backend/jobs/handshake.ts";
import { sendJob } from "../../../src/backend/jobs/operations.ts";
import { insertJob } from "../../../src/backend/jobs/transitions.ts";
import { listEvents } from "../../../src/backend/store/events.ts";
import { jobProject } from "../../support/jobs.ts";
import { testBackend } from "../../support/stores.ts";
import { sampleJob } from "./sample-job.ts";

const TESTS = { id: "tests_pass", description: "All tests pass" };
const DOCS = { id: "docs_updated", description: "API docs updated", required: false };

async function handOff({ project }, dodCriteria, env = {}) {
  const { call } = await testBackend({ cwd: project.root, env: { ...project.env, ...env }, surface: "mcp" });
  return call(sendJob, { agent: "claude", prompt: "Add OAuth2", dodCriteria });
}

test("accepted criteria reach the worker, and an optional check that fails does not fail the job", async () => {
  const world = jobProject();
  const criteria = [
    { ...TESTS, command: "test -f README.md" },
    { ...DOCS, command: "test -f docs.md" },
  ];
  const started = await handOff(world, criteria, { RECEIVER_CAPABILITIES: "lint, tests_pass" });
  expect(started.handshakeStatus).toBe("accepted");
  expect(await world.wait(started.jobId)).toMatchObject({
    status: "completed",
    verification: "verified",
    checks: [
      { id: "tests_pass", passed: true },
      { id: "docs_updated", passed: false },
    ],
  });
  expect(world.agent.runs()[0].prompt).toMatch(
    /tests_pass \(required\): All tests pass\n.*test -f README\.md\n- docs_updated \(optional\)/,
  );
});

test.each([
  ["CAPABILITY_MISMATCH", [TESTS, DOCS], /: tests_pass$/],
  ["MALFORMED_PROPOSAL", [{ id: "lint", description: " " }], /0\.description/],
])("%s fails the handoff before any agent starts", async (reason, criteria, detail) => {
  const world = jobProject();
  const answer = await handOff(world, criteria, { RECEIVER_CAPABILITIES: "lint,TESTS_PASS" });
  expect(answer).toMatchObject({
    status: "failed",
    handshakeStatus: "rejected",
    reason,
    retryCount: 0,
    retryExhausted: false,
  });
  expect(answer.detail).toMatch(detail);
  expect(world.agent.runs()).toEqual([]);
});

test("a silent receiver is asked five times, and each time-out is reported to HAWKEYE_URL", async () => {
  const alerts = [];
  const hawkeye = createServer(async (request, response) => {
    alerts.push(await json(request));
    response.end();
  }).listen(0, "127.0.0.1");
  await once(hawkeye, "listening");
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => {
    stderr.mockRestore();
    hawkeye.close();
  });
  const store = await jobProject().store();
  const job = await store.transaction((tx) =>
    insertJob(tx, sampleJob({ progress: { handshake: { status: "pending" } } })),
  );
  const send = vi.fn(async () => {});

  const env = { HAWKEYE_URL: `http://127.0.0.1:${hawkeye.address().port}` };
  const ended = await propose({ store, job, env, send, timeoutMs: 1 });
  expect(ended).toMatchObject({ status: "failed", progress: { handshake: { reason: "ACK_TIMEOUT", retryCount: 4 } } });
  expect(send).toHaveBeenCalledTimes(5);
  const alert = { level: "WARN", event: "handoff_ack_timeout", senderJobId: job.id, timeoutMs: 1 };
  expect(alerts).toMatchObject(Array(5).fill(alert));
  expect(JSON.parse(stderr.mock.calls[0][0])).toEqual(alerts[0]);
  expect(await listEvents(store, { type: "handshake_retry" })).toHaveLength(4);
});

test("a failed check goes back to the same session, and what the check wrote is not the agent's change", async () => {
  const { agent, work } = jobProject(
    undefined,
    [{ write: "sum.txt", content: "3\n" }],
    [{ write: "sum.txt", content: "4\n" }],
  );
  const check = 'date > report.txt; grep -q 4 sum.txt || { echo "expected 4, got $(cat sum.txt)"; exit 1; }';
  const result = await work({ check, attempts: 3 });
  expect(result).toMatchObject({ status: "completed", verification: "verified", filesChanged: ["sum.txt"] });
  const [first, ...later] = agent.runs();
  expect(later).toMatchObject([{ resume: first.sessionId, prompt: expect.stringContaining("expected 4, got 3") }]);
});

test("when the attempts are used up, the job fails whatever the agent said", async () => {
  const { agent, finish } = jobProject(undefined, [{ say: "All tests pass." }]);
  expect(await finish("--check", "exit 7", "--attempts", "2")).toMatchObject({
    status: "failed",
    verification: "failed",
    checks: [{ passed: false, exitCode: 7 }],
  });
  expect(agent.runs()).toHaveLength(2);
});
