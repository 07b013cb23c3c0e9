import { hostname } from "node:os";
import { listWorkers } from "../../backend/pool/operations.ts";
import { openWorkshop, performJob } from "../../backend/pool/worker-job.ts";
import { serveJobs } from "../../backend/pool/worker-loop.ts";
import { HEADLESS_HOSTS, RIGHTS } from "../../hosts/launch/types.ts";
import { catchingInterrupts } from "../../system/run-command.ts";
import { printable } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { table } from "./layout.ts";

const worker = defineBackendCommand({
  name: "worker",
  details:
    "Run it in a clone of the project. Each job gets a worktree with the sender's code, and goes back as a patch.\n" +
    "Prints the worker's id. When it is stopped, a job in progress returns to the pool.",
  options: {
    agent: { value: "HOST", choices: HEADLESS_HOSTS, required: true, help: "The agent CLI that does the work" },
    capability: { value: "NAME", many: true, help: "Also take jobs that require this" },
    name: { value: "NAME", help: "Its name in `workers` (default: the agent's and this machine's)" },
    rights: { value: "LEVEL", choices: RIGHTS, help: "The most that a job's agent may do; default: edit" },
    "max-jobs": { value: "N", number: true, help: "Stop after this many jobs" },
    "until-empty": { help: "Stop when no job is waiting" },
  },
  async run({ options, io, call }) {
    const { agent, rights = "edit", json } = options;
    const workshop = openWorkshop(io, agent, rights);
    const say = (line: string): void => io.stderr(`${printable(line)}\n`);
    const serve = (stop: AbortSignal): ReturnType<typeof serveJobs> =>
      serveJobs({
        call,
        stop,
        env: io.env,
        say,
        name: options.name ?? `${agent}@${hostname()}`,
        capabilities: options.capability,
        mostJobs: options["max-jobs"],
        untilEmpty: options["until-empty"],
        perform: (job, tools) => performJob(workshop, job, tools),
        onRegistered(workerId) {
          if (!json) io.stdout(`${printable(workerId)}\n`);
          say(`Taking jobs for ${agent} in ${workshop.clone}.`);
        },
      });
    const summary = await catchingInterrupts(serve, { once: true });
    const { completed, failed, dropped } = summary;
    const remarks = json ? [] : [`Stopped: ${completed} completed, ${failed} failed, ${dropped} dropped.`];
    return { json: summary, text: "", remarks };
  },
});

const workers = defineBackendCommand({
  name: "workers",
  async run({ call }) {
    const list = await call(listWorkers, {});
    const rows = list.workers.map(({ id, name, status, currentJobId = "", capabilities }) => [
      id,
      name,
      status,
      currentJobId,
      capabilities.join(", "),
    ]);
    const none = "No workers. Start one with `agent-handoff worker --agent HOST`.";
    return { json: list, text: table(["WORKER", "NAME", "STATUS", "JOB", "CAPABILITIES"], rows, none) };
  },
});

export const commands: Command[] = [worker, workers];
