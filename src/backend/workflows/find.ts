import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { KitError } from "../../system/errors.ts";
import { followLinks, isFolder, listFolder } from "../../system/files.ts";
import { packageRoot } from "../../system/package.ts";
import { findRepository } from "../../system/repository.ts";
import { closestWord, oneLine } from "../../system/text.ts";

export const WORKFLOWS_FOLDER = ".claude/workflows";
/** How the original names its example. A project's own file of that name comes first. */
const EXAMPLE = /^(triage|(\.\/)?examples\/workflows\/triage\.workflow\.js)$/;
const ENDING = /\.m?js$/;

export interface WorkflowFile {
  name: string;
  path: string;
}

/** From here up to the repository's root; the nearest of a name wins. A dot in a name marks a helper or a test. */
export function listWorkflows(cwd: string): WorkflowFile[] {
  const top = findRepository(cwd)?.root ?? resolve(cwd);
  const found = new Map<string, WorkflowFile>();
  for (let parent = resolve(cwd); ; parent = dirname(parent)) {
    const folder = join(parent, WORKFLOWS_FOLDER);
    for (const file of listFolder(folder).sort()) {
      const [name, path] = [file.replace(ENDING, ""), join(folder, file)];
      if (name !== file && /^[^.]+$/.test(name) && !found.has(name) && !isFolder(path)) found.set(name, { name, path });
    }
    if (parent === top) return [...found.values()];
  }
}

/** The real path for a bare name or a path. */
export function findWorkflow(cwd: string, given: string): string {
  const isBare = !/[./\\]/.test(given);
  const workflows = isBare ? listWorkflows(cwd) : [];
  const path = isBare ? workflows.find(({ name }) => name === given)?.path : resolve(cwd, given);
  if (EXAMPLE.test(given) && !(path && (isBare || existsSync(path)))) {
    return followLinks(join(packageRoot, "templates", "workflows", "triage.js"));
  }
  if (!path) {
    const names = workflows.map(({ name }) => name);
    const suggestion = closestWord(given, names);
    const advice = suggestion ? `Did you mean "${suggestion}"?` : "Create it, or give a file's path.";
    throw new KitError("not_found", `There is no workflow ${WORKFLOWS_FOLDER}/${oneLine(given, 80)}.js. ${advice}`);
  }
  if (!existsSync(path) || isFolder(path)) {
    throw new KitError("not_found", `There is no file ${path}. \`agent-handoff workflow list\` shows the workflows.`);
  }
  if (!ENDING.test(path)) {
    throw new KitError("invalid_input", `${path} is not a .js or .mjs file. Give a workflow in JavaScript.`);
  }
  return followLinks(path);
}
