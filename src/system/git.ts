import { spawn } from "node:child_process";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { KitError, messageOf } from "./errors.ts";
import { uniqueToken } from "./files.ts";
import { programToStart } from "./find-program.ts";
import { findRepository, looseTip } from "./repository.ts";

export interface GitResult {
  /** -1 if git could not be started. */
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

export interface GitOptions {
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  /** Leaves `stderr` empty, which saves setting up a pipe. */
  isQuiet?: boolean;
}

/** Set while a git hook runs. They would point every call at that hook's repository and temporary index. */
const HOOK_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"];

/** Runs git without the optional locks that would make a read write to `.git`. */
export function runGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const env: NodeJS.ProcessEnv = { ...process.env, GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C" };
  for (const name of HOOK_VARIABLES) delete env[name];
  return new Promise((settle) => {
    const stdin = options.input === undefined ? "ignore" : inputFile(options.input);
    const child = spawn(programToStart("git"), args, {
      windowsHide: true,
      cwd,
      env: { ...env, ...options.env },
      stdio: [stdin, "pipe", options.isQuiet ? "ignore" : "pipe"],
    });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => stderr.push(chunk));
    if (stdin !== "ignore") closeSync(stdin);
    child.on("error", (error) => settle({ exitCode: -1, stdout: Buffer.alloc(0), stderr: messageOf(error) }));
    child.on("close", (exitCode) =>
      settle({ exitCode: exitCode ?? 1, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
    );
  });
}

/** Not a pipe: inside Codex's sandbox, a child never sees the end of one. */
function inputFile(input: string | Uint8Array): number {
  const path = join(tmpdir(), `agent-handoff-${uniqueToken()}.input`);
  try {
    writeFileSync(path, input, { flag: "wx", mode: 0o600 });
    return openSync(path, "r");
  } finally {
    rmSync(path, { force: true });
  }
}

/** Git's output without its last line end. A failure throws, with git's own words. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const { exitCode, stdout, stderr } = await runGit(cwd, args, options);
  if (exitCode === -1) {
    throw new KitError("unavailable", `Cannot run git in ${cwd} (${stderr}). Check that git and the folder exist.`);
  }
  if (exitCode !== 0) throw new KitError("refused", `git ${args[0]} failed in ${cwd}: ${stderr.trim()}`);
  return stdout.toString().replace(/\n$/, "");
}

/** Like `git`, for questions whose answer may be "there is none". */
export async function tryGit(cwd: string, args: string[]): Promise<string | undefined> {
  const { exitCode, stdout } = await runGit(cwd, args, { isQuiet: true });
  return exitCode === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
}

/** The commit of a local branch, or of HEAD. Nearly every command asks, so git is started only where it must be. */
export async function tipOf(cwd: string, branch?: string): Promise<string | undefined> {
  const repository = findRepository(cwd);
  const question =
    branch === undefined
      ? ["rev-parse", "--quiet", "--verify", "HEAD^{commit}"]
      : ["show-ref", "--verify", "--hash", `refs/heads/${branch}`];
  return (repository && looseTip(repository, branch)) ?? tryGit(cwd, question);
}

export async function isAncestor(cwd: string, commit: string, descendant: string): Promise<boolean> {
  return (await tryGit(cwd, ["merge-base", "--is-ancestor", "--end-of-options", commit, descendant])) !== undefined;
}

/** `name` is a commit, or a file in one as `COMMIT:PATH`. */
export async function hasObject(cwd: string, name: string): Promise<boolean> {
  return (await tryGit(cwd, ["cat-file", "-e", name])) !== undefined;
}

/** The paths that a command with `-z` lists. Undefined if it fails. */
export async function listPaths(cwd: string, args: string[]): Promise<string[] | undefined> {
  const output = await tryGit(cwd, args);
  return output === undefined ? undefined : fieldsOf(output);
}

export interface StatusEntry {
  /** Git's two letters: "??" is untracked, and "!!" ignored. */
  code: string;
  /** From the top of the working tree. A folder's ends in a slash. */
  path: string;
}

/** What differs from HEAD, each untracked file by itself. `args` are more of `git status`, such as a path. */
export async function readStatus(cwd: string, ...args: string[]): Promise<StatusEntry[]> {
  const output = await git(cwd, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", ...args]);
  return fieldsOf(output).map((entry) => ({ code: entry.slice(0, 2), path: entry.slice(3) }));
}

export async function uncommittedPaths(cwd: string, ...args: string[]): Promise<string[]> {
  return (await readStatus(cwd, ...args)).map(({ path }) => path);
}

export function conflictsAmong(entries: StatusEntry[]): string[] {
  return entries.filter(({ code }) => /U|AA|DD/.test(code)).map(({ path }) => path);
}

/** `selection` is what `git diff` takes: a range, or a filter. */
export async function changedPaths(cwd: string, ...selection: string[]): Promise<string[]> {
  return fieldsOf(await git(cwd, ["diff", "--name-only", "-z", "--no-renames", ...selection, "--"]));
}

export interface PatchedFile {
  path: string;
  added: number;
  removed: number;
}

/** The files of a patch, which needs no repository. `flags` are more of `git apply`, such as `--reverse`. */
export async function filesOfPatch(patch: Uint8Array, ...flags: string[]): Promise<PatchedFile[]> {
  if (patch.length === 0) return [];
  // Within a repository, git would leave out the files that are not below the current folder.
  const options = { input: patch, env: { GIT_DIR: devNull } };
  return fieldsOf(await git(tmpdir(), ["apply", "--numstat", "-z", ...flags], options)).map((entry) => {
    const [added, removed, ...path] = entry.split("\t");
    return { path: path.join("\t"), added: Number(added) || 0, removed: Number(removed) || 0 };
  });
}

function fieldsOf(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

export async function isShallow(root: string): Promise<boolean> {
  return (await tryGit(root, ["rev-parse", "--is-shallow-repository"])) === "true";
}
