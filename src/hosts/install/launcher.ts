// How a host's settings name our programs.
import { join } from "node:path";
import { isInside, relativePath } from "../../system/files.ts";
import { shellQuote } from "../../system/text.ts";
import type { Host } from "../table.ts";
import { type InstallScope, isOnPath } from "./scope.ts";

/** One host's installation. */
export interface Installation {
  host: Host;
  scope: InstallScope;
  /** The package or skill folder whose launchers the host runs. */
  runtime: string;
}

/** A bare name survives an upgrade of Node, which the path of a version manager does not. */
export function nodeProgram({ env }: InstallScope): string {
  return isOnPath("node", env) ? "node" : process.execPath;
}

/** With forward slashes, which every shell on Windows accepts and none treats as an escape. */
export function launcherOf({ runtime }: Installation, program = "agent-handoff"): string {
  const path = join(runtime, "bin", `${program}.cjs`);
  return process.platform === "win32" ? path.replaceAll("\\", "/") : path;
}

export function isInProject({ scope, runtime }: Installation): boolean {
  return scope.project !== undefined && isInside(scope.project, runtime);
}

/** A project's files get committed, so they name the launcher from `projectRoot`, or else from the working folder. */
export function commandLine(target: Installation, projectRoot?: string, program?: string): string {
  return `${quote(nodeProgram(target.scope))} ${pathWord(target, launcherOf(target, program), projectRoot)}`;
}

/** Undefined on Windows, where a host's shell may have neither `sh` nor `||`. */
export function nodeFinderLine(target: Installation, projectRoot?: string): string | undefined {
  if (process.platform === "win32") return undefined;
  return `/bin/sh ${pathWord(target, join(target.runtime, "bin/find-node.sh"), projectRoot)}`;
}

/**
 * For a host that names no variable for the project's root. PowerShell and cmd.exe share no way to ask git, so Node looks
 * upwards for the launcher, in a script that both read alike.
 */
export function windowsCommandLine(target: Installation): string | undefined {
  if (!isInProject(target)) return undefined;
  const launcher = relativePath(target.scope.project ?? "", launcherOf(target));
  const search = `let d=process.cwd(),f;while(fs.existsSync(f=path.join(d,'${launcher}'))===false){if(d===path.dirname(d))process.exit();d=path.dirname(d)}`;
  return `node -e "${search}process.argv.splice(1,0,f);require(f)"`;
}

function pathWord(target: Installation, path: string, projectRoot: string | undefined): string {
  if (!isInProject(target)) return quote(path);
  return `${projectRoot ? `"${projectRoot}"/` : ""}${quote(relativePath(target.scope.project ?? "", path))}`;
}

function quote(word: string): string {
  const quoted = shellQuote(word);
  return process.platform === "win32" && quoted !== word ? `"${word}"` : quoted;
}
