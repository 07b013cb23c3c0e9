import type { RunView } from "../../backend/run/record.ts";
import type { Plan } from "../../backend/run/run.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine, plural, showCommand } from "../../system/text.ts";
import { lines } from "./layout.ts";

const REPORT_NO_COST = ["codex", "gemini", "copilot"];

/** `workers` are those online, for a run in the pool. */
export function planText(
  { run: { id, settings, items }, isResumed, setUp, lacks, guards }: Plan,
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
      setUp && `Each worktree is set up with:\n     ${showCommand(setUp.command)}`,
      lacks && `A worktree has no ${lacks} of its own. To install there: agent-handoff checkpoint --setup COMMAND`,
      guards.length > 0 && "These must keep passing:",
      ...guards.map((command) => `     ${showCommand(command)}`),
      uncounted.length > 0 && `--max-cost cannot count ${uncounted.join(" or ")}: no cost is reported.`,
      workers === 0 &&
        `No worker is online, so the jobs will wait. In a clone: agent-handoff worker --agent ${agents[0]}`,
    ),
  );
}

export function runLine({ runId, status, counts, costUsd, items }: RunView): string {
  const others = [...new Set(items.map(({ state }) => state))].filter((state) => state !== "verified");
  const tally = others.map((state) => `, ${items.filter((item) => item.state === state).length} ${state}`).join("");
  const cost = costUsd > 0 ? `; about $${costUsd.toFixed(2)}` : "";
  return `${runId} is ${status}: ${counts.verified} of ${plural(counts.total, "item")} verified${tally}${cost}.`;
}

export function endText(view: RunView): string {
  if (view.items.length === 0) return "Every item is verified already.";
  const rows = view.items.map(({ number, claim, state, grade, reason, command }) =>
    lines(
      `  ${number}. ${oneLine(claim, 100)}: ${state}${grade ? ` (${grade})` : ""}`,
      reason && `     ${oneLine(reason, 600)}`,
      command && view.status !== "interrupted" && `     Next: ${command}`,
    ),
  );
  return redactSecrets(lines(runLine(view), ...rows, view.status === "interrupted" && "To go on: agent-handoff run"));
}
