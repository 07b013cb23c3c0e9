import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

export const BASE_ENV = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, GIT_CONFIG_NOSYSTEM: "1", NO_COLOR: "1" };

/** Runs a program with none of the caller's settings, and returns its output. It throws unless the exit code is 0. */
export async function run(program, args, cwd, env = {}) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env: { ...BASE_ENV, ...env }, timeout: 300_000 });
  return stdout;
}

export const git = (project, ...args) => run("git", args, project);

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(resolve(folder, name)), { recursive: true });
    writeFileSync(resolve(folder, name), text);
  }
}

export const loadTrial = (folder) => JSON.parse(readFileSync(join(folder, ".trial.json"), "utf8"));
export const saveTrial = (folder, trial) => writeFiles(folder, { ".trial.json": JSON.stringify(trial) });
