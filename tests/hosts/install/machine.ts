import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { plainProject, scratchFolder } from "../../support/scratch.ts";

/** A user with these files at home, and a PATH that reaches no agent of this machine's. */
export function machine(homeFiles = {}, folderName = "user", makeProject = plainProject) {
  const parent = join(scratchFolder(), folderName);
  mkdirSync(join(parent, "bin"), { recursive: true });
  const project = makeProject(undefined, parent);
  symlinkSync(process.execPath, join(parent, "bin/node"));
  const git = project.env.PATH.split(":").find((folder) => readdirSync(folder).includes("git"));
  symlinkSync(join(git, "git"), join(parent, "bin/git"));
  project.env.PATH = join(parent, "bin");
  return { project, home: project.at(project.home).write(homeFiles) };
}

/** Every file, link and folder, with its bytes. */
export function treeOf(folder) {
  const describe = (path) => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return `link to ${readlinkSync(path)}`;
    return stats.isDirectory() ? "folder" : `${stats.mode} ${readFileSync(path, "latin1")}`;
  };
  const names = readdirSync(folder, { recursive: true }).filter((name) => !name.startsWith(".git/"));
  return Object.fromEntries(names.map((name) => [name, describe(join(folder, name))]));
}

/** The folders that hold a copy of the skill. */
export function skillCopies(folder) {
  return readdirSync(folder, { recursive: true })
    .flatMap((name) => /^(.*)\/agent-handoff-kit[^/]*\/SKILL\.md$/.exec(name)?.[1] ?? [])
    .sort();
}

/** As much of a clone as `install` looks at. */
export function cloneAt(folder) {
  return {
    [`${folder}/package.json`]: '{ "name": "agent-handoff-kit" }',
    [`${folder}/SKILL.md`]: "the user's own copy",
    [`${folder}/bin/agent-handoff.cjs`]: "",
    [`${folder}/src/index.ts`]: "",
    [`${folder}/node_modules/esbuild/package.json`]: "{}",
  };
}

export const hostFlags = (...hosts) => hosts.flatMap((host) => ["--host", host]);
