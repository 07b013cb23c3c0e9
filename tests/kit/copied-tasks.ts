// Set-ups that many tests share. Each is built once by the real commands, and every test gets a copy.
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { plainProject } from "../support/scratch.ts";
import * as tasks from "../support/tasks.ts";

export function copiesOf(build) {
  let entries: ReturnType<typeof entriesOf> | undefined;
  return async () => {
    entries ??= entriesOf(await build());
    const copy = plainProject();
    for (const [name, content] of entries) {
      if (content) copy.write({ [name]: content });
      else mkdirSync(copy.path(name), { recursive: true });
    }
    return copy;
  };
}

/** In memory, since the project's folder goes when its test ends. A folder has no content. */
function entriesOf(project) {
  return readdirSync(project.root, { recursive: true }).map((name) => [
    name,
    statSync(project.path(name)).isFile() && readFileSync(project.path(name)),
  ]);
}

export const startedTask = copiesOf(tasks.startedTask);
export const verifiedTask = copiesOf(tasks.verifiedTask);
