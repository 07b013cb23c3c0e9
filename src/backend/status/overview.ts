// Everything that is going on in a project, and first what cannot go on without a person.
import { z } from "zod";
import { assessTask } from "../../kit/check/assess.ts";
import { findProject, type Task } from "../../kit/state/find.ts";
import { taskLabel } from "../../kit/state/select.ts";
import { messageOf } from "../../system/errors.ts";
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

const RECENT_JOBS = 20;

const taskView = z.object({
  name: z.string(),
  goal: z.string().optional(),
  nextStep: z.string().optional(),
  /** An `[x]` that is not believed is open. */
  counts: z.object({ verified: z.int(), open: z.int() }),
});

const overviewView = z.object({
  needsPerson: z.array(needView),
  tasks: z.array(taskView),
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
    for (const task of findProject(context.cwd).tasks) {
      const { view, needs } = await describeTask(task);
      tasks.push(view);
      ofTasks.push(...needs);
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
    return { needsPerson, tasks, runs, jobs, questions, handoffs, changeSets };
  },
});

async function describeTask(task: Task): Promise<{ view: z.output<typeof taskView>; needs: Need[] }> {
  const name = taskLabel(task);
  try {
    const { state, beliefs } = await assessTask(task);
    const verified = [...beliefs.values()].filter(({ isBelieved }) => isBelieved).length;
    const [goal, nextStep] = [state.goal, state.nextStep].map((text) => text && redactSecrets(text));
    const needs = state.items
      .filter(({ marker }) => marker === "assumption")
      .map(
        ({ number, claim }): Need => ({
          kind: "item",
          id: String(number),
          summary: `Item ${number} is assumed: ${claim}`,
          command: commandFor(task, `attest ${number} --note TEXT`),
        }),
      );
    return { view: { name, goal, nextStep, counts: { verified, open: state.items.length - verified } }, needs };
  } catch (error) {
    // One broken file must not hide the questions and jobs.
    const need: Need = { kind: "task", id: name, summary: messageOf(error), command: "check-state" };
    return { view: { name, counts: { verified: 0, open: 0 } }, needs: [need] };
  }
}
