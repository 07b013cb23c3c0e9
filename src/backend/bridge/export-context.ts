import { newestDecisions } from "../../kit/brief/newest.ts";
import { assessTask } from "../../kit/check/assess.ts";
import { isVerified, statusOfItem, viewTask } from "../../kit/check/task-view.ts";
import { readCodeAt } from "../../kit/evidence/code.ts";
import { checkOf } from "../../kit/evidence/plan.ts";
import { citedEvidence } from "../../kit/evidence/support.ts";
import { changedByTask } from "../../kit/evidence/task-changes.ts";
import { fromRoot } from "../../kit/state/check-folder.ts";
import { localDate } from "../../kit/state/dates.ts";
import type { Task } from "../../kit/state/find.ts";
import { findItem } from "../../kit/state/find-item.ts";
import type { State } from "../../kit/state/load.ts";
import type { Item } from "../../kit/state/model.ts";
import { isTouchedByInit } from "../../proof/tree/file-kinds.ts";
import { stagedSince } from "../../proof/tree/listing.ts";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { tipOf } from "../../system/git.ts";
import { currentBranch, findRepository } from "../../system/repository.ts";
import { redactData } from "../../system/secrets/redact.ts";
import { type ContextStep, createHandoffContext, type HandoffContext } from "./handoff-context.ts";

/** These keep a long task within the format's size limits. The newest decisions and notes are the ones kept. */
const MOST_ENTRIES = 100;
const MOST_FILES = 500;

/**
 * The state files as a job context, with secrets redacted. Only what is verified on this code is completed. A job that
 * is given one item, `ownItem`, is spared the lines below the others.
 */
export async function contextOf(task: Task, ownItem?: string): Promise<HandoffContext> {
  const tree = readCodeAt(task.root, [task]);
  const assessment = await assessTask(task, { tree });
  const { state, beliefs } = assessment;
  const { nextStep, blockers } = viewTask(assessment);
  const isBelieved = (item: Item): boolean => isVerified(statusOfItem(item, assessment));
  const claims = state.items.filter(({ marker }) => marker !== "assumption");
  const own = ownItem === undefined ? undefined : findItem(state, ownItem);
  const stepFor = (item: Item): Omit<ContextStep, "order"> => ({
    ...openStep(state, item, beliefs.get(item)?.standing),
    notes: item.notes[0] && item === (own ?? item) ? item.notes : undefined,
  });
  const steps = [
    ...(nextStep ? [{ description: nextStep, state: "next" as const }] : []),
    ...claims.filter((item) => !isBelieved(item)).map(stepFor),
  ];
  const context = createHandoffContext({
    completed_tasks: claims.filter(isBelieved).map((item) => completedTask(state, item)),
    decisions: decisionsOf(state),
    next_steps: steps.map((step, index) => ({ order: index + 1, ...step })),
    ...(await describeCode(state, await tree)),
    task: {
      goal: state.goal,
      request: state.request,
      setup: state.setup,
      scope: state.scope,
      assumptions: state.items.filter(({ marker }) => marker === "assumption").map(({ claim }) => claim),
      blockers,
      deadEnds: state.deadEnds,
      doNot: state.doNot,
      notes: state.notes[0] ? state.notes.slice(-MOST_ENTRIES) : undefined,
    },
  });
  return redactData(context);
}

function completedTask(state: State, item: Item): HandoffContext["completed_tasks"][number] {
  const evidence = citedEvidence(state.evidence, item).at(-1);
  const verify = commandFromRoot(state, item);
  return {
    id: evidence?.id ?? `item-${item.number}`,
    title: item.claim,
    completedAt: isoTime(evidence?.time),
    summary: evidence?.attestedBy ? `attested by ${evidence.attestedBy}` : verify && `verified by \`${verify}\``,
    verify,
  };
}

function openStep(state: State, item: Item, standing: string | undefined): Omit<ContextStep, "order"> {
  const verify = commandFromRoot(state, item);
  const isWritten = item.marker === "completed" || item.marker === "verified";
  const condition = standing ? `claimed, but its evidence is ${standing}` : isWritten && "written, not verified";
  const check = verify ? `verify with \`${verify}\`` : item.verifyStep && `verify: ${item.verifyStep}`;
  const context = [condition, check].filter(Boolean).join("; ") || undefined;
  return { description: item.claim, context, state: isWritten ? "written" : undefined, verify };
}

function commandFromRoot(state: State, item: Item): string | undefined {
  const check = checkOf(state, item);
  return check && fromRoot(check.command, check.folder);
}

function decisionsOf(state: State): HandoffContext["decisions"] {
  return newestDecisions(state)
    .decisions.slice(0, MOST_ENTRIES)
    .reverse()
    .map(({ text, why, date }) => ({
      description: text,
      rationale: why,
      decidedAt: isoTime(date ? localDate(date) : ""),
    }));
}

/** The format requires a time. For a hand-written entry with none, the time of the export is the latest it can be. */
function isoTime(written: string | undefined): string {
  return new Date(Date.parse(written ?? "") || Date.now()).toISOString();
}

async function describeCode(
  state: State,
  tree: WorkingTree | undefined,
): Promise<Partial<Pick<HandoffContext, "modified_files" | "workingContext">>> {
  const workingDirectory = state.task.root;
  const repository = findRepository(workingDirectory);
  if (!repository || !tree) return { workingContext: { workingDirectory } };
  const gitHeadSha = await tipOf(tree.root);
  const changed = gitHeadSha ? await changedByTask(state, repository, tree) : tree.paths();
  const added = new Set(await stagedSince(tree.root, state.header.start ?? "HEAD", "--diff-filter=A"));
  const changeOf = (path: string): "added" | "modified" | "deleted" => {
    if (!tree.ids.has(path)) return "deleted";
    return tree.untracked.has(path) || added.has(path) || !gitHeadSha ? "added" : "modified";
  };
  return {
    modified_files: changed
      .filter((path) => tree.counts(path) && !isTouchedByInit(path))
      .slice(0, MOST_FILES)
      .map((path) => ({ path, changeType: changeOf(path) })),
    workingContext: { workingDirectory, gitBranch: currentBranch(repository), gitHeadSha },
  };
}
