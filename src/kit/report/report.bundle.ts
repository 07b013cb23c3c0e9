// The reviewer's report, for `agent-handoff report` and for CI's annotations and job summary.
import { appendFileSync } from "node:fs";
import { forkPoint } from "../../proof/change/base.ts";
import { hasCode, KitError, reasonOf } from "../../system/errors.ts";
import { hasObject } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import type { Assessment } from "../check/assess.ts";
import { type CheckRequest, type CheckResult, checkState, isOk } from "../check/check-state.ts";
import type { LocatedFinding } from "../check/findings.ts";
import { nameInGit } from "../check/history.ts";
import { findProject, type Task } from "../state/find.ts";
import { type ChangeReview, type ProveRequest, reviewChange } from "./change.ts";
import { formatReview } from "./markdown.ts";
import { findingsInCode } from "./points.ts";
import { buildReview, type Review } from "./review.ts";

export async function reportOn(
  request: CheckRequest,
  prove?: ProveRequest,
): Promise<{ review: Review; markdown: string }> {
  const isInGit = findRepository(request.path) !== undefined;
  if (prove && !isInGit)
    throw new KitError("usage", "--prove compares a branch with its base, and this is no git repository.");
  let result = await checkState({ ...request, allowMissing: isInGit && request.task === undefined });
  // With no base to say which archive is the change's, the task that was finished last is the one to show.
  const newest = result.base || result.assessments.length > 0 ? undefined : result.project.archives.at(-1);
  if (newest && (await isOfThisBranch(result, newest)))
    result = await checkState({ ...request, path: newest.folder, withArchives: true });
  const change = await reviewChange(result, request, prove);
  const review = await buildReview(withFindings(result, change, request, false), change);
  return { review, markdown: formatReview(review) };
}

/** The findings that `check-state` adds about tests that were changed after the task's last run. */
export async function findingsOnTests(assessment: Assessment): Promise<LocatedFinding[]> {
  const project = findProject(assessment.state.task.root);
  const checked = { project, assessments: [assessment], base: undefined, tree: undefined };
  return findingsInCode(checked, await reviewChange(checked, {}), false);
}

function withFindings(
  result: CheckResult,
  change: ChangeReview | undefined,
  { strict }: CheckRequest,
  areAllWanted: boolean,
): CheckResult {
  const findings = [...result.findings, ...findingsInCode(result, change, areAllWanted)];
  return { ...result, findings, ok: isOk(findings, strict), isChangeRead: change?.base !== undefined };
}

export interface CiRequest {
  /** Whether the findings are to stand on the lines of a pull request. */
  isAnnotated: boolean;
  /** The job summary's file. */
  summary: string | undefined;
  prove: ProveRequest | undefined;
}

/** Adds what the change itself shows. A summary that cannot be written is a remark, since the verdict does not depend on it. */
export async function addChange(
  given: CheckResult,
  request: CheckRequest,
  { isAnnotated, summary, prove }: CiRequest,
): Promise<{ result: CheckResult; remarks: string[] }> {
  const remarks: string[] = [];
  const change = await reviewChange(given, request, prove).catch((error: unknown) => {
    if (!hasCode(error, "usage")) throw error;
    remarks.push(`No extra runs were made. ${error.message}`);
    return reviewChange(given, request);
  });
  const result = withFindings(given, change, request, isAnnotated);
  const markdown = summary && formatReview(await buildReview(result, change));
  try {
    if (summary) appendFileSync(summary, `${markdown}\n\n`);
  } catch (error) {
    remarks.push(`The report could not be added to the job summary, ${summary}: ${reasonOf(error)}.`);
  }
  return { result, remarks };
}

/** An archive that the branch began with tells nothing of it. */
async function isOfThisBranch({ project: { repository } }: CheckResult, { files }: Task): Promise<boolean> {
  const fork = repository && (await forkPoint(repository));
  return !repository || !fork || !(await hasObject(repository.root, `${fork}:${nameInGit(repository, files.state)}`));
}
