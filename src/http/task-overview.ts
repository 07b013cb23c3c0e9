// The state files as the page shows them. It only reads: no command of theirs is run.
import { basename } from "node:path";
import { z } from "zod";
import { defineOperation } from "../backend/operations/operation.ts";
import { type Assessment, assessTask } from "../kit/check/assess.ts";
import { STANDINGS } from "../kit/evidence/belief.ts";
import { GRADES, gradeJson } from "../kit/evidence/grade.ts";
import { citedEvidence } from "../kit/evidence/support.ts";
import type { Evidence } from "../kit/state/evidence-log.ts";
import { findProject, type Task } from "../kit/state/find.ts";
import { fieldSource } from "../kit/state/log-fields.ts";
import type { Item } from "../kit/state/model.ts";
import { taskLabel } from "../kit/state/select.ts";
import { messageOf } from "../system/errors.ts";
import { redactSecrets } from "../system/secrets/redact.ts";

const MOST_ITEMS = 500;
/** A state file that fails the `secret` rule must not show its secret here. */
const text = z.string().overwrite(redactSecrets);

const evidenceView = z.object({
  id: z.string(),
  kind: z.enum(["captured", "attested", "typed"]),
  outcome: z.enum(["passed", "partial", "failed"]),
  time: text.optional(),
  action: text,
  result: text,
  attestedBy: text.optional(),
  /** The end of it. */
  output: text.optional(),
});

const itemView = z.object({
  number: z.number(),
  marker: z.enum(["verified", "completed", "pending", "assumption", "other"]),
  claim: text,
  standing: z.enum(STANDINGS).optional(),
  grade: z.enum(GRADES).nullable(),
  gradeReason: text.optional(),
  flips: z.array(text).optional(),
  /** How many more flip than the entry names. */
  moreFlips: z.number().optional(),
  waivers: z.array(z.object({ rule: z.string(), message: text, reason: text, decision: text.optional() })).optional(),
  verifyStep: text.optional(),
  evidence: z.array(evidenceView),
  /** The latest run for it, if that failed. */
  lastFailure: evidenceView.optional(),
  problems: z.array(text),
});

const taskView = z.object({
  name: z.string(),
  goal: text.optional(),
  nextStep: text.optional(),
  blockers: z.array(text),
  items: z.array(itemView),
  /** What is wrong with the task as a whole, or why it cannot be read. */
  problems: z.array(text),
});

export type TaskView = z.output<typeof taskView>;

export const taskOverview = defineOperation({
  name: "task_overview",
  description: "The project's tasks, with each item's standing and evidence.",
  readOnly: true,
  input: z.strictObject({}),
  output: z.object({ project: z.string(), tasks: z.array(taskView) }),
  async run({ cwd }) {
    const { root, tasks } = findProject(cwd);
    const views: TaskView[] = [];
    for (const task of tasks) views.push(await viewTask(task));
    return { project: basename(root), tasks: views };
  },
});

async function viewTask(task: Task): Promise<TaskView> {
  const name = taskLabel(task);
  try {
    const assessment = await assessTask(task);
    const { goal, nextStep, blockers, items } = assessment.state;
    const cut = items.length > MOST_ITEMS ? [`Only the first ${MOST_ITEMS} of ${items.length} items are shown.`] : [];
    return {
      name,
      goal,
      nextStep,
      blockers: blockers.map((blocker) => blocker.text),
      items: items.slice(0, MOST_ITEMS).map((item) => viewItem(assessment, item)),
      problems: [...problemsOf(assessment, undefined), ...cut],
    };
  } catch (error) {
    // One unreadable task must not hide the others.
    return { name, blockers: [], items: [], problems: [messageOf(error)] };
  }
}

function viewItem(assessment: Assessment, item: Item): z.input<typeof itemView> {
  const { number, marker, claim, verifyStep, verifyCommand } = item;
  const support = assessment.supports.find((candidate) => candidate.item === item);
  // A later pass of the same command is what keeps an item fresh, so that is the run to show.
  const current = (cited: Evidence): Evidence => support?.passes.find((pass) => pass.cited === cited)?.best ?? cited;
  const evidence = (support?.relied ?? citedEvidence(assessment.state.evidence, item)).map(current);
  const belief = assessment.beliefs.get(item);
  const failure = assessment.state.evidence.latestFailure(claim);
  return {
    number,
    marker,
    claim,
    standing: belief?.standing,
    ...gradeJson(belief),
    moreFlips: belief?.proof && belief.proof.flipKeys.length - belief.proof.flips.length,
    verifyStep: verifyCommand ?? verifyStep,
    evidence: evidence.map(viewEvidence),
    lastFailure: failure && viewEvidence(failure),
    problems: problemsOf(assessment, item),
  };
}

function viewEvidence(evidence: Evidence): z.input<typeof evidenceView> {
  const { id, kind, outcome, time, action, command, result, attestedBy, fields } = evidence;
  return { id, kind, outcome, time, action: command ?? action, result, attestedBy, output: outputOf(fields) };
}

/** Without its fence and indentation. */
function outputOf(fields: Evidence["fields"]): string | undefined {
  const source = fieldSource(fields, "output");
  const [, body, indent = ""] = /^\s*`{3,}.*\n([\s\S]*)\n( *)`{3,}\s*$/.exec(source ?? "") ?? [];
  return body?.replace(new RegExp(`^${indent}`, "gm"), "") ?? source;
}

function problemsOf({ findings }: Assessment, item: Item | undefined): string[] {
  // The marker of an assumption already says that it is open.
  return findings
    .filter((finding) => finding.item === item && finding.severity !== "note" && finding.rule !== "assumption-open")
    .map(({ problem }) => problem);
}
