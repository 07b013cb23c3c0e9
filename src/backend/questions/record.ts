// An answer in the state files: a decision, and the end of the assumption that the question named.
import { addDecision } from "../../kit/edit/decide.ts";
import { type Draft, editTask } from "../../kit/edit/draft.ts";
import { addEvidence } from "../../kit/edit/record-run.ts";
import { changeItem, removeLines } from "../../kit/edit/write-items.ts";
import { writeAttestedEntry } from "../../kit/evidence/write-entry.ts";
import { timestamp } from "../../kit/state/dates.ts";
import { findProject, type Task } from "../../kit/state/find.ts";
import { describeItem, findItem } from "../../kit/state/find-item.ts";
import { loadState } from "../../kit/state/load.ts";
import { defaultTask, selectTask, taskLabel } from "../../kit/state/select.ts";
import { KitError } from "../../system/errors.ts";
import { isFolder } from "../../system/files.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { findStateFiles } from "../bridge/state-files.ts";
import { answerText, pickedOptions } from "./payload.ts";
import type { Asked, FollowUp, Reply } from "./question.ts";

/** Which state files will record the answer, and the words of the item. Only reads, so a sandbox can do it. */
export function locateRecord(folder: string, name?: string, reference?: string): Pick<Asked, "task" | "item"> {
  if (name === undefined && reference === undefined) {
    const task = taskAt(folder, undefined);
    return { task: task && taskLabel(task) };
  }
  const task = selectTask({ cwd: folder, task: name });
  const item = reference === undefined ? undefined : findItem(loadState(task), reference);
  if (item && item.marker !== "assumption") {
    throw new KitError(
      "refused",
      `Item ${describeItem(item)} is not an assumption, and an answer settles only a [?]. Ask without naming the item.`,
    );
  }
  return { task: taskLabel(task), item: item?.claim };
}

function taskAt(folder: string, name: string | undefined): Task | undefined {
  if (!isFolder(folder)) return undefined;
  return name === undefined ? defaultTask(findProject(folder), folder) : findStateFiles(folder, name);
}

export async function recordAnswer(id: string, asked: Asked, reply: Reply): Promise<FollowUp> {
  const task = taskAt(asked.folder, asked.task);
  if (!task) return withoutTask(id, asked);
  const mark = `Answer to ${id}`;
  return editTask(task, (draft) => {
    const said = asked.questions.map(({ question }, index) => {
      return `${oneLine(question, 500)} → ${oneLine(answerText(reply.answers[index] ?? { selected: [] }))}`;
    });
    const isConfirmed = pickedOptions(asked.questions, reply.answers).some(({ confirms }) => confirms);
    const settled = asked.item ? [`${isConfirmed ? "Confirms" : "Replaces"}: ${asked.item}`] : [];
    const decision =
      draft.state.decisions.find(({ why }) => why?.startsWith(mark))?.id ??
      addDecision(draft, { text: [...said, ...settled].join(". "), why: `${mark}, given by ${reply.answeredBy}` });
    const item = draft.state.items.find(({ marker, claim }) => marker === "assumption" && claim === asked.item);
    const notes =
      item && settle(draft, item.number, isConfirmed, { note: `${mark} (${decision})`, by: reply.answeredBy });
    return { decision, notes };
  });
}

function withoutTask(id: string, { folder, task }: Asked): FollowUp {
  const tasks = task === undefined && isFolder(folder) ? findProject(folder).tasks.map(taskLabel) : [];
  if (tasks.length === 0) {
    return { notes: [`The answer is in no DECISIONS.md, since ${folder} has no task${task ? ` ${task}` : ""}.`] };
  }
  const advice = `Name one of ${listSome(tasks, 10)}: \`agent-handoff questions ${id} --task NAME\``;
  return {
    isStuck: true,
    tasks,
    notes: [`The answer is in no DECISIONS.md yet, since there are several tasks. ${advice}`],
  };
}

/** An answer may well be "no", so only one that confirms the assumption makes it `[x]`. Any other takes its place. */
function settle(
  draft: Draft,
  number: number,
  isConfirmed: boolean,
  word: { note: string; by: string },
): string[] | undefined {
  const item = findItem(draft.state, `item-${number}`);
  if (isConfirmed) {
    const cite = addEvidence(draft, (id) => writeAttestedEntry(id, { ...word, time: timestamp(), claim: item.claim }));
    draft.splice("state", ...changeItem(draft.document("state"), item, { marker: "verified", cite, verify: null }));
    return undefined;
  }
  if ((draft.state.items[number]?.start ?? item.end) < item.end) {
    return [
      `Item ${describeItem(item)} is still [?], because it has items below it. Move or drop those, then drop it.`,
    ];
  }
  draft.splice("state", removeLines(draft.document("state"), item));
  return undefined;
}
