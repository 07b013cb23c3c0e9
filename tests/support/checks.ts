import { existsSync, readFileSync, rmSync } from "node:fs";
import { assessTask } from "../../src/kit/check/assess.ts";
import { findProject } from "../../src/kit/state/find.ts";
import { gitProject, scratchFolder } from "./scratch.ts";

/** A task on a branch of a repository that holds `files`, with one item for each command, verified after `work`. */
export async function checkedTask(files, commands, work = {}) {
  const project = typeof files.git === "function" ? files : gitProject(files);
  project.git("switch", "-qc", "task");
  await project.must("init", "--goal", "Price an order", "--next", "Go on");
  project.write(work);
  for (const [index, command] of [commands].flat().entries()) {
    await project.must("add", `Part ${index + 1} works`, "--verify", command);
    await project.must("verify", String(index + 1), "--no-prove");
  }
  return project;
}

/** Of the `[x]` items. */
export async function standingsOf(project) {
  const { beliefs } = await assessTask(findProject(project.root).tasks[0]);
  return Array.from(beliefs.values(), ({ standing }) => standing).join();
}

/** The standings while each file alone is altered or added. */
export async function standingsAfter(project, ...paths) {
  const standings = {};
  for (const path of paths) {
    const before = existsSync(project.path(path)) && readFileSync(project.path(path));
    standings[path] = await standingsOf(project.write({ [path]: `${before || ""}\n` }));
    if (before) project.write({ [path]: before });
    else rmSync(project.path(path));
  }
  return standings;
}

/** Which of the files make some item stale. */
export async function staleBy(project, ...paths) {
  const standings = await standingsAfter(project, ...paths);
  return paths.filter((path) => standings[path].includes("stale"));
}

export function cloneOf(project, ...options) {
  const folder = scratchFolder();
  project.git("clone", "-q", ...options, `file://${project.root}`, folder);
  return project.at(folder);
}
