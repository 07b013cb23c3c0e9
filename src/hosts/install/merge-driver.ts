// `install --merge-driver`. Git takes a driver only from a clone's own config, so nothing here is committed.
import { join } from "node:path";
import { FILE_NAMES } from "../../kit/state/find.ts";
import { KitError } from "../../system/errors.ts";
import { packageRoot } from "../../system/package.ts";
import { findRepository } from "../../system/repository.ts";
import { shellJoin } from "../../system/text.ts";
import { nodeProgram } from "./launcher.ts";
import type { Piece } from "./pieces.ts";
import { type InstallStep, reconcile } from "./reconcile.ts";
import { projectScope } from "./scope.ts";

const NAME = "agent-handoff";

export function installMergeDriver(cwd: string, env: NodeJS.ProcessEnv, isDryRun: boolean): Promise<InstallStep[]> {
  const repository = findRepository(cwd);
  if (!repository)
    throw new KitError("not_found", "--merge-driver sets up a git repository, and this folder is in none.");
  const scope = projectScope(cwd, env);
  const program = shellJoin([nodeProgram(scope), join(packageRoot, "bin/agent-handoff.cjs").replaceAll("\\", "/")]);
  // Without the second half, a driver that cannot start would leave our side alone, with no conflict marker.
  const command = `${program.replaceAll("%", "%%")} merge-file %O %A %B %P || git merge-file -L ours -L base -L theirs %A %O %B`;
  const lines = (name: string, text: string): Piece => ({
    kind: "lines",
    what: "merge driver",
    path: join(repository.commonFolder, name),
    text,
  });
  const pieces = [
    lines("config", `[merge "${NAME}"]\n\tdriver = ${JSON.stringify(command)}\n`),
    lines(
      "info/attributes",
      Object.values(FILE_NAMES)
        .map((name) => `${name} merge=${NAME}\n`)
        .join(""),
    ),
  ];
  return reconcile(scope, () => new Map([["git", pieces]]), isDryRun);
}
