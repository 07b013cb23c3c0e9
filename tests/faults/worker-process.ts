// A worker process for the fault run: the real worker's loop, with a short sleep in place of git and an agent.
import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createBackend } from "../../src/backend/assembly.ts";
import { persistently } from "../../src/backend/pool/worker-link.ts";
import { serveJobs } from "../../src/backend/pool/worker-loop.ts";
import { callServer, findServer } from "../../src/cli/remote-server.ts";

const caller = { surface: "cli", cwd: process.cwd(), env: process.env };
const server = findServer({}, process.env);
const backend = createBackend(caller);
const stop = new AbortController().signal;
const say = (line) => writeSync(2, `${line}\n`);
const call = (operation, input, signal) =>
  server ? callServer(server, { ...caller, signal }, operation, input) : backend.call(caller, operation, input);

await serveJobs({
  // A replacement may be started in the middle of an outage.
  call: (operation, ...rest) =>
    (operation.name === "register_worker" ? persistently(call, stop, say) : call)(operation, ...rest),
  name: `process ${process.pid}`,
  capabilities: ["a", "b"],
  stop,
  say,
  async perform({ jobId, prompt, attempt }) {
    await sleep(20 + Math.random() * 60);
    if (attempt === 1 && prompt === "die") process.kill(process.pid, "SIGKILL");
    // The run wakes it once another worker has finished the job, so that its result is sure to be late.
    if (attempt === 1 && prompt === "freeze") {
      say(`frozen ${process.pid} ${jobId}`);
      process.kill(process.pid, "SIGSTOP");
    }
    return { status: "completed", output: `${jobId} attempt ${attempt} process ${process.pid}` };
  },
  onAccepted: (_job, { output }) => writeSync(1, `${output}\n`),
});
