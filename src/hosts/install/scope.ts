// Whether an installation is the user's or one project's, and where each host's files are then.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { followLinks, isFolder } from "../../system/files.ts";
import { findProgram } from "../../system/find-program.ts";
import { findRepository } from "../../system/repository.ts";
import { hostHome, userHome } from "../locations.ts";
import { HOSTS, type Host, type Location } from "../table.ts";

export interface InstallScope {
  env: NodeJS.ProcessEnv;
  /** The project's root. Absent for the user's own installation. */
  project?: string;
}

export function projectScope(cwd: string, env: NodeJS.ProcessEnv): InstallScope {
  return { env, project: realPath(findRepository(cwd)?.root ?? resolve(cwd)) };
}

export function locate(location: Location, host: Host, { env, project }: InstallScope): string {
  if (project) return join(project, location.project);
  const [base, ...rest] = location.user.split("/");
  return join(base === "~" ? userHome(env) : hostHome(host.id, env), ...rest);
}

/** The skills folders that a host reads in this scope, its own first. */
export function skillFolders(host: Host, scope: InstallScope): string[] {
  const others = host.skills.also.filter((location) => (scope.project ? location.project : location.user));
  return [host.skills.own, ...others].map((location) => locate({ user: "", project: "", ...location }, host, scope));
}

/** No host is started to find this out. */
export function presentHosts(env: NodeJS.ProcessEnv): Host[] {
  return HOSTS.filter((host) => isFolder(hostHome(host.id, env)) || findProgram(host.programs, env));
}

export function isOnPath(program: string, env: NodeJS.ProcessEnv): boolean {
  return findProgram([program], env) !== undefined;
}

/** Resolves links in a path whose end may not exist yet. People often link one host's folder to another's. */
export function realPath(path: string): string {
  if (existsSync(path) || dirname(path) === path) return followLinks(path);
  return followLinks(join(realPath(dirname(path)), basename(path)));
}

/** `folder` and those above it, as far as they do not exist. */
export function missingFolders(folder: string): string[] {
  return existsSync(folder) || dirname(folder) === folder ? [] : [folder, ...missingFolders(dirname(folder))];
}
