import { execFile } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

/** Runs a program with none of the caller's settings, and returns its output. It throws unless the exit code is 0. */
export async function run(program, args, cwd, env = {}) {
  const base = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, GIT_CONFIG_NOSYSTEM: "1", NO_COLOR: "1" };
  const { stdout } = await promisify(execFile)(program, args, { cwd, env: { ...base, ...env }, timeout: 120_000 });
  return stdout;
}

export const git = (project, ...args) => run("git", args, project);

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Every file that git does not ignore, committed or not: what a successor would be given. */
export async function readFiles(project) {
  const names = (await git(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
  const isFile = (name) => existsSync(join(project, name)) && lstatSync(join(project, name)).isFile();
  return Object.fromEntries(names.filter(isFile).map((name) => [name, readFileSync(join(project, name), "utf8")]));
}
