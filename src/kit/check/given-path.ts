import { existsSync } from "node:fs";
import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { followLinks, isFolder, isInside, relativePath } from "../../system/files.ts";
import { CONFIG_FILE } from "../config.ts";
import { FILE_NAMES, type Project, type Task } from "../state/find.ts";

/** A pass must be about the path that was given, and not about some other task that lies near it. */
export function requireChecked(target: string, project: Project, checked: Task[]): void {
  if (!existsSync(target)) {
    if (checked.length === 0) return;
    throw new KitError(
      "not_found",
      `${target} does not exist. Check the path, or leave it out to check ${project.root}.`,
    );
  }
  const own = ({ files }: Task): string[] => Object.values(files).map(followLinks);
  const file = isFolder(target) ? join(target, FILE_NAMES.state) : target;
  if (!existsSync(file) || file === join(project.root, CONFIG_FILE)) return;
  if (checked.flatMap(own).includes(followLinks(file))) return;
  const owner = [...project.tasks, ...project.archives].find((task) => own(task).includes(followLinks(file)));
  // A project's root stands for all its tasks, whatever else lies there.
  if (isFolder(target) && (isInside(target, project.root) || (owner && !owner.name))) return;
  const read = checked[0] ? ` The task's is ${relativePath(project.root, checked[0].files.state)}.` : "";
  throw new KitError(
    "invalid_input",
    owner
      ? `${file} belongs to another task than --task names. Give one or the other.`
      : `${file} is not one of a task's state files, so it was not checked.${read} ` +
          "To start a task from a checklist, run `agent-handoff init --from FILE`.",
  );
}
