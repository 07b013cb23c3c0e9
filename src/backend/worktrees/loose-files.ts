// The files of a working tree that no commit has, sorted by how they get to a worktree.
import { existsSync, lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { readStatus } from "../../system/git.ts";
import { isUntouchedCopy } from "./copies.ts";

const MOST_STORED_BYTES = 1024 * 1024;
const PACKAGES = /(?:^|\/)(?:node_modules|vendor(?:\/bundle)?|\.yarn(?:\/(?:cache|unplugged))?|\.pnp\.[\w.]+|Pods)$/;
const GENERATED =
  /(?:^|\/)(?:dist|build|out|target|coverage|__pycache__|\.(?:\w*cache|coverage|next|turbo|gradle|tox|DS_Store))$|\.(?:py[co]|o|class|log|tsbuildinfo|egg-info)$/;
const OURS = /(?:^|\/)\.(?:handoff|logs)(?:\/|$)/;

/** From the top of the working tree. */
export interface LooseFiles {
  /** Untracked, and too large to store with each job. */
  large: string[];
  /** Untracked `.env` files that git does not ignore. */
  secret: string[];
  /** Installed packages, which git ignores. */
  packages: string[];
  /** All else that it ignores. */
  ignored: string[];
  /** Nothing but ignored files sets the tree apart from its commit. */
  isClean: boolean;
}

export async function looseFiles(root: string): Promise<LooseFiles> {
  const status = await readStatus(root, "--ignored=matching", "--ignore-submodules=dirty");
  const isClean = status.every(({ code }) => code === "!!");
  const loose: LooseFiles = { large: [], secret: [], packages: [], ignored: [], isClean };
  for (const entry of status) {
    const path = entry.path.replace(/\/$/, "");
    if (OURS.test(path)) continue;
    if (entry.code === "!!") {
      const isInstalled = PACKAGES.test(path) || existsSync(join(root, path, "pyvenv.cfg"));
      loose[isInstalled ? "packages" : "ignored"].push(path);
    } else if (entry.code !== "??") continue;
    else if (isEnvFile(path)) loose.secret.push(path);
    else if ((lstatSync(join(root, path), { throwIfNoEntry: false })?.size ?? 0) > MOST_STORED_BYTES)
      loose.large.push(path);
  }
  return loose;
}

/** Ignored files, such as a `.env` or a database, that no install or build would make again. Git removes them unasked. */
export async function irreplaceableFiles(worktree: string): Promise<string[]> {
  return (await looseFiles(worktree)).ignored.filter(
    (path) => !GENERATED.test(path) && !isUntouchedCopy(worktree, path),
  );
}

/** One that names the user's own services, and no sample of one. */
export function isEnvFile(path: string): boolean {
  const name = posix.basename(path);
  return (
    /^\.env(?:rc|\..+)?$/.test(name) && !/\.(?:example|sample|template|dist|defaults|schema|[cm]?[jt]s)$/.test(name)
  );
}
