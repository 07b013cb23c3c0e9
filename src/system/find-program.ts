import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { isFolder } from "./files.ts";

/** The path of the first of these programs that is on the PATH. A relative folder on the PATH is not searched. */
export function findProgram(names: readonly string[], env: NodeJS.ProcessEnv): string | undefined {
  const endings = process.platform === "win32" ? [".exe", ".cmd", ".bat"] : [""];
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter(isAbsolute);
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return !isFolder(path);
  } catch {
    return false;
  }
}

/** Windows can start a batch file only through its shell, where no argument is safe from being interpreted. */
export function isBatchFile(program: string): boolean {
  return process.platform === "win32" && /\.(cmd|bat)$/i.test(program);
}
