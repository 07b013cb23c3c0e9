import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

export const repositoryRoot = resolve(import.meta.dirname, "../..");

/** An empty folder that is removed when the current test ends. */
export function scratchFolder(parent = tmpdir()) {
  const folder = realpathSync.native(mkdtempSync(join(parent, "handoff-test-")));
  onTestFinished(() => until(() => isRemoved(folder), `${folder} to stay empty`));
  return folder;
}

/** A supervisor that was only starting when its job was cancelled still writes. `maxRetries` would not list the folder anew. */
function isRemoved(folder) {
  try {
    rmSync(folder, { recursive: true, force: true });
    return true;
  } catch (error) {
    if (["ENOTEMPTY", "EBUSY"].includes(error.code)) return false;
    throw error;
  }
}

/** Waits until `probe` returns something truthy, and returns that. */
export async function until(probe, what = "a condition", timeoutMs = 60_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(25)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Starts a program. `result` settles with its exit code and output. */
export function startProgram(file, args, { cwd, env, input = "" }) {
  const child = spawn(file, args, { cwd, env });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output.stdout += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    output.stderr += text;
  });
  child.stdin.on("error", () => {}).end(input);
  const result = new Promise((settle, fail) => {
    child.on("error", fail).on("close", (code, signal) => settle(withJson({ code, signal, ...output })));
  });
  return { child, output, result };
}

function withJson(result) {
  return Object.defineProperty(result, "json", { get: () => JSON.parse(result.stdout) });
}

/** What no Windows program starts without. */
function windowsVariables(home) {
  const { PATH, PATHEXT, SystemRoot, ComSpec, TEMP } = process.env;
  return { PATH, PATHEXT, SystemRoot, ComSpec, TEMP, USERPROFILE: home, LOCALAPPDATA: join(home, "AppData/Local") };
}

/** A user's project folder, with a HOME of its own and none of the variables of whoever runs the tests. */
export class Project {
  constructor(root, home) {
    this.root = root;
    this.home = home;
    this.env = {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: home,
      TMPDIR: tmpdir(),
      ...(process.platform === "win32" && windowsVariables(home)),
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_AUTHOR_NAME: "test",
      GIT_AUTHOR_EMAIL: "test@example.invalid",
      GIT_COMMITTER_NAME: "test",
      GIT_COMMITTER_EMAIL: "test@example.invalid",
      // Set by `npm run test:postgres`.
      ...(process.env.AGENT_HANDOFF_TEST_DB && { AGENT_HANDOFF_DB: process.env.AGENT_HANDOFF_TEST_DB }),
    };
  }

  path(...parts) {
    return join(this.root, ...parts);
  }

  /** The same user in another folder. */
  at(folder) {
    return Object.assign(new Project(resolve(this.root, folder), this.home), { env: this.env });
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
    return this;
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  /** Edits a file as a person would, and fails if there was nothing to replace. */
  replace(name, from, to) {
    const before = this.read(name);
    const after = before.replace(from, to);
    if (after === before) throw new Error(`${name} does not hold ${from}:\n${before}`);
    return this.write({ [name]: after });
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  commit(message = "work") {
    this.git("add", "-A");
    this.git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", message);
    return this;
  }

  /** Runs `agent-handoff` inside the test's process, which is quicker than `spawn`. */
  async run(args, options = {}) {
    return this.callMain(await import("../../src/cli/agent-handoff.bundle.ts"), args, options);
  }

  /** Like `run`, and throws unless it exits 0. */
  async must(...args) {
    const result = await this.run(args);
    if (result.code !== 0)
      throw new Error(`${args.join(" ")} exited ${result.code}:\n${result.stdout}${result.stderr}`);
    return result;
  }

  /** Runs `check-state` inside the test's process. */
  async check(args = [], options = {}) {
    return this.callMain(await import("../../src/cli/check-state.bundle.ts"), args, options);
  }

  /** Runs a launcher from `bin/` as a process of its own. */
  spawn(program, args, options = {}) {
    return this.start(program, args, options).result;
  }

  start(program, args, { env = {}, input = "" } = {}) {
    const launcher = join(repositoryRoot, "bin", `${program}.cjs`);
    return startProgram(process.execPath, [launcher, ...args], { cwd: this.root, env: { ...this.env, ...env }, input });
  }

  async callMain({ main }, args, { env = {}, input = "", isWatched = false }) {
    const stdout = [];
    const stderr = [];
    const code = await main(args, {
      cwd: this.root,
      env: { ...this.env, ...env },
      stdout: (data) => stdout.push(Buffer.from(data)),
      stderr: (data) => stderr.push(Buffer.from(data)),
      readStdin: async () => input,
      isInteractive: () => isWatched,
      hasColor: () => false,
    });
    return withJson({ code, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() });
  }
}

/** A project outside git. */
export function plainProject(files = {}, parent = scratchFolder()) {
  for (const name of ["project", "home"]) mkdirSync(join(parent, name));
  return new Project(join(parent, "project"), join(parent, "home")).write(files);
}

/** A project whose files are the first commit on `main`. */
export function gitProject(files = { "README.md": "# Project\n" }, parent = scratchFolder()) {
  const project = plainProject(files, parent);
  once(project, JSON.stringify(files), () => {
    // The sample hooks are most of a new repository's files.
    once(project, "init", () => project.git("init", "-q", "-b", "main", "--template="));
    project.write({ ".git/info/exclude": "" }).commit("first");
  });
  return project;
}

const repositories = new Map();

/** Starting git costs more than writing what it made the last time. */
function once(project, key, make) {
  const folder = project.path(".git");
  if (repositories.has(key)) return unpack(repositories.get(key), folder);
  make();
  repositories.set(key, pack(folder));
}

/** All that is below a folder, in memory. */
export function pack(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(folder, path), entry.isFile() && readFileSync(path)];
  });
}

export function unpack(entries, folder) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of entries) {
    if (content) writeFileSync(join(folder, name), content);
    else mkdirSync(join(folder, name), { recursive: true });
  }
}
