import { findProject, type Task } from "../../kit/state/find.ts";
import { isNamed } from "../../kit/state/select.ts";

/** The active state files that a record names. Another worktree, or a later day, may not have them. */
export function findStateFiles(cwd: string, name: string | null): Task | undefined {
  const { tasks } = findProject(cwd);
  return name === null ? undefined : tasks.find((task) => isNamed(task, name));
}
