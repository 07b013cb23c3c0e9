import { randomId } from "../../../src/backend/store/ids.ts";

/** A queued job, for tests of the table alone. */
export function sampleJob(fields = {}) {
  return {
    id: randomId("hnd_"),
    status: "queued",
    transport: "cli",
    queue: "",
    attempt: 0,
    createdAt: new Date().toISOString(),
    progress: {},
    spec: {
      prompt: "Add a test",
      agent: "claude",
      workingDirectory: "/project",
      timeoutMs: 300_000,
      spawnMode: "headless",
      rights: "edit",
      worktree: false,
      requiredCapabilities: [],
      criteria: [],
      attempts: 1,
      depth: 1,
      machine: "elsewhere",
      folder: "/project/.handoff/local/jobs/sample",
    },
    ...fields,
  };
}
