// The commands that make a worktree ready, and their trial before any agent is paid.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isLockfile, scopeOfManifest } from "../../proof/tree/file-kinds.ts";
import { KitError } from "../../system/errors.ts";
import { isFolder, listFolder } from "../../system/files.ts";
import { runCommand } from "../../system/run-command.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine, showCommand } from "../../system/text.ts";
import { moved, type Relocation } from "../worktrees/copies.ts";
import { installsInPlace } from "../worktrees/dependencies.ts";
import { environmentIn, serviceVariables } from "../worktrees/environment.ts";
import { planFurnishing, withCopyOfTree } from "../worktrees/furnish.ts";
import { explainLack } from "../worktrees/lacks.ts";
import { withoutSenderAccess } from "./agent-environment.ts";
import type { SetUp } from "./job.ts";

/** The user's side of a worktree. */
export interface Home {
  /** The top of their working tree, and their folder in it. */
  root: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** Told each command before it runs. */
  report?(line: string): void;
}

/** After such a change, what the set-up installed may no longer do. */
export function changesDependencies(files: string[] = []): boolean {
  return files.some((path) => scopeOfManifest(path) !== undefined);
}

/** Stands in where a task has no set-up command, and the user's installed packages no longer match the manifests. */
export function setUpFrom(installs: string[]): SetUp | undefined {
  const command = [...new Set(installs)].filter(installsInPlace).join(" && ");
  return command ? { command, folder: "" } : undefined;
}

/** What it does to a lockfile is undone, unless that is to be part of the job's change. */
export async function runSetUp(
  home: Home,
  worktree: string,
  setUp: SetUp | undefined,
  { updatesLockfiles = false } = {},
): Promise<void> {
  if (!setUp) return;
  const cwd = join(worktree, setUp.folder);
  const lockfiles = (): string[] =>
    listFolder(cwd)
      .map((name) => join(cwd, name))
      .filter((path) => !updatesLockfiles && isLockfile(path) && !isFolder(path));
  const before = lockfiles().map((path) => ({ path, content: readFileSync(path) }));
  home.report?.(showCommand(redactSecrets(setUp.command, home.env)));
  const { exitCode, tail, lack } = await runThere(home, { root: home.root, worktree }, { command: setUp.command, cwd });
  for (const path of lockfiles()) rmSync(path);
  for (const { path, content } of before) writeFileSync(path, content);
  if (exitCode === 0) return;
  const message = `The set-up command \`${oneLine(setUp.command, 200)}\` failed with exit code ${exitCode}. ${oneLine(tail.slice(-500))} ${lack ?? ""}`;
  throw new KitError("refused", redactSecrets(message.trim(), home.env));
}

export interface TrialCheck {
  command: string;
  /** In the user's tree. */
  cwd: string;
  passesAtHome?: boolean;
}

/** Throws if the set-up fails in a fresh worktree, or a check fails there for want of a file. Most checks are yet to pass. */
export async function tryWorktree(home: Home, setUp: SetUp | undefined, checks: TrialCheck[]): Promise<void> {
  const mayLack = [...(await planFurnishing(home.cwd)).lacking, ...serviceVariables(home.cwd, home.env)].length > 0;
  if (!setUp && !(mayLack && checks.length > 0)) return;
  await withCopyOfTree(home, async (move) => {
    await runSetUp(home, move.worktree, setUp);
    for (const check of mayLack ? checks : []) {
      const { lack } = await runThere(home, move, { ...check, cwd: moved(check.cwd, move) });
      if (!lack || home.signal?.aborted) continue;
      const shown = oneLine(redactSecrets(check.command, home.env), 200);
      throw new KitError(
        "refused",
        `No agent was started, since the check \`${shown}\` cannot pass where it would work. ${lack}`,
      );
    }
  });
}

async function runThere(
  home: Home,
  move: Relocation,
  check: TrialCheck,
): Promise<{ exitCode: number; tail: string; lack?: string }> {
  const env = environmentIn(move, home.cwd, withoutSenderAccess(home.env));
  const { exitCode, tail } = await runCommand({ command: check.command, cwd: check.cwd, env, signal: home.signal });
  return {
    exitCode,
    tail,
    lack: exitCode === 0 ? undefined : await explainLack(move, home.cwd, { ...check, env, output: tail }),
  };
}
