// Telling a command that fails for want of an ignored file from one that fails because the work is not done.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { CONFIG_FILE } from "../../kit/config.ts";
import { findProject } from "../../kit/state/find.ts";
import { followLinks, isFolder, isInside, relativePath } from "../../system/files.ts";
import { listSome } from "../../system/text.ts";
import type { Relocation } from "./copies.ts";
import { withheldFrom } from "./environment.ts";
import { COPY_SETTING, planFurnishing } from "./furnish.ts";
import { isEnvFile } from "./loose-files.ts";

const MISSING =
  /ENOENT|no such file|not (?:be )?found|no module|(?:can ?not|can't|could ?not|couldn't|unable to|failed to) (?:find|open|read|load|resolve|stat|access)|does(?: not|n't) exist|missing|required|not (?:set|defined)|un(?:set|defined|bound)|must be (?:set|defined)|KeyError/i;
/** A test's own name may well say that something is missing. */
const TEST_NAME = /^\s*(?:(?:not )?ok \d|# Subtest|[✔✖✓✕×▶●]|--- (?:FAIL|PASS)|FAIL |test_\w+ )/;
/** Given no address, a driver tries its usual port. */
const NO_SERVICE = /^(?=.*refused).*\b(?:5432|3306|1433|6379|27017|5672)\b/im;
const MODULE_ENDINGS = ["", ".js", ".json", ".ts", ".cjs", ".mjs", ".py"];
const MOST_FOLDERS = 20;

export interface Failure {
  output: string;
  /** Where it ran, in the worktree. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** It is known to pass on the same code in the user's tree. */
  passesAtHome?: boolean;
}

/** What the failure shows the worktree to lack, and what the user can do about it. `project` is a folder of the user's. */
export async function explainLack(move: Relocation, project: string, failure: Failure): Promise<string | undefined> {
  const { lacking: all } = await planFurnishing(project);
  const lacking = all.filter((path) => !existsSync(join(move.worktree, path)) || isFolder(join(move.root, path)));
  const output = stripVTControlCharacters(failure.output);
  const complaints = output.split("\n").filter((line) => MISSING.test(line) && !TEST_NAME.test(line));
  const path =
    fileNamed(move, lacking, complaints, { ...failure, output }) ??
    lacking.filter(isEnvFile).find((file) => failure.passesAtHome || setsAny(join(move.root, file), complaints));
  if (path) return adviceFor(move.root, project, path);
  const withheld = withheldFrom(failure.env);
  const isMissed = failure.passesAtHome || NO_SERVICE.test(output) || namesAny(withheld, complaints);
  return withheld.length > 0 && isMissed ? adviceForVariables(withheld.map((name) => `$${name}`)) : undefined;
}

function adviceForVariables(names: string[]): string {
  return (
    `A worktree does not get ${listSome(names, 10)}, so that unaccepted code cannot reach your data. Have the check set its own. ` +
    `Or, to give the agents' code yours, put "${COPY_SETTING}": ${JSON.stringify(names)} in ${CONFIG_FILE}.`
  );
}

function adviceFor(root: string, project: string, path: string): string {
  const name = relativePath(findProject(project).root, join(root, path));
  const sample = [".example", ".sample", ".template"].find((ending) => existsSync(join(root, path + ending)));
  const step = sample ? `'cp ${name}${sample} ${name}'` : "COMMAND";
  return (
    `A worktree has no ${name}, since git does not carry it. To have a set-up step make one: agent-handoff checkpoint --setup ${step}. ` +
    `Or, to give the agents' code a copy of yours, put "${COPY_SETTING}": ${JSON.stringify([name])} in ${CONFIG_FILE}.`
  );
}

/** Only a path that the user's tree has and the worktree has not, so never a file that the work is yet to add. */
function fileNamed(
  { root, worktree }: Relocation,
  lacking: string[],
  complaints: string[],
  { output, cwd }: Failure,
): string | undefined {
  const wordsIn = (text: string): string[] =>
    [...new Set(text.replaceAll(worktree, "\0").match(/[\0\w@./\\-]+/g))].map((word) =>
      word.replace("\0", worktree).replace(/(?<=\w)\.$/, ""),
    );
  // A module is named from the file that imports it, which the stack shows.
  const importers = wordsIn(output.replaceAll("file://", " "))
    .filter((word) => word.startsWith(worktree))
    .map(dirname);
  const folders = [...new Set([cwd, ...importers])].slice(0, MOST_FOLDERS);
  for (const word of wordsIn(complaints.join("\n").replaceAll("file://", " "))) {
    const endings = /[./]/.test(word) ? MODULE_ENDINGS : [".py"];
    const bases = /^\.\.?\//.test(word) ? folders : [cwd];
    for (const wanted of bases.flatMap((base) => endings.map((ending) => resolve(base, word + ending)))) {
      const theirs = join(root, relativePath(worktree, wanted));
      if (!isInside(worktree, wanted) || existsSync(wanted) || !existsSync(theirs)) continue;
      // The real path too, since a workspace's package is reached through a link.
      const found = lacking.find((path) =>
        [theirs, followLinks(theirs)].some((one) => isInside(join(root, path), one)),
      );
      if (found) return found;
    }
  }
  return undefined;
}

function setsAny(envFile: string, complaints: string[]): boolean {
  if (!existsSync(envFile) || isFolder(envFile)) return false;
  const names = [...readFileSync(envFile, "utf8").matchAll(/^\s*(?:export +)?([A-Z][A-Z\d_]{2,}) *=/gm)];
  return namesAny(
    names.map(([, name = ""]) => name),
    complaints,
  );
}

function namesAny(variables: string[], complaints: string[]): boolean {
  return variables.some((name) => complaints.some((line) => new RegExp(`\\b${name}\\b`).test(line)));
}
