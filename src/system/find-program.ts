import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { isFolder } from "./files.ts";

/** The path of the first of these programs that is on the PATH. A relative folder on the PATH is not searched. */
export function findProgram(names: readonly string[], env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? env.Path ?? "")
    .split(delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, "$1"))
    .filter(isAbsolute);
  return names
    .flatMap((name) => folders.flatMap((folder) => endingsFor(name).map((ending) => join(folder, name + ending))))
    .find(isExecutable);
}

function endingsFor(name: string): string[] {
  return process.platform !== "win32" || /\.(?:exe|com|cmd|bat)$/i.test(name) ? [""] : [".exe", ".cmd", ".bat"];
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return !isFolder(path);
  } catch {
    return false;
  }
}

/**
 * What to hand to `spawn` for a program's name. Given a bare name, Windows would first look in the child's folder, and
 * so run a `git.exe` that a repository brought along. A program that is absent gets a path that cannot be started.
 */
export function programToStart(name: string, env: NodeJS.ProcessEnv = process.env): string {
  if (process.platform !== "win32" || isAbsolute(name)) return name;
  return findProgram([name.replace(/(?:\.exe)?$/i, ".exe")], env) ?? windowsProgram(name);
}

export function windowsProgram(name: string): string {
  return join(process.env.SystemRoot ?? "C:\\Windows", "System32", `${name}.exe`);
}

/** Windows can start a batch file only through its shell, where no argument is safe from being interpreted. */
export function isBatchFile(program: string): boolean {
  return process.platform === "win32" && /\.(cmd|bat)$/i.test(program);
}
