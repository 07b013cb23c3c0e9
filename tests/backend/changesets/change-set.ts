import { readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { createBackend } from "../../../src/backend/assembly.ts";
import { worktreesFolder } from "../../../src/backend/worktrees/worktree.ts";
import { copiesOf } from "../../support/copies.ts";
import { gitProject } from "../../support/scratch.ts";

export const ID = "chg_000001";
export const BRANCH = "feat/tsk-000001";
export const FILES = { "limit.txt": "none\n", "other.txt": "one\n" };
export const CHECK = "grep -q 100 limit.txt";

/** A ChangeSet in review, with one verified item. `work` is its worktree. By default it also adds `window.conf`. */
export async function submitted(project) {
  return handlesOn(await (project ? submit(project) : submittedProject()));
}

/** The same, after a person's approval. */
export async function approved() {
  return handlesOn(await approvedProject());
}

const submittedProject = copiesOf(() => submit(gitProject(FILES), { "window.conf": "60\n" }), relocate);

const approvedProject = copiesOf(async () => {
  const project = await submittedProject();
  await project.must("approve", ID, "--yes");
  return project;
}, relocate);

async function submit(project, files = {}) {
  await project.must("new", "add rate limiting");
  await doWork(worktreeOf(project).write(files));
  await project.must("submit", ID, "--commit");
  return project;
}

function handlesOn(project) {
  const status = async () => (await project.must("status", ID, "--json")).json.status;
  return { project, work: worktreeOf(project), status };
}

function worktreeOf(project) {
  return project.at(join(worktreesFolder({ cwd: project.root, env: project.env }), "TSK_000001"));
}

/** The folder of a project's worktrees is named after its path, and git and the store know both paths. */
async function relocate(project) {
  const work = worktreeOf(project);
  const all = dirname(dirname(work.root));
  renameSync(join(all, readdirSync(all)[0]), dirname(work.root));
  work.write({ ".git": `gitdir: ${project.path(".git/worktrees/TSK_000001")}\n` });
  project.write({ ".git/worktrees/TSK_000001/gitdir": `${work.path(".git")}\n` });
  const caller = { surface: "cli", cwd: project.root, env: project.env };
  const backend = createBackend(caller);
  const store = await backend.contextFor(caller).store();
  await store.query("UPDATE change_sets SET repository = $1, worktree_path = $2", [project.root, work.root]);
  await backend.close();
}

export async function doWork(work) {
  work.write({ "limit.txt": "100\n" });
  await work.must("add", "Requests are limited", "--verify", CHECK);
  await work.must("verify", "Requests are limited");
}

/** All that a failed command must leave alone. */
export function gitState(project) {
  const commands = [["for-each-ref"], ["status", "--porcelain"], ["diff", "HEAD"], ["worktree", "list"]];
  return commands.map((args) => project.git(...args));
}
