import { assessTask } from "../../kit/check/assess.ts";
import { isVerified, statusOfItem, viewTask } from "../../kit/check/task-view.ts";
import { readCodeAt } from "../../kit/evidence/code.ts";
import { lastRunFor } from "../../kit/evidence/plan.ts";
import { citedEvidence } from "../../kit/evidence/support.ts";
import { changedByTask } from "../../kit/evidence/task-changes.ts";
import { folderOfCheck, fromRoot } from "../../kit/state/check-folder.ts";
import type { Task } from "../../kit/state/find.ts";
import type { State } from "../../kit/state/load.ts";
import type { Item } from "../../kit/state/model.ts";
import { isTouchedByInit } from "../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { tipOf, tryGit } from "../../system/git.ts";
import { currentBranch, findRepository } from "../../system/repository.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { createHandoffContext, type HandoffContext } from "./handoff-context.ts";

/** These keep a long task within the format's size limits. The newest decisions are the ones kept. */
const MOST_DECISIONS = 100;
const MOST_FILES = 500;

/** The state files as a job context, with secrets redacted. Only what is verified on this code is completed. */
export async function contextOf(task: Task): Promise<HandoffContext> {
  const tree = readCodeAt(task.root, [task]);
  const assessment = await assessTask(task, { tree });
  const { state, beliefs } = assessment;
  const { nextStep, blockers } = viewTask(assessment);
  const isBelieved = (item: Item): boolean => isVerified(statusOfItem(item, assessment));
  const claims = state.items.filter(({ marker }) => marker !== "assumption");
  const steps = [
    ...(nextStep ? [{ description: nextStep, state: "next" as const }] : []),
    ...claims.filter((item) => !isBelieved(item)).map((item) => openStep(state, item, beliefs.get(item)?.standing)),
  ];
  const context = createHandoffContext({
    completed_tasks: claims.filter(isBelieved).map((item) => completedTask(state, item)),
    decisions: decisionsOf(state),
    next_steps: steps.map((step, index) => ({ order: index + 1, ...step })),
    ...(await describeCode(state, await tree)),
    task: {
      goal: state.goal,
      scope: state.scope,
      assumptions: state.items.filter(({ marker }) => marker === "assumption").map(({ claim }) => claim),
      blockers,
      deadEnds: state.deadEnds,
      doNot: state.doNot,
    },
  });
  return JSON.parse(JSON.stringify(context), (_key, value: unknown) =>
    typeof value === "string" ? redactSecrets(value) : value,
  );
}

function completedTask(state: State, item: Item): HandoffContext["completed_tasks"][number] {
  const evidence = citedEvidence(state.evidence, item).at(-1);
  const verify = lastRunFor(state, item)?.command;
  return {
    id: evidence?.id ?? `item-${item.number}`,
    title: item.claim,
    completedAt: isoTime(evidence?.time),
    summary: evidence?.attestedBy ? `attested by ${evidence.attestedBy}` : verify && `verified by \`${verify}\``,
    verify,
  };
}

function openStep(
  state: State,
  item: Item,
  standing: string | undefined,
): Omit<HandoffContext["next_steps"][number], "order"> {
  const last = lastRunFor(state, item);
  const command = item.verifyCommand ?? last?.command;
  const verify = command && fromRoot(command, folderOfCheck(item, last));
  const isWritten = item.marker === "completed" || item.marker === "verified";
  const condition = standing ? `claimed, but its evidence is ${standing}` : isWritten && "written, not verified";
  const check = verify ? `verify with \`${verify}\`` : item.verifyStep && `verify: ${item.verifyStep}`;
  const context = [condition, check].filter(Boolean).join("; ") || undefined;
  return { description: item.claim, context, state: isWritten ? "written" : undefined, verify };
}

function decisionsOf({ decisions, documents }: State): HandoffContext["decisions"] {
  return decisions
    .filter(({ isLive }) => isLive)
    .slice(-MOST_DECISIONS)
    .map(({ text, why, start, end }) => {
      const date = /\d{4}-\d\d-\d\d/g;
      const decidedAt = isoTime(documents.decisions?.text.slice(start, end).match(date)?.at(-1));
      return { description: text, rationale: why, decidedAt };
    });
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
  const listing = ["diff-index", "--cached", "--name-only", "--diff-filter=A", "-z", "--end-of-options"];
  const added = new Set((await tryGit(tree.root, [...listing, state.header.start ?? "HEAD", "--"]))?.split("\0"));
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
