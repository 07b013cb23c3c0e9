// A copy of the project, for macOS's sandbox and for `--unconfined`. Nothing in it leads back to the user's files.
import { constants, cpSync, existsSync, lstatSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, posix } from "node:path";
import { followLinks, isFolder, isInside, listFolder, relativePath } from "../../system/files.ts";
import type { CommandRequest } from "../../system/run-command.ts";
import { planStart } from "../../system/shell.ts";
import { captureRun } from "../capture.ts";
import { traceRun } from "../trace/trace.ts";
import { isDependency } from "../tree/file-kinds.ts";
import { type ExperimentPlace, lay, type Version } from "./place.ts";

export interface Copied {
  root: string;
  /** The files that git tracks or would. */
  paths: string[];
  /** Empty, and ours until the last experiment ends. */
  scratch: string;
}

/** One copy serves all experiments in turn, since the installed packages take too long to copy for each. */
export function copyOf({ root, paths, scratch }: Copied, isSandboxed: boolean): ExperimentPlace {
  const copy = join(scratch, "copy", basename(root) || "project");
  const known = new Set(paths);
  const mention = new RegExp(`(?<![\\w.-])${root.replace(/[^\w/]/g, "\\$&")}(?![\\w.-])`, "g");
  const moved = (text: string): string => text.replace(mention, () => copy);
  let laid: Version[] | undefined;
  return {
    slots: 1,
    async run(versions, given) {
      // An ignored `.env` names the real database, which only a sandbox keeps out of reach.
      const isWanted = (path: string): boolean =>
        path !== ".handoff" &&
        (isSandboxed || known.has(path) || !/(?:^|\/)\.env[^/]*$/.test(path) || isFolder(join(root, path)));
      if (!laid) copyInto(root, copy, { root, copy, isWanted });
      for (const { path } of laid ?? [])
        lay(copy, root, { path, file: existsSync(join(root, path)) ? join(root, path) : undefined });
      laid = versions;
      for (const version of versions) lay(copy, root, version);

      const request = {
        ...given,
        command: typeof given.command === "string" ? moved(given.command) : given.command.map(moved),
        cwd: join(copy, relativePath(root, followLinks(given.cwd))),
        env: { ...environmentIn(copy, paths, given.env, moved), ...(isSandboxed && cachesIn(scratch)) },
      };
      const wrap = isSandboxed ? (asked: CommandRequest) => inSandbox(asked, dirname(scratch)) : undefined;
      const { trace, ...capture } = await traceRun(request, (traced) => captureRun(traced, { wrap }));
      // An editable install or an absolute path may still lead to the real tree.
      const read = [...(trace?.read ?? [])].map((path) => relativePath(root, path));
      return { ...capture, leak: read.find((path) => versions.some((version) => version.path === path)) };
    },
  };
}

function copyInto(
  from: string,
  to: string,
  project: { root: string; copy: string; isWanted(path: string): boolean },
): void {
  const { root, copy, isWanted } = project;
  const path = relativePath(copy, to);
  const stats = lstatSync(from);
  // A worktree's or submodule's `.git` file points at the real repository.
  if (!isWanted(path) || (basename(to) === ".git" && !stats.isDirectory())) return;
  if (stats.isFile()) cpSync(from, to, { mode: constants.COPYFILE_FICLONE, preserveTimestamps: true });
  else if (stats.isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const name of listFolder(from)) copyInto(join(from, name), join(to, name), project);
  } else if (stats.isSymbolicLink() && existsSync(from)) {
    const [written, real] = [readlinkSync(from), followLinks(from)];
    // Python finds its library from where its program really lies.
    const isInterpreter = existsSync(join(from, "../../pyvenv.cfg")) && !isFolder(real);
    const type = isFolder(real) ? "junction" : "file";
    if (isInside(root, real)) symlinkSync(copy + real.slice(root.length), to, type);
    else if (isInterpreter || (!isAbsolute(written) && !written.includes(".."))) symlinkSync(written, to, type);
    else if (isFolder(real) && (!isDependency(`${path}/`) || isInside(real, from))) mkdirSync(to);
    else copyInto(real, to, project);
  }
}

function environmentIn(
  copy: string,
  paths: string[],
  env: NodeJS.ProcessEnv,
  moved: (text: string) => string,
): NodeJS.ProcessEnv {
  const inCopy: NodeJS.ProcessEnv = Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, name === "HOME" ? value : value && moved(value)]),
  );
  // An editable install points at the user's tree, and PYTHONPATH is searched before it.
  const importRoots = paths
    .filter((path) => /(?:^|\/)(?:pyproject\.toml|setup\.py|setup\.cfg)$/.test(path))
    .map((path) => join(copy, posix.dirname(path)))
    .map((folder) => (isFolder(join(folder, "src")) ? join(folder, "src") : folder));
  return {
    ...inCopy,
    PYTHONPATH: [inCopy.PYTHONPATH, ...new Set(importRoots)].filter(Boolean).join(delimiter) || undefined,
    PYTHONDONTWRITEBYTECODE: "1",
    // Or `uv run` would point the user's own environment at the copy.
    UV_NO_SYNC: "1",
    // A shared folder would be left with an experiment's build, which cargo then takes for current.
    CARGO_TARGET_DIR: join(copy, "target"),
    GIT_CEILING_DIRECTORIES: dirname(copy),
  };
}

function cachesIn(scratch: string): NodeJS.ProcessEnv {
  const names = ["TMPDIR", "XDG_CACHE_HOME", "GOCACHE", "npm_config_cache"];
  for (const name of names) mkdirSync(join(scratch, name), { recursive: true });
  return Object.fromEntries(names.map((name) => [name, join(scratch, name)]));
}

/** macOS has one loopback for all, so a test's own server cannot be told from the user's, and both are refused. */
const PROFILE = `(version 1) (allow default) (deny network*) (deny appleevent-send)
(deny signal) (allow signal (target same-sandbox))
(deny file-write*) (allow file-write* (subpath (param "SCRATCH")) (regex #"^/dev/(null|zero|fd/|std)"))`;

function inSandbox(request: CommandRequest, scratch: string): CommandRequest {
  const launch = planStart(request.command, request);
  if ("refusal" in launch) return request;
  return {
    ...request,
    command: ["sandbox-exec", "-D", `SCRATCH=${scratch}`, "-p", PROFILE, launch.file, ...launch.args],
  };
}
