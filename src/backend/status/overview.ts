// Everything that is going on in a project, and first what cannot go on without a person.
import { basename } from "node:path";
import { z } from "zod";
import { findProject, type Task } from "../../kit/state/find.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { changeSetView } from "../changesets/model.ts";
import { listChangeSets } from "../changesets/operations.ts";
import { listHandoffRecords } from "../handoff-records/operations.ts";
import { handoffView } from "../handoff-records/record.ts";
import { listJobs } from "../jobs/operations.ts";
import { statusView } from "../jobs/views.ts";
import { defineOperation } from "../operations/operation.ts";
import { listQuestions } from "../questions/operations.ts";
import { questionView } from "../questions/question.ts";
import { currentView } from "../run/operations.ts";
import { commandFor } from "../run/plan.ts";
import { placeOf, runView, selectRuns } from "../run/record.ts";
import {
  type Need,
  needsOfChangeSet,
  needsOfHandoff,
  needsOfJobs,
  needsOfQuestion,
  needsOfRun,
  needView,
} from "./needs.ts";
import { detailTask, type TaskDetail } from "./task-detail.ts";

const RECENT_JOBS = 20;

const overviewView = z.object({
  project: z.string(),
  needsPerson: z.array(needView),
  tasks: z.array(z.custom<TaskDetail>().meta({ type: "object", description: "A task as resume --json gives it" })),
  /** The latest of each task. */
  runs: z.array(runView),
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
    const [tasks, runs, ofRuns, ofTasks]: [Overview["tasks"], Overview["runs"], Need[], Need[]] = [[], [], [], []];
    const project = findProject(context.cwd);
    for (const task of project.tasks) {
      const { detail } = await detailTask(task);
      tasks.push(detail);
      ofTasks.push(...needsOfTask(task, detail));
      for (const run of await selectRuns(store, 1, placeOf(task))) {
        const current = await currentView(run);
        runs.push(current);
        ofRuns.push(...needsOfRun(task, current));
      }
    }
    const needsPerson = [
      ...questions.map(needsOfQuestion),
      ...ofRuns,
      ...(await needsOfJobs(store, jobs)),
      ...changeSets.flatMap(needsOfChangeSet),
      ...handoffs.map(needsOfHandoff),
      ...ofTasks,
    ].map((need) => ({ ...need, summary: redactSecrets(need.summary) }));
    return { project: basename(project.root), needsPerson, tasks, runs, jobs, questions, handoffs, changeSets };
  },
});

function needsOfTask(task: Task, { name, items, problems }: TaskDetail): Need[] {
  const assumed = items.filter(({ status }) => status === "assumed");
  const unreadable = problems.filter(({ rule }) => rule === "unreadable");
  return [
    ...assumed.map(
      ({ number, text }): Need => ({
        kind: "item",
        id: String(number),
        summary: `Item ${number} is assumed: ${text}`,
        command: commandFor(task, `attest ${number} --note TEXT`),
      }),
    ),
    ...unreadable.map(({ problem }): Need => ({ kind: "task", id: name, summary: problem, command: "check-state" })),
  ];
}
