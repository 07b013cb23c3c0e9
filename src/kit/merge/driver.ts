// Git's merge driver. Git calls it for one file at a time, and merges by lines where it gives up.
import { basename, dirname, resolve } from "node:path";
import { KitError } from "../../system/errors.ts";
import { relativePath, writeFileAtomic } from "../../system/files.ts";
import { runGit, tryGit } from "../../system/git.ts";
import { decodeText, encodeText, readTextFile } from "../../system/text-file.ts";
import { FILE_KINDS, type FileKind, findProject, type Task } from "../state/find.ts";
import { mergeFile, type Versions } from "./merge-file.ts";
import { renumberTheirs } from "./renumber.ts";

export interface DriverRequest {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Git's temporary files. The result replaces `ours`. */
  base: string;
  ours: string;
  theirs: string;
  /** The file's own path. */
  path: string;
}

/** Returns remarks. Throws, with nothing written, if a person has to decide. */
export async function runMergeDriver({ cwd, env, ...names }: DriverRequest): Promise<string[]> {
  const path = resolve(cwd, names.path);
  const task = findProject(dirname(path)).tasks.find(({ files }) => Object.values(files).includes(path));
  const file = FILE_KINDS.find((kind) => task?.files[kind] === path);
  if (!task || !file)
    throw new KitError("refused", `${names.path} is no file of an active task, so git merges it by lines.`);
  const { text: ours, ...encoding } = readTextFile(resolve(cwd, names.ours));
  const [base = "", theirs = ""] = [names.base, names.theirs].map((name) => readTextFile(resolve(cwd, name)).text);
  const renumber = await evidenceRenumbering(task, cwd, env);
  const merged = mergeFile(file, path, { base, ours, theirs: renumber?.(theirs) ?? theirs });
  if ("doubt" in merged) throw new KitError("refused", `${basename(path)} needs a person: ${merged.doubt}.`);
  writeFileAtomic(resolve(cwd, names.ours), encodeText(merged.text, encoding));
  const remarks = merged.remarks.map((remark) => `${basename(path)}: ${remark}.`);
  return file === "evidence" && !renumber
    ? [...remarks, "Run `check-state --fix`: both sides may have used one id."]
    : remarks;
}

/**
 * Each call must come to the same new ids, so they are worked out from the commits, which only `git merge` names. And
 * it is safe only if git will call us for every file in which they cite one. Otherwise the duplicates are left.
 */
async function evidenceRenumbering(
  task: Task,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<((text: string) => string) | undefined> {
  const heads = Object.keys(env).flatMap((name) => /^GITHEAD_([\da-f]+)$/.exec(name)?.[1] ?? []);
  const [other] = heads;
  const fork = other && heads.length === 1 ? await tryGit(cwd, ["merge-base", "--all", "HEAD", other]) : undefined;
  if (!other || !fork || fork.includes("\n")) return undefined;
  const versionsOf = async (kind: FileKind): Promise<Versions> => {
    const [base, ours = "", theirs = ""] = await Promise.all(
      [fork, "HEAD", other].map((commit) => textAt(commit, task.files[kind], cwd)),
    );
    return { base, ours, theirs };
  };
  const renumber = renumberTheirs("evidence", await versionsOf("evidence"));
  for (const kind of FILE_KINDS) {
    const versions = await versionsOf(kind);
    const theirs = renumber(versions.theirs);
    const isOurs = versions.ours !== versions.base && "text" in mergeFile(kind, kind, { ...versions, theirs });
    if (theirs !== versions.theirs && !isOurs) return undefined;
  }
  return renumber;
}

/** `revision` is a commit, or a stage of the index such as `:1`. */
export async function textAt(revision: string, path: string, cwd = dirname(path)): Promise<string | undefined> {
  const name = `${revision}:./${relativePath(cwd, path)}`;
  const { exitCode, stdout } = await runGit(cwd, ["cat-file", "blob", name]);
  return exitCode === 0 ? decodeText(stdout, name).text : undefined;
}
