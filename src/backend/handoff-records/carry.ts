// The two ends of a handoff record that read a working tree: the sender's, and the receiver's.
import * as z from "zod";
import { buildBrief } from "../../kit/brief/brief.ts";
import { checkState } from "../../kit/check/check-state.ts";
import { toReport } from "../../kit/check/report.ts";
import { findProject, type Task } from "../../kit/state/find.ts";
import { loadDocuments } from "../../kit/state/load.ts";
import { defaultTask, namedTask, taskLabel } from "../../kit/state/select.ts";
import { digestOf } from "../../system/digest.ts";
import { KitError, messageOf } from "../../system/errors.ts";
import { isAncestor, tipOf } from "../../system/git.ts";
import { currentBranch } from "../../system/repository.ts";
import { listSome, plural } from "../../system/text.ts";
import { contextOf } from "../bridge/export-context.ts";
import { findStateFiles } from "../bridge/state-files.ts";
import type { Caller } from "../operations/operation.ts";
import type { Carried } from "./record.ts";

/** `name` picks the state files. A project that has none hands over just its branch and commit. */
export async function captureState(
  { cwd, env }: Caller,
  name: string | null | undefined,
  force = false,
): Promise<Carried> {
  const project = findProject(cwd);
  const { repository, tasks } = project;
  const code = repository && { head: await tipOf(repository.root), branch: currentBranch(repository) };
  const wanted = name ?? (env.AGENT_HANDOFF_TASK || undefined);
  if (wanted === undefined && tasks.length === 0) return { ...code };
  const task = wanted === undefined ? defaultTask(project, cwd) : namedTask(project, wanted);
  if (!task) {
    // The kit's own message would say --task, which here means a record.
    const names = listSome(tasks.map(taskLabel), 20);
    throw new KitError("ambiguous", `There are several sets of state files: ${names}. Pick one with --state NAME.`);
  }
  const { findings } = toReport(await checkState({ path: task.root, task: taskLabel(task), env }));
  const errors = findings
    .filter(({ severity }) => severity === "error")
    .map(({ file, line, rule, message }) => `${file}:${line} ${rule}: ${message}`);
  if (errors.length > 0 && !force) {
    throw new KitError(
      "refused",
      `check-state finds ${plural(errors.length, "error")}, so no handoff was made:\n${errors.slice(0, 5).join("\n")}\n` +
        "Fix them, or hand the task over as it is with --force.",
    );
  }
  const state = {
    name: taskLabel(task),
    digest: digestOfFiles(task),
    context: await contextOf(task),
    errors: errors.slice(0, 50),
  };
  return { ...code, state };
}

function digestOfFiles(task: Task): string {
  const texts = Object.values(loadDocuments(task)).map(({ text }) => text.replaceAll("\r\n", "\n"));
  return digestOf(JSON.stringify(texts), 64);
}

export const arrivalView = z.object({
  brief: z.string().optional(),
  /** This tree has other state files than the sender's, or none, so the sender's account adds something. */
  differs: z.boolean(),
  warnings: z.array(z.string()),
});

/** The brief of the carried state files, as they stand in the receiver's working tree. */
export async function arrive(cwd: string, { head, branch, state }: Carried): Promise<z.output<typeof arrivalView>> {
  const warnings: string[] = [];
  if (head && !(await isAncestor(cwd, head, "HEAD"))) {
    const where = branch ? ` on ${branch}` : "";
    warnings.push(`This working tree lacks the sender's commit ${head.slice(0, 12)}${where}. Merge or check it out.`);
  }
  if (!state) return { differs: false, warnings };
  if (state.errors.length > 0) {
    warnings.push(`The sender forced this handoff past ${plural(state.errors.length, "check-state error")}.`);
  }
  const task = findStateFiles(cwd, state.name);
  if (!task) {
    warnings.push("The sender's state files are not in this working tree, so none of its claims could be checked.");
    return { differs: true, warnings };
  }
  // The handoff record is accepted by now, so files that cannot be read must not look like a failure to accept.
  try {
    const differs = digestOfFiles(task) !== state.digest;
    if (differs) warnings.push("The state files here are not the ones that the sender had.");
    return { brief: (await buildBrief(task)).text, differs, warnings };
  } catch (error) {
    return { differs: true, warnings: [...warnings, `There is no brief: ${messageOf(error)}`] };
  }
}
