// Everything that is going on in a project, and first what cannot go on without a person. `status`, `report` and the
// page only print it.
import { basename } from "node:path";
import * as z from "zod";
import { isVerified } from "../../kit/check/task-view.ts";
import { findProject, type Task } from "../../kit/state/find.ts";
import { taskLabel } from "../../kit/state/select.ts";
import { isInside } from "../../system/files.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { changeSetView } from "../changesets/model.ts";
import { listChangeSets } from "../changesets/operations.ts";
import { listHandoffRecords } from "../handoff-records/operations.ts";
import { handoffView } from "../handoff-records/record.ts";
import type { Job } from "../jobs/job.ts";
import { listJobs } from "../jobs/operations.ts";
import { statusView } from "../jobs/views.ts";
import { defineOperation } from "../operations/operation.ts";
import { listQuestions } from "../questions/operations.ts";
import { questionView } from "../questions/question.ts";
import { currentView, withLeftovers } from "../run/current.ts";
import { placeOf, type RunView, runView, selectRuns } from "../run/record.ts";
import type { Sql } from "../store/sql.ts";
import { type MorningSection, morningOf, sectionView } from "./morning.ts";
import {
  type Need,
  needsOfChangeSet,
  needsOfHandoff,
  needsOfJobs,
  needsOfQuestion,
  needsOfRun,
  needsOfTask,
  needView,
  type Wait,
} from "./needs.ts";
import { detailTask, type TaskDetail } from "./task-detail.ts";

const RECENT_JOBS = 20;
const MOST_RUNS = 200;

const overviewView = z.object({
  project: z.string(),
  needsPerson: z.array(needView),
  tasks: z.array(z.custom<TaskDetail>().meta({ type: "object", description: "A task as resume --json gives it" })),
  /** The latest of each task, with the items that earlier ones left for a person. */
  runs: z.array(runView),
  morning: z.array(sectionView),
  jobs: z.array(statusView),
  questions: z.array(questionView),
  handoffs: z.array(handoffView),
  changeSets: z.array(changeSetView),
});

export type Overview = z.output<typeof overviewView>;

export const projectStatus = defineOperation({
  name: "status",
  description: "What needs a person, then the tasks, runs, jobs, questions, handoff records and ChangeSets.",
  readOnly: true,
  input: z.strictObject({}),
  output: overviewView,
  async run(context) {
    const store = await context.store();
    const questions = await listQuestions.run(context, {});
    const jobs = await listJobs.run(context, { limit: RECENT_JOBS, allUnfinished: true });
    const handoffs = await listHandoffRecords.run(context, {});
    const changeSets = await listChangeSets.run(context, { active: true });
    const project = findProject(context.cwd);
    const parts: TaskPart[] = [];
    for (const task of project.tasks) parts.push(await describeTask(store, task));
    const tasks = parts.map(({ detail }) => detail);
    const isSettled = ({ spec: { item, task, workingDirectory } }: Job): boolean => {
      if (!item || !isInside(project.root, workingDirectory)) return false;
      const now = tasks.find(({ name }) => name === task)?.items.find(({ text }) => text === item.claim);
      return now ? isVerified(now.status) : project.archives.length > 0 && !tasks.some(({ name }) => name === task);
    };
    const ofTasks = parts.flatMap(({ needs }) => needs);
    const needsPerson = [
      ...questions.map(needsOfQuestion),
      ...ofTasks.filter(({ isInFiles }) => !isInFiles),
      ...(await needsOfJobs(store, jobs, isSettled)),
      ...changeSets.flatMap(needsOfChangeSet),
      ...handoffs.map(needsOfHandoff),
      ...ofTasks.filter(({ isInFiles }) => isInFiles),
    ].map(withSummary);
    const [runs, morning] = [parts.flatMap(({ run }) => run ?? []), parts.flatMap((part) => part.morning)];
    return {
      project: basename(project.root),
      needsPerson,
      tasks,
      runs,
      morning,
      jobs,
      questions,
      handoffs,
      changeSets,
    };
  },
});

interface TaskPart {
  detail: TaskDetail;
  run?: RunView | undefined;
  needs: Wait[];
  morning: MorningSection[];
}

async function describeTask(sql: Sql, task: Task): Promise<TaskPart> {
  const { detail, assessment } = await detailTask(task);
  const inFiles = needsOfTask(task, detail);
  const named = (needs: Wait[]): Wait[] => needs.map((need) => ({ ...need, task: taskLabel(task) }));
  if (!assessment) return { detail, needs: named(inFiles), morning: [] };
  // An earlier task may have been in the same place.
  const claims = new Set(assessment.state.items.map(({ claim }) => claim));
  const stored = await selectRuns(sql, MOST_RUNS, placeOf(task));
  const runs = stored.filter(({ items }) => items.some(({ claim }) => claims.has(claim)));
  const latest = runs[0] && withLeftovers(runs[0], runs);
  const run = latest && (await currentView(sql, latest, assessment));
  const isInFiles = ({ kind, id }: Wait): boolean => inFiles.some((need) => need.kind === kind && need.id === id);
  const ofRun = latest && run ? needsOfRun(task, latest, run).filter((need) => !isInFiles(need)) : [];
  return { detail, run, needs: named([...ofRun, ...inFiles]), morning: await morningOf(sql, detail, assessment, runs) };
}

function withSummary(need: Wait): Need {
  const [title, detail] = [redactSecrets(need.title), need.detail && redactSecrets(need.detail)];
  const retry = need.retry && redactSecrets(need.retry);
  return { ...need, title, detail, retry, summary: `${title} ${need.state}.${detail ? ` ${detail}` : ""}` };
}
