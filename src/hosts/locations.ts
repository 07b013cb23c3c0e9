// Where a host keeps things on this machine. The environment is passed in, so nothing here reads the real home by accident.
import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { listFolder, modifiedAt } from "../system/files.ts";
import { HOST_IDS, HOSTS, type Host, type HostId } from "./table.ts";

export function userHome(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

/** The host's own folder, such as ~/.codex. */
export function hostHome(id: HostId, env: NodeJS.ProcessEnv): string {
  const { home } = HOSTS[HOST_IDS.indexOf(id)] as Host;
  const moved = home.variable && env[home.variable];
  return moved ? resolve(moved, home.below ?? ".") : join(userHome(env), home.folder);
}

/** Our own folder for what belongs to the user and to no project. */
export function userStateFolder(env: NodeJS.ProcessEnv): string {
  return join(env.XDG_STATE_HOME || join(userHome(env), ".local/state"), "agent-handoff-kit");
}

/** Where the hooks remember each session. */
export function sessionsFolder(env: NodeJS.ProcessEnv): string {
  return join(userStateFolder(env), "sessions");
}

/** How long a session's traces are kept. */
export const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** The folder may be a link, so only files with one of our names are ever removed. */
export function removeOldFiles(folder: string, ownName: RegExp): void {
  for (const path of listFolder(folder).flatMap((name) => (ownName.test(name) ? join(folder, name) : []))) {
    if (Date.now() - modifiedAt(path) > KEPT_MS) rmSync(path, { force: true });
  }
}

/** A session's id as part of a file's name. */
export function safeName(id: string): string {
  return id.replace(/[^\w-]/g, "_").slice(0, 120);
}
