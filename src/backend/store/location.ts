// Light on purpose: `resume` and the hooks ask whether there is a store without loading one.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { findProject } from "../../kit/state/find.ts";
import { KitError } from "../../system/errors.ts";
import { findRepository, mainWorktreeOf } from "../../system/repository.ts";
import type { Place } from "../../system/shell.ts";

export interface StoreLocation {
  engine: "sqlite" | "postgres";
  /** A file's path, or a URL that may hold a password. */
  address: string;
  /** The address without credentials, for messages. */
  label: string;
  /** For files that stay on this machine, such as jobs' logs. It may not exist yet. */
  folder: string;
  logFolder: string;
}

export function locateStore({ cwd, env }: Place): StoreLocation {
  const root = projectRootOf(cwd);
  const folder = root ? join(root, ".handoff", "local") : join(userDataFolder(env), "store");
  const logFolder = resolve(root ?? folder, env.HANDOFF_LOG_DIR || join(".logs", "handoffs"));
  const given = env.AGENT_HANDOFF_DB;
  const scheme = /^([a-z][a-z0-9+.-]+):\/\//i.exec(given ?? "")?.[1];
  if (given && scheme) {
    if (!/^postgres(ql)?$/i.test(scheme)) {
      throw new KitError("invalid_input", `AGENT_HANDOFF_DB takes a path or a postgres:// URL, not ${scheme}://.`);
    }
    const label = given.replace(/\/\/.*@/, "//").replace(/\?.*/, "");
    return { engine: "postgres", address: given, label, folder, logFolder };
  }
  const path = given ? resolve(cwd, given) : join(folder, "handoff.db");
  return { engine: "sqlite", address: path, label: path, folder, logFolder };
}

export function storeExists({ engine, address }: StoreLocation): boolean {
  return engine !== "sqlite" || existsSync(address);
}

/** The main worktree, which all worktrees of a repository agree on. Outside git, the folder with the state files. */
function projectRootOf(cwd: string): string | undefined {
  const repository = findRepository(cwd);
  if (repository) return mainWorktreeOf(repository);
  const { root, tasks, archives } = findProject(cwd);
  return tasks.length + archives.length > 0 ? root : undefined;
}

export function userDataFolder(env: NodeJS.ProcessEnv): string {
  const home = env.HOME || homedir();
  const usual =
    process.platform === "darwin" ? join(home, "Library", "Application Support") : join(home, ".local/share");
  return join(env.XDG_DATA_HOME || env.LOCALAPPDATA || usual, "agent-handoff-kit");
}
