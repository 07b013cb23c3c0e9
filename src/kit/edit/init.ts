import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { BEFORE_FIRST_COMMIT } from "../../proof/change/base.ts";
import { KitError } from "../../system/errors.ts";
import { writeFilesAtomic } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { oneLine } from "../../system/text.ts";
import { shortHead } from "../evidence/task-changes.ts";
import { FILE_KINDS, findProject, newProjectRoot, projectAt, TASKS_FOLDER, type Task, taskIn } from "../state/find.ts";
import { readHeader, writeHeader } from "../state/header.ts";
import { loadDocuments, loadState } from "../state/load.ts";
import { FIRST_STEP, FIRST_STEP_OF_PLAN } from "../state/model.ts";
import { findSections } from "../state/sections.ts";
import { folderNameFor, UNNAMED_TASK } from "../state/select.ts";
import { type Checkpoint, setLastUpdated, stamp, writeCheckpoint } from "./checkpoint.ts";
import { Draft, requireText, withProjectLock } from "./draft.ts";
import { addPlan, type ImportedPlan, type PlanImport } from "./import-plan.ts";
import { isMerged } from "./merged-task.ts";
import { besideOwnDocuments, whereabouts } from "./namesakes.ts";
import { foldLog, pointerWrites } from "./pointer.ts";
import { setSection } from "./write-sections.ts";

export interface NewTask extends Pick<Checkpoint, "request" | "setup" | "check" | "next" | "in" | "out" | "by"> {
  cwd: string;
  goal: string;
  /** Items to start with. */
  plan?: PlanImport | undefined;
  /** A name puts the files in `.handoff/tasks/NAME/`. */
  task?: string | undefined;
  /** Whether to point to the task from AGENTS.md and CLAUDE.md, and fold its log in .gitattributes. True by default. */
  pointer?: boolean | undefined;
}

export interface StartedTask {
  task: Task;
  created: string[];
  /** Files of these names that were already there, such as the project's own DECISIONS.md. They are not touched. */
  kept: string[];
  pointers: string[];
  /** Whether the log was marked as generated. */
  isFolded: boolean;
  imported: ImportedPlan | undefined;
}

export function rootForNewTask(cwd: string): string {
  return findRepository(cwd) ? newProjectRoot(cwd) : findProject(cwd).root;
}

export async function initTask({ cwd, task: wanted, pointer = true, plan, ...first }: NewTask): Promise<StartedTask> {
  const name = wanted === undefined || wanted === UNNAMED_TASK ? undefined : checkedName(wanted);
  requireText(first.goal, "--goal");
  const repository = findRepository(cwd);
  const root = rootForNewTask(cwd);
  return withProjectLock(root, async () => {
    const { tasks } = projectAt(root, repository);
    const existing = tasks.find((task) => task.name?.toLowerCase() === name?.toLowerCase());
    if (existing && existsSync(existing.files.state)) {
      const which = tasks.length > 1 ? ` --task ${name ?? UNNAMED_TASK}` : "";
      const ways = (await isMerged(loadState(existing)))
        ? `The default branch has that task too. If it is over, archive it as it stood with \`agent-handoff finish --merged${which}\`. If not, go on with \`agent-handoff resume\``
        : "Continue it with `agent-handoff resume`, end it with `agent-handoff finish`";
      const cause = `${existing.files.state} already holds a task, and init never overwrites.`;
      throw new KitError("refused", `${cause} ${ways}, or start another beside it with --task NAME.`);
    }
    const wantedPlace =
      existing ?? taskIn(name ? join(root, TASKS_FOLDER, name) : root, { name, root, archived: false });
    const { task, namesakes, apart } = besideOwnDocuments(wantedPlace);
    const found = loadDocuments(task);
    const kept = [...Object.values(found).map(({ path }) => path), ...namesakes];
    const draft = new Draft(task, found);
    const header = readHeader(draft.document("state").text);
    const start = repository && ((await shortHead(repository.root)) ?? BEFORE_FIRST_COMMIT);
    if (header)
      draft.splice("state", { ...header, text: writeHeader({ start, apart: apart.join("/") }) + whereabouts(apart) });
    // A HANDOFF.md that is already there stays as it is. If it has no place for the next step, TASK_STATE.md holds that.
    const isStepTaken = findSections(found.handoff, "nextStep").length > 0;
    if (found.handoff && !isStepTaken) setSection(draft, "state", "nextStep", FIRST_STEP);
    writeCheckpoint(draft, {
      ...first,
      next: isStepTaken ? undefined : (first.next ?? (plan ? FIRST_STEP_OF_PLAN : FIRST_STEP)),
    });
    setLastUpdated(draft, first.by);
    if (isStepTaken && first.next !== undefined) {
      throw new KitError(
        "refused",
        `${task.files.handoff} has a next step, and init never changes it. Leave out --next, and set it afterwards with \`agent-handoff checkpoint --next\`.`,
      );
    }

    const imported = plan && addPlan(draft, plan);
    const pointers = pointer ? pointerWrites(root) : [];
    const attributes = pointer && repository ? foldLog(root) : [];
    writeFilesAtomic([...pointers, ...attributes, ...draft.writes()]);
    // The checkpoint has to have seen the attributes, or `resume` would tell of them as a change.
    if (repository) {
      await stamp(draft, first.by);
      writeFilesAtomic(draft.writes(["state"]));
    }
    const created = FILE_KINDS.map((kind) => task.files[kind]).filter((path) => !kept.includes(path));
    const isFolded = attributes.length > 0;
    return { task, created, kept, imported, isFolded, pointers: pointers.map(({ path }) => path) };
  });
}

function checkedName(wanted: string): string {
  const name = folderNameFor(wanted);
  const refuse = (reason: string): KitError =>
    new KitError(
      "invalid_input",
      `"${oneLine(wanted, 60)}" cannot name a task: ${reason}. Try a name such as fix-login.`,
    );
  if (!/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]{0,63}$/u.test(name) || name.endsWith(".") || basename(name) !== name) {
    throw refuse("use up to 64 letters, digits, dots and dashes, starting with a letter or digit");
  }
  if (/^(?:CTX|HO|HOFF|CHG|E|D)-\d+$|^[\dA-HJKMNP-TV-Z]{26}$/i.test(name))
    throw refuse("it looks like the id of a record");
  if (/^(?:con|prn|aux|nul|com\d|lpt\d)$/i.test(name)) throw refuse("Windows cannot have a folder of that name");
  return name;
}
