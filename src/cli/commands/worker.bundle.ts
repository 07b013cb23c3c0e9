import { hostname } from "node:os";
import { listWorkers } from "../../backend/pool/operations.ts";
import { openWorkshop, performJob } from "../../backend/pool/worker-job.ts";
import { serveJobs } from "../../backend/pool/worker-loop.ts";
import { HEADLESS_HOSTS, RIGHTS } from "../../hosts/launch/types.ts";
import { columns } from "../../system/columns.ts";
import { oneLine, printable } from "../../system/text.ts";
import type { Command } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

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
    const summary = await untilSignalled((stop) =>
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
      }),
    );
    const { completed, failed, dropped } = summary;
    const remarks = json ? [] : [`Stopped: ${completed} completed, ${failed} failed, ${dropped} dropped.`];
    return { json: summary, text: "", remarks };
  },
});

/** The first signal asks `work` to stop. A second one ends the process as usual. */
async function untilSignalled<Result>(work: (stop: AbortSignal) => Promise<Result>): Promise<Result> {
  const stopping = new AbortController();
  const stop = (): void => {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    stopping.abort();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    return await work(stopping.signal);
  } finally {
    stop();
  }
}

const workers = defineBackendCommand({
  name: "workers",
  options: {},
  async run({ call }) {
    const list = await call(listWorkers, {});
    if (list.total === 0)
      return { json: list, text: "No workers. Start one with `agent-handoff worker --agent HOST`." };
    const rows = list.workers.map(({ id, name, status, currentJobId = "", capabilities }) =>
      [id, name, status, currentJobId, capabilities.join(", ")].map((cell) => oneLine(cell, 60)),
    );
    return { json: list, text: columns([["Worker", "Name", "Status", "Job", "Capabilities"], ...rows], "") };
  },
});

export const commands: Command[] = [worker, workers];
