// A set-up that many tests need is made once, and each of them gets a copy of its files.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { plainProject } from "./scratch.ts";

/** `make` gives a project. `settle` mends what a copy holds of the first one's paths. */
export function copiesOf(make, settle = () => {}) {
  let first = null;
  return async () => {
    if (first) {
      const copy = unpack(first);
      await settle(copy);
      return copy;
    }
    const project = await make();
    // A PostgreSQL store is not among the files.
    if (!project.env.AGENT_HANDOFF_DB) first = pack(project);
    return project;
  };
}

/** In memory, since the project's folder goes when its test ends. */
function pack({ root, env }) {
  const entries = readdirSync(dirname(root), { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(root, path), entry.isFile() && readFileSync(path)];
  });
  return { entries, actor: env.AGENT_HANDOFF_AGENT };
}

function unpack({ entries, actor }) {
  const project = plainProject();
  for (const [name, content] of entries) {
    if (content) writeFileSync(project.path(name), content);
    else mkdirSync(project.path(name), { recursive: true });
  }
  if (actor) project.env.AGENT_HANDOFF_AGENT = actor;
  return project;
}
