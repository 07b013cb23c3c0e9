// An agent that is told "resume" and finds no task may well run `init`, which must not hide the last agent's work.
import { findProject, type Task } from "../../kit/state/find.ts";
import { unsavedWithoutTask } from "./announce.ts";
import { saveNote } from "./notes.ts";

const BUDGET = 3000;

/** Call it before the task is written, and what it returns afterwards. That gives the words for a cut-off session. */
export async function lookBeforeInit(
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<(task: Task, startedAs: string) => string | undefined> {
  const work = await unsavedWithoutTask(findProject(cwd), { env }, BUDGET);
  return (task, startedAs) => {
    if (!work?.isCutOff) return undefined;
    saveNote(task.root, { ...work.account, passedOver: { since: work.since, startedAs } });
    return work.text;
  };
}
