import { strayNotes } from "../../backend/jobs/facts.ts";
import { commandFor } from "../../backend/run/plan.ts";
import type { RunView } from "../../backend/run/record.ts";
import type { RunPlan } from "../../backend/run/run.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { listSome, oneLine, plural, showCommand } from "../../system/text.ts";
import { lines } from "./layout.ts";

const REPORT_NO_COST = ["codex", "gemini", "copilot"];

/** `workers` are those online, for a run in the pool. */
export function planText(
  { run: { id, settings, items }, isResumed, setUp, worktrees, guards }: RunPlan,
  workers?: number,
): string {
  const { agents, parallel, attempts, maxCostUsd, until, commit, pool } = settings;
  const terms = [
    `${agents.join(", then ")}${pool ? " in the pool" : ""}`,
    `${parallel} at a time`,
    `${plural(attempts, "try", "tries")} each`,
    maxCostUsd && `up to $${maxCostUsd}`,
    until && `until ${new Date(until).toString().slice(0, 21)}`,
    commit ? "a commit for each" : "no commits",
  ];
  const uncounted = maxCostUsd ? agents.filter((agent) => REPORT_NO_COST.includes(agent)) : [];
  const steps = items.map(({ number, claim, check, after, state, reason }) => {
    const ahead = items.filter((other) => after.includes(other.claim)).map((other) => other.number);
    const notes = [ahead.length > 0 && `after ${ahead.join(", ")}`, state !== "pending" && state].filter(Boolean);
    const detail = state === "skipped" ? reason : check && showCommand(check);
    return lines(
      `  ${number}. ${oneLine(claim, 100)}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`,
      detail && `     ${detail}`,
    );
  });
  return redactSecrets(
    lines(
      `${isResumed ? `Going on with ${id}` : "Plan"}: ${plural(items.length, "item")}; ${terms.filter(Boolean).join("; ")}.`,
      ...steps,
      `No command runs in your tree. Each runs in a worktree, under ${worktrees.folder}.`,
      worktrees.copied.length > 0 && `A worktree gets a copy of ${listSome(worktrees.copied, 5)}.`,
      worktrees.lacking.length > 0 && `It does not get ${listSome(worktrees.lacking, 5)}.`,
      setUp && `Each worktree is set up with:\n     ${showCommand(setUp.command)}`,
      !setUp && "With no set-up command, a change of dependencies is installed there by the project's package manager.",
      guards.length > 0 && "These must keep passing:",
      ...guards.map((command) => `     ${showCommand(command)}`),
      uncounted.length > 0 && `--max-cost cannot count ${uncounted.join(" or ")}: no cost is reported.`,
      workers === 0 &&
        `No worker is online, so the jobs will wait. In a clone: agent-handoff worker --agent ${agents[0]}`,
    ),
  );
}

function runLine({ runId, status, counts, costUsd, unknownCost, items }: RunView): string {
  const others = [...new Set(items.map(({ state }) => state))].filter((state) => state !== "verified");
  const tally = others.map((state) => `, ${items.filter((item) => item.state === state).length} ${state}`).join("");
  const cost = costUsd > 0 ? `; about $${costUsd.toFixed(2)}` : "";
  const unknown =
    unknownCost.length > 0 ? `; the cost of ${unknownCost.join(" and ")} is unknown for at least one try` : "";
  return `${runId} is ${status}: ${counts.verified} of ${plural(counts.total, "item")} verified${tally}${cost}${unknown}.`;
}

export function endText(view: RunView, { task }: RunPlan): string {
  if (view.items.length === 0) return "Every item is verified already.";
  const rows = view.items.map(({ number, claim, state, grade, reason, command, strayEdits }) =>
    lines(
      `  ${number}. ${oneLine(claim, 100)}: ${state}${grade ? ` (${grade})` : ""}`,
      reason && `     ${oneLine(reason, 800)}`,
      ...strayNotes({ strayEdits }).map((note) => `     ${note}`),
      command && view.status !== "interrupted" && `     Next: ${command}`,
    ),
  );
  const wayOn = view.status === "interrupted" && `To go on: ${commandFor(task, "run")}`;
  return redactSecrets(lines(runLine(view), ...view.agentFaults, ...rows, wayOn));
}
