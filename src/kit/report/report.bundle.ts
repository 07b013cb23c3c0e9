// The reviewer's report, for `agent-handoff report` and for a CI job's summary.
import { appendFileSync } from "node:fs";
import { reasonOf } from "../../system/errors.ts";
import { type CheckRequest, type CheckResult, checkState } from "../check/check-state.ts";
import { formatReview } from "./markdown.ts";
import { buildReview, type Review } from "./review.ts";

export async function reportOn(request: CheckRequest): Promise<{ review: Review; markdown: string }> {
  const result = await checkState(request);
  // With no base to say which archive is the change's, the task that was finished last is the one to show.
  const newest = result.base || result.assessments.length > 0 ? undefined : result.project.archives.at(-1);
  const review = await buildReview(
    newest ? await checkState({ ...request, path: newest.folder, withArchives: true }) : result,
  );
  return { review, markdown: formatReview(review) };
}

/** Returns a remark if it could not, since the verdict does not depend on the summary. */
export async function addToJobSummary(result: CheckResult, path: string): Promise<string[]> {
  const markdown = formatReview(await buildReview(result));
  try {
    appendFileSync(path, `${markdown}\n\n`);
    return [];
  } catch (error) {
    return [`The report could not be added to the job summary, ${path}: ${reasonOf(error)}.`];
  }
}
