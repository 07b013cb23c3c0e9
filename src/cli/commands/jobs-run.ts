import { waitForResult } from "../../backend/jobs/follow.ts";
import { isFinished } from "../../backend/jobs/job.ts";
import { sendJob } from "../../backend/jobs/operations.ts";
import type { ResultView } from "../../backend/jobs/views.ts";
import { HEADLESS_HOSTS, RIGHTS } from "../../hosts/launch/types.ts";
import { KitError } from "../../system/errors.ts";
import { oneLine, printable } from "../../system/text.ts";
import { type Command, TASK_OPTION } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { resultText } from "./jobs-text.ts";

export const jobRun: Command = defineBackendCommand({
  name: "job run",
  usage: "<PROMPT>",
  details: "Prints the job's id and leaves it running. A PROMPT of - is read from standard input.",
  options: {
    agent: { value: "HOST", choices: HEADLESS_HOSTS, help: "The agent CLI that does the work" },
    "agent-url": { value: "URL", help: "An A2A agent, instead of --agent" },
    item: { value: "ITEM", help: "The item that it works on; [x] only if its check passes here afterwards" },
    check: { value: "CMD", many: true, help: "Run this afterwards; the job fails unless it passes" },
    criterion: {
      value: "ID=TEXT",
      many: true,
      help: "A line of the Definition of Done, which the receiver must accept",
    },
    attempts: {
      value: "N",
      number: true,
      help: "Send failed checks back to the agent, for N turns in all (default: 1)",
    },
    worktree: { help: "Work in a copy; `job apply` brings the change back" },
    wait: { help: "Wait for the end, and exit 1 if it failed" },
    rights: { value: "LEVEL", choices: RIGHTS, help: "What the agent may do; default: edit" },
    model: { value: "NAME", help: "The model (default: the agent's own)" },
    timeout: { value: "S", number: true, help: "Seconds that the agent may work (default: 300)" },
    dir: { value: "FOLDER", help: "Where it works (default: here)" },
    tmux: { help: "Show its progress in a tmux window" },
    pool: { help: "Queue it for a worker" },
    capability: { value: "NAME", many: true, help: "With --pool, what the worker must offer" },
    context: { value: "PAYLOAD", help: "A job context from `context export`, to pass on" },
    "no-state": { help: "Keep the state files out of the prompt" },
    role: { value: "ROLE", help: "Its persona, which says when to ask: builder, developer, reviewer or monitor" },
    "spiffe-id": { value: "ID", help: "The sender's SPIFFE ID, to be stored with the job" },
    ...TASK_OPTION,
  },
  async run({ args: [prompt = ""], options, io, call }) {
    if (!options.agent && !options["agent-url"]) {
      throw new KitError("usage", "--agent HOST is required. `agent-handoff job agents` shows which are installed.");
    }
    const started = await call(sendJob, {
      prompt: prompt === "-" ? await io.readStdin() : prompt,
      agent: options.agent,
      agentUrl: options["agent-url"],
      item: options.item,
      task: options.task,
      check: options.check,
      dodCriteria: options.criterion.map(criterionOf),
      attempts: options.attempts,
      worktree: options.worktree,
      rights: options.rights,
      model: options.model,
      timeoutMs: options.timeout === undefined ? undefined : Math.round(options.timeout * 1000),
      workingDirectory: options.dir,
      spawnMode: options.tmux ? "tmux" : undefined,
      pool: options.pool,
      requiredCapabilities: options.capability,
      contextPayload: options.context,
      shareState: options["no-state"] ? false : undefined,
      role: options.role,
      senderSpiffeId: options["spiffe-id"],
    });
    const { jobId, reason, detail, note } = started;
    if (reason) return { json: started, text: jobId, remarks: [`Rejected: ${reason}. ${detail}`], exitCode: 1 };
    if (note && !options.json) io.stderr(`${printable(note)}\n`);
    if (!options.wait) {
      return { json: started, text: jobId, remarks: options.json ? [] : [`Next: agent-handoff job wait ${jobId}`] };
    }
    // At once, so that whoever interrupts the wait can still find the job.
    if (!options.json) io.stdout(`${jobId}\n`);
    const result = await waitForResult(call, jobId);
    return { json: result, text: "", remarks: options.json ? [] : [resultText(result)], exitCode: exitCodeFor(result) };
  },
});

/** 3 for a job that has not ended. */
export function exitCodeFor(job: ResultView): number {
  if (!isFinished(job)) return 3;
  return job.status === "completed" ? 0 : 1;
}

function criterionOf(given: string): { id: string; description: string } {
  const [, id, description] = /^([^=]+)=(.+)$/s.exec(given) ?? [];
  if (id && description) return { id, description };
  throw new KitError(
    "usage",
    `--criterion takes ID=TEXT, such as docs="The API docs are updated", not "${oneLine(given, 40)}".`,
  );
}
