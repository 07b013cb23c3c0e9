// Ties a job to the ChangeSet that it works on or reviews, and tells its agent what it needs for that.

import { followLinks, isInside } from "../../system/files.ts";
import { tipOf } from "../../system/git.ts";
import { bounded } from "../../system/text.ts";
import type { Job } from "../jobs/job.ts";
import type { Context } from "../operations/operation.ts";
import { diffOf } from "./branches.ts";
import { commentsOf } from "./comments.ts";
import { FINAL } from "./lifecycle.ts";
import type { ChangeSet, ReviewComment } from "./model.ts";

const MOST_DIFF_BYTES = 60_000;
const MOST_COMMENT_BYTES = 20_000;

export async function briefJob(context: Context, job: Job): Promise<Job> {
  const { spec, persona = "", transport } = job;
  // Nearly every job leaves here, without a query.
  if (!/(chg|tsk)[-_]\d{6}/i.test(`${spec.workingDirectory} ${spec.prompt}`)) return job;
  const store = await context.store();
  const active = (await store.query<ChangeSet>("SELECT * FROM change_sets")).filter(
    ({ status }) => !FINAL.includes(status),
  );
  const here = active.find(({ worktree_path }) =>
    isInside(followLinks(worktree_path), followLinks(spec.workingDirectory)),
  );
  const named = active.find(({ id, task_name }) => spec.prompt.includes(id) || spec.prompt.includes(task_name));
  const isReview = /review/i.test(persona) || (named !== undefined && /^\W*(please )?review\b/i.test(spec.prompt));
  const changeSet = here ?? (isReview ? named : undefined);
  if (!changeSet) return job;

  const { id, repository, source_branch } = changeSet;
  const open = (await commentsOf(store, id)).filter(({ resolved }) => !resolved);
  const commit = await tipOf(repository, source_branch);
  // Code and comments go unasked only to our own CLIs.
  const facts = transport === "a2a" ? [] : [...(isReview ? await changeUnderReview(changeSet) : []), ...listed(open)];
  const brief = isReview ? [`## Your review of ${id}`, ...facts, verdictRule(id)] : facts;
  const instructions = [...(spec.instructions ?? []), ...brief];
  return { ...job, spec: { ...spec, instructions, changeSet: { id, isReview, commit } } };
}

async function changeUnderReview(changeSet: ChangeSet): Promise<string[]> {
  const { title, spec_content, description, source_branch, target_branch } = changeSet;
  return [
    `Title: ${title}`,
    bounded(spec_content ?? description, MOST_COMMENT_BYTES),
    `The change, which is \`git diff ${target_branch}...${source_branch}\`:`,
    bounded(await diffOf(changeSet), MOST_DIFF_BYTES) || "(nothing is committed)",
  ];
}

function listed(comments: ReviewComment[]): string[] {
  if (comments.length === 0) return [];
  return [
    "## Open review comments\n\nEach blocking one has to be dealt with. A reviewer or a person then resolves it.",
    ...comments.map(({ id, severity, file_path, line_number, body }) => {
      const place = file_path ? `, ${[file_path, line_number].filter(Boolean).join(":")}` : "";
      return `${id} (${severity}${place}):\n${bounded(body, MOST_COMMENT_BYTES)}`;
    }),
  ];
}

function verdictRule(id: string): string {
  return [
    `Edit nothing. Your final reply is stored as a comment on ${id} and goes to its author, so put every finding in it,`,
    'with its file and line. The verdict is yours: end with the line "VERDICT: approve" or "VERDICT: request changes".',
    "Approve only if the open blocking comments are dealt with. A reply with no verdict blocks the change.",
  ].join("\n");
}
