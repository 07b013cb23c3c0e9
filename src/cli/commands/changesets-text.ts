import { nextStep } from "../../backend/changesets/lifecycle.ts";
import type { ChangeSetReview, ChangeSetView, Moved, ReviewComment } from "../../backend/changesets/model.ts";
import { columns } from "../../system/columns.ts";
import { oneLine } from "../../system/text.ts";
import type { CommandOutput } from "../frame/command.ts";
import { fields, lines, paragraphs } from "./layout.ts";

export function changeSetTable(changeSets: ChangeSetView[]): string {
  const rows = changeSets.map(({ id, status, source_branch, title }) => [
    id,
    status,
    source_branch,
    oneLine(title, 60),
  ]);
  return columns([["ChangeSet", "Status", "Branch", "Title"], ...rows], "");
}

export function changeSetText(changeSet: ChangeSetView): string {
  const next = nextStep(changeSet);
  const facts = fields({
    Branch: `${changeSet.source_branch} into ${changeSet.target_branch}`,
    Worktree: next && changeSet.worktree_path,
    Task: changeSet.task_name,
    Approved: changeSet.approved_commit?.slice(0, 12),
    Merged: changeSet.merged_at,
    Issue: changeSet.github_issue_url,
    "Pull request": changeSet.github_pr_url,
    Description: oneLine(changeSet.description, 300),
    Next: next,
  });
  return lines(heading(changeSet), facts.replace(/^/gm, "  "));
}

export function reviewText(review: ChangeSetReview): string {
  const { review_comments, check_runs, items, obstacles, notes, head_commit } = review;
  const open = review_comments.filter(({ resolved }) => !resolved);
  const checks = check_runs.map(({ name, status, output }) =>
    lines(`  ${status === "failed" ? "FAILED" : status}: ${oneLine(name)}`, status !== "passed" && indent(output)),
  );
  const rows = items.map(({ standing, claim, command, note }) => [
    standing,
    [oneLine(claim, 100), command && `\`${oneLine(command, 80)}\``, note && `(${note})`].filter(Boolean).join("  "),
  ]);
  return paragraphs(
    lines(heading(review), `${review.source_branch} at ${head_commit.slice(0, 12)}, into ${review.target_branch}`),
    lines("Open comments:", ...open.map(commentText), open.length === 0 && "  none"),
    lines("Checks:", ...checks),
    lines("Items:", columns(rows) || "  none, so nothing is verified"),
    lines(...notes, obstacles.length > 0 ? "It cannot be approved or merged as it is." : nextLine(review)),
  );
}

/** A move that only reached a person's queue has not happened, so it exits 3. */
export function movedOutcome(moved: Moved): CommandOutput {
  const next = moved.approvalId ? `A person has to confirm it: ${nextStep(moved)}` : nextLine(moved);
  const remarks = [...(moved.notes ?? []), ...(next ? [next] : [])];
  return { json: moved, text: heading(moved), remarks, exitCode: moved.approvalId ? 3 : 0 };
}

function heading({ id, status, title }: ChangeSetView): string {
  return `${id}  ${status}  ${title}`;
}

function nextLine(changeSet: ChangeSetView): string | undefined {
  const next = nextStep(changeSet);
  return next && `Next: ${next}`;
}

function commentText({ id, severity, author_agent, file_path, line_number, body }: ReviewComment): string {
  const place = file_path && [file_path, line_number].filter(Boolean).join(":");
  return lines(`  ${oneLine([id, severity, author_agent, place].filter(Boolean).join(", "))}`, indent(body));
}

function indent(text: string): string {
  return text.trimEnd().replace(/^(?=.)/gm, "    ");
}
