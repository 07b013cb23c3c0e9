// A fresh copy of the user's tree in which a change is merged, set up and checked. The evidence is written there too,
// and comes home with the change: a fingerprint is of content, so it holds for the same files in the user's tree.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { withProjectLock } from "../../kit/edit/draft.ts";
import { findProject, localFolder } from "../../kit/state/find.ts";
import { KitError } from "../../system/errors.ts";
import { isFolder, listFolder, relativePath, writeFilesAtomic } from "../../system/files.ts";
import { moved, type Relocation } from "../worktrees/copies.ts";
import { deliver } from "../worktrees/deliver.ts";
import { environmentIn } from "../worktrees/environment.ts";
import { copyStateTimes, withCopyOfTree } from "../worktrees/furnish.ts";
import type { Home } from "./set-up.ts";

/** What proofs remember on this machine. */
const MEMORY = ".handoff/local/proof";
const MOST_TRIES = 3;

export interface Stage extends Relocation {
  /** The place of the user's folder. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Brings the patch home, with all that was recorded here. */
  accept(patch?: Buffer): Promise<void>;
}

class StateMoved extends KitError {}

/** If the user has meanwhile edited a state file that `work` wrote to, it is all done again. */
export async function onStage<Result>(home: Home, work: (stage: Stage) => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await withCopyOfTree(home, async (move) => work(await openStage(home, move)));
    } catch (error) {
      if (!(error instanceof StateMoved) || tries === MOST_TRIES) throw error;
    }
  }
}

async function openStage({ root, cwd, env }: Home, move: Relocation): Promise<Stage> {
  const theirs = findProject(cwd).root;
  const ours = moved(theirs, move);
  // Git may ignore them, or have them as links.
  const before = await withProjectLock(theirs, () => stateIn(theirs));
  for (const [path, content] of before) {
    rmSync(join(ours, path), { force: true });
    mkdirSync(dirname(join(ours, path)), { recursive: true });
    writeFileSync(join(ours, path), content);
  }
  copyStateTimes(cwd, move);
  mkdirSync(moved(cwd, move), { recursive: true });
  copyMemory(theirs, ours);

  async function accept(patch: Buffer = Buffer.alloc(0)): Promise<void> {
    const [now, after] = [stateIn(theirs), stateIn(ours)];
    const differs = (files: Map<string, Buffer>, path: string): boolean =>
      files.get(path)?.toString("latin1") !== before.get(path)?.toString("latin1");
    const recorded = [...new Set([...after.keys(), ...before.keys()])].filter((path) => differs(after, path));
    const edited = recorded.find((path) => differs(now, path));
    if (edited)
      throw new StateMoved(
        "failed",
        `${edited} kept changing while the checks ran, so nothing was changed. Try again.`,
      );
    const writes = [...after].flatMap(([path, content]) =>
      differs(after, path) ? { path: join(theirs, path), content } : [],
    );
    await deliver(root, patch, { andThen: () => writeFilesAtomic(writes) });
    for (const path of recorded) if (!after.has(path)) rmSync(join(theirs, path), { force: true });
    copyMemory(ours, theirs);
  }
  return {
    ...move,
    cwd: moved(cwd, move),
    env: environmentIn(move, cwd, env),
    accept: (patch) => withProjectLock(theirs, () => accept(patch)),
  };
}

/** By their paths from the project's root. An item's own file is last, so that a kill cannot leave it citing no entry. */
function stateIn(project: string): Map<string, Buffer> {
  const below = (path: string): string[] =>
    isFolder(path) ? listFolder(path).flatMap((name) => below(join(path, name))) : [path];
  const data = listFolder(join(project, ".handoff")).filter((name) => name !== "local");
  const { tasks } = findProject(project);
  const last = tasks.map(({ files }) => files.state);
  const paths = [
    ...data.flatMap((name) => below(join(project, ".handoff", name))),
    ...tasks.flatMap(({ files }) => Object.values(files)),
  ];
  return new Map(
    [...paths.filter((path) => !last.includes(path)), ...last]
      .filter(existsSync)
      .map((path) => [relativePath(project, path), readFileSync(path)]),
  );
}

function copyMemory(from: string, to: string): void {
  localFolder(to);
  if (isFolder(join(from, MEMORY)))
    cpSync(join(from, MEMORY), join(to, MEMORY), { recursive: true, preserveTimestamps: true });
}
