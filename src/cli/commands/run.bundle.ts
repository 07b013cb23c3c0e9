import { listWorkers } from "../../backend/pool/operations.ts";
import { type RunSettings, viewOf } from "../../backend/run/record.ts";
import { detachRun, performRun, planRun, tryPlan } from "../../backend/run/run.ts";
import { parseUntil } from "../../backend/run/until.ts";
import { HEADLESS_HOSTS, isHeadlessHost, RIGHTS } from "../../hosts/launch/types.ts";
import { KitError } from "../../system/errors.ts";
import { catchingInterrupts } from "../../system/run-command.ts";
import { oneLine, printable } from "../../system/text.ts";
import { UNCONFINED_OPTION } from "../frame/announce.ts";
import { type Command, TASK_OPTION } from "../frame/command.ts";
import { defineBackendCommand } from "./backend-command.ts";
import { endText, planText } from "./run-text.ts";

const run = defineBackendCommand({
  name: "run",
  isLocal: true,
  usage: "[ITEM...]",
  details:
    "Each open item that has a check goes to an agent in a worktree, and enters your tree only if its check passes\n" +
    "on a fresh copy of it. Exits 0 if every item is verified, else 1. After a kill, run it again: it goes on where it was.",
  options: {
    agent: {
      value: "HOSTS",
      many: true,
      help: "Such as claude,codex: the next takes over at a rate limit or an outage",
    },
    parallel: { value: "N", number: true, help: "Items at once (default: 1)" },
    attempts: { value: "N", number: true, help: "Tries for each item to pass its check (default: 2)" },
    "max-cost": { value: "USD", number: true, help: "Start no job once the agents have reported this much" },
    until: { value: "TIME", help: "Stop the agents then, and keep their work: 07:00, 90m, 2030-01-31T07:00" },
    timeout: { value: "S", number: true, help: "Seconds for each try (default: 1800)" },
    rights: { value: "LEVEL", choices: RIGHTS, help: "What the agents may do; default: edit, and run their check" },
    commit: { help: "Commit each item that is verified" },
    pool: { help: "Queue the jobs for workers" },
    ...UNCONFINED_OPTION,
    detach: { help: "Print the run's id, and go on in the background" },
    "dry-run": { help: "Only print the plan" },
    ...TASK_OPTION,
  },
  async run({ args: items, options, io, call, contextFor }) {
    const settings = {
      agents: agentsOf(options.agent),
      parallel: options.parallel,
      attempts: options.attempts,
      maxCostUsd: options["max-cost"],
      until: options.until === undefined ? undefined : parseUntil(options.until),
      timeoutSeconds: options.timeout,
      rights: options.rights,
      commit: options.commit || undefined,
      pool: options.pool || undefined,
      unconfined: options.unconfined || undefined,
    };
    const plan = await planRun(contextFor({ readOnly: true }), { task: options.task, items, settings });
    const workers = plan.run.settings.pool ? await call(listWorkers, {}) : undefined;
    const text = planText(plan, workers && workers.idle + workers.busy);
    if (options["dry-run"]) {
      const { task, agents, items } = viewOf(plan.run);
      return {
        json: { dryRun: true, task, agents, setup: plan.setUp?.command, worktrees: plan.worktrees, items },
        text,
      };
    }
    // Also with --json: a command from a state file is always printed before it runs.
    io.stderr(`${printable(text)}\n\n`);
    await tryPlan(contextFor({ readOnly: true }), plan);
    if (options.detach) {
      const { view, log } = await detachRun(contextFor({}), plan);
      return { json: view, text: view.runId, remarks: [`Follow it with \`agent-handoff status\`, or in ${log}.`] };
    }
    const view = await catchingInterrupts((signal) => performRun({ ...contextFor({}), signal }, plan));
    return { json: view, text: endText(view, plan), exitCode: view.status === "completed" ? 0 : 1 };
  },
});

function agentsOf(given: string[]): RunSettings["agents"] | undefined {
  const names = [...new Set(given.flatMap((list) => list.toLowerCase().split(/[\s,]+/)).filter(Boolean))];
  const unknown = names.find((name) => !isHeadlessHost(name));
  if (unknown === undefined) return names.length > 0 ? names.filter(isHeadlessHost) : undefined;
  throw new KitError("usage", `--agent takes any of ${HEADLESS_HOSTS.join(", ")}, not "${oneLine(unknown, 40)}".`);
}

export const commands: Command[] = [run];
