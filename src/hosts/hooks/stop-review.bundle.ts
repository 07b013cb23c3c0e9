// Checks the tasks whose files changed during a session, and words the one request to put them right.
import { checkState } from "../../kit/check/check-state.ts";
import { reportFinding } from "../../kit/check/report.ts";
import type { Task } from "../../kit/state/find.ts";
import { taskLabel } from "../../kit/state/select.ts";
import { redactSecrets } from "../../kit/text/redact.ts";
import { oneLine } from "../../system/text.ts";
import { cliCommand } from "./cli-command.ts";
import { mayHaveEdited } from "./own-changes.ts";
import type { HookInput } from "./protocol.ts";

const MOST_FINDINGS = 8;

interface Review {
  /** The errors that the session need not be sent back for again. */
  reported: string[];
  /** Why it should go on. Absent if it may stop. */
  reason?: string;
}

export async function reviewChanges(tasks: Task[], reported: string[], input: HookInput): Promise<Review> {
  const errors = (await Promise.all(tasks.map(errorsOf))).flat();
  const keys = errors.map(({ key }) => key);
  const known = keys.filter((key) => reported.includes(key));
  if (input.mustLetStop || known.length === keys.length) return { reported: known };
  if (!(await mayHaveEdited(input, tasks))) return { reported: known };
  const more = errors.length - MOST_FINDINGS;
  const reason = [
    "This session changed the task's state files, and check-state finds errors in them:",
    ...errors.slice(0, MOST_FINDINGS).map(({ line }) => `- ${oneLine(line, 400)}`),
    ...(more > 0 ? [`- and ${more} more`] : []),
    `Put them right, or tell the user why they stay. \`agent-handoff\` stands for: ${cliCommand()}`,
    "You are asked only once. Your next message replaces your last one, so repeat what the user needs from it.",
  ].join("\n");
  return { reported: keys, reason };
}

/** The key holds no line or item number, so that an edit above an error does not make it a new one. */
async function errorsOf(task: Task): Promise<{ key: string; line: string }[]> {
  const { findings } = await checkState({ path: task.root, task: taskLabel(task) });
  return findings
    .filter(({ severity }) => severity === "error")
    .map((finding) => {
      const { rule, file, line, message } = reportFinding(finding, task.root);
      const subject = redactSecrets(finding.item?.claim ?? finding.problem);
      return { key: `${file} ${rule} ${subject}`, line: `${file}:${line} ${rule}: ${message}` };
    });
}
