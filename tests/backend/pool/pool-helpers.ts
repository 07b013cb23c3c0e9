import { checkStatus, getResult, sendJob } from "../../../src/backend/jobs/operations.ts";
import { pullJob, registerWorker, submitResult, workerHeartbeat } from "../../../src/backend/pool/operations.ts";

/** Short names for the pool's operations, on a backend from `testBackend`. */
export function poolOf({ call, store }) {
  return {
    queue: async (prompt = "Work", more = {}) =>
      (await call(sendJob, { agent: "claude", pool: true, prompt, ...more })).jobId,
    join: async (...capabilities) => (await call(registerWorker, { name: "test", capabilities })).workerId,
    pull: (workerId, more) => call(pullJob, { workerId, ...more }),
    beat: (workerId) => call(workerHeartbeat, { workerId }),
    submit: (workerId, jobId, more) => call(submitResult, { workerId, jobId, status: "completed", ...more }),
    status: (jobId) => call(checkStatus, { jobId }),
    result: (jobId) => call(getResult, { jobId }),
    pass: (seconds) => passTime(store, seconds),
  };
}

/** Moves every stored time back, since the database's clock cannot be moved on. The fault run uses real time. */
async function passTime(store, seconds) {
  const times = [
    ["workers", "last_heartbeat_at"],
    ["jobs", "lease_expires_at"],
    ["jobs", "started_at"],
  ];
  for (const [table, column] of times) {
    for (const { id, time } of await store.query(`SELECT id, ${column} AS time FROM ${table}`)) {
      const earlier = time && new Date(Date.parse(time) - seconds * 1000).toISOString();
      await store.query(`UPDATE ${table} SET ${column} = $2 WHERE id = $1`, [id, earlier]);
    }
  }
}
