import { gitProject } from "../../support/scratch.ts";

export const ID = "chg_000001";
export const BRANCH = "feat/tsk-000001";
export const FILES = { "limit.txt": "none\n", "other.txt": "one\n" };
export const CHECK = "grep -q 100 limit.txt";

/** A ChangeSet in review, with one verified item. `work` is its worktree. */
export async function submitted(project = gitProject(FILES), title = "add rate limiting") {
  const work = project.at((await project.must("new", title, "--json")).json.worktree_path);
  await doWork(work);
  await project.must("submit", ID, "--commit");
  return { project, work, status: async () => (await project.must("status", ID, "--json")).json.status };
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
