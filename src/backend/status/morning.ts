// What is worth a look after a task's runs, once nothing waits any more. Every surface prints these lines as they are.
import * as z from "zod";
import type { Assessment } from "../../kit/check/assess.ts";
import type { TaskView } from "../../kit/check/task-view.ts";
import { linesOfTask } from "../../kit/rules/line-untested.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { listSome, oneLine, plural } from "../../system/text.ts";
import type { Job } from "../jobs/job.ts";
import { selectJobs } from "../jobs/table.ts";
import { lastAttempts } from "../run/current.ts";
import type { Run } from "../run/record.ts";
import { placeholders, type Sql } from "../store/sql.ts";
import { itemsByReason } from "./needs.ts";

const LONGEST_WORDS = 600;

export const sectionView = z.object({
  task: z.string(),
  title: z.string(),
  lines: z.array(z.string()),
  /** It comes from the state files alone, so the kit's own report has it. */
  isInFiles: z.boolean().optional(),
});

export type MorningSection = z.output<typeof sectionView>;

export async function morningOf(
  sql: Sql,
  view: TaskView,
  { supports }: Assessment,
  runs: Run[],
): Promise<MorningSection[]> {
  const ids = runs.map(({ id }) => id);
  const jobs = ids.length > 0 ? await selectJobs(sql, `WHERE origin IN (${placeholders(ids.length)})`, ids) : [];
  const attempts = new Map(lastAttempts(runs).map((attempt) => [attempt.claim, attempt]));
  const worked = view.items.flatMap(({ number, text, marker }) => {
    const attempt = attempts.get(text);
    const job = jobs.find(({ id }) => id === attempt?.jobId);
    return attempt && job ? [{ ...attempt, label: `Item ${number}`, isInTree: marker === "verified", job }] : [];
  });
  const section = (title: string, lines: (string | false | undefined)[], isInFiles?: true): MorningSection[] => {
    const given = lines.flatMap((line) => (line ? redactSecrets(line) : []));
    return given.length > 0 ? [{ task: view.name, title, lines: given, isInFiles }] : [];
  };
  const passed = view.items.filter(({ status }) => status === "passed");
  const onlyPassed = itemsByReason(passed, ({ gradeReason }) => gradeReason);
  const { untested: lines = [] } = linesOfTask({ supports, reruns: new Map() }) ?? {};
  const untested = lines.map(({ file, line, change }) => `${file}:${line} passes with \`${change}\``);
  const dependencies = worked.map(({ label, isInTree, job, installs = [] }) => {
    const names = job.result?.newDependencies;
    const install = installs.length > 0 ? `. Run \`${installs.join(" && ")}\`` : "";
    if (!names) return install && `${label} changed versions${install}`;
    return `${label}${isInTree ? "" : ", not in your tree"}: ${names.join(", ")}${install}`;
  });
  const strays = worked.map(({ label, strayEdits }) => strayEdits && `${label}: ${listSome(strayEdits, 10)}`);
  const words = worked.map(({ label, job: { result, progress, spec } }) => {
    const reply = result?.output ?? progress.reply;
    return reply && `${label}, ${spec.agent}: ${oneLine(redactSecrets(reply), LONGEST_WORDS)}`;
  });
  return [
    ...section("Edits outside a worktree", strays),
    ...section("Only passed", onlyPassed, true),
    ...section("Untested lines", untested, true),
    ...section("New dependencies", dependencies),
    ...section("Closing words", words),
    ...section("Cost", [jobs.length > 0 && describeCost(jobs)]),
  ];
}

function describeCost(jobs: Job[]): string {
  const total = jobs.reduce((sum, { progress }) => sum + (progress.usage?.costUsd ?? 0), 0);
  const unknown = jobs.filter(({ progress }) => progress.isCostUnknown);
  const agents = [...new Set(unknown.map(({ spec }) => spec.agent))].join(" and ");
  const tries = (some: Job[]): string => plural(some.length, "try", "tries");
  if (total === 0 && unknown.length > 0) return `Unknown: ${agents} reported none for ${tries(unknown)}`;
  return `About $${total.toFixed(2)} for ${tries(jobs)}${unknown[0] ? `; unknown for ${unknown.length} by ${agents}` : ""}`;
}
