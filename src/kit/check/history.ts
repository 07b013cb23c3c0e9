// What the state files and the settings were at an earlier commit.
import { basename, dirname, join } from "node:path";
import { isKitError } from "../../system/errors.ts";
import { followLinks, relativePath } from "../../system/files.ts";
import { type GitResult, runGit, tryGit } from "../../system/git.ts";
import { looseTip, type Repository } from "../../system/repository.ts";
import { oneLine } from "../../system/text.ts";
import { decodeText } from "../../system/text-file.ts";
import { CONFIG_FILE, parseConfig } from "../config.ts";
import { Document } from "../markdown/document.ts";
import type { CheckSettings, RuleContext } from "../rules/rule.ts";
import { projectAt } from "../state/find.ts";
import { readHeader } from "../state/header.ts";
import { itemsOf } from "../state/items.ts";
import { checkedDocument, loadDocuments, type State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import { findSections, sectionText } from "../state/sections.ts";
import { DEFAULT_SETTINGS, settingsFrom } from "./settings.ts";

export interface NamedCommit {
  commit: string;
  label: string;
}

export const HEAD: NamedCommit = { commit: "HEAD", label: "HEAD" };

/** The pull request's base in GitHub Actions, GitLab CI, Bitbucket Pipelines or Azure Pipelines. */
export function baseFromEnvironment(env: NodeJS.ProcessEnv): string | undefined {
  const branch = env.GITHUB_BASE_REF || env.BITBUCKET_PR_DESTINATION_BRANCH || env.SYSTEM_PULLREQUEST_TARGETBRANCH;
  // GitLab sets the first only for merged results, where the diff's base would count the target's commits as ours.
  const commit = env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || env.CI_MERGE_REQUEST_DIFF_BASE_SHA;
  return commit || (branch ? `origin/${branch.replace(/^refs\/heads\//, "")}` : undefined);
}

/** Where the change left `ref`; `ref` itself in a clone too shallow to tell. Undefined if there is no such commit. */
export async function resolveBase(repository: Repository | undefined, ref: string): Promise<NamedCommit | undefined> {
  if (!repository) return undefined;
  const commit =
    (await tryGit(repository.root, ["merge-base", "--end-of-options", `${ref}^{commit}`, "HEAD"])) ??
    (await tryGit(repository.root, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}^{commit}`]));
  return commit ? { commit, label: oneLine(ref, 60) } : undefined;
}

/** Undefined if the file was absent or unreadable then: an old fault must not fail today's check. */
export async function readAt(repository: Repository, base: NamedCommit, path: string): Promise<Document | undefined> {
  const { exitCode, stdout } = await askForFile(repository, base.commit, nameInGit(repository, path));
  return exitCode === 0
    ? unlessFaulty(() => checkedDocument(new Document(path, decodeText(stdout, path).text)))
    : undefined;
}

const MOST_ANSWERS_KEPT = 8;
const answers = new Map<string, GitResult>();

/** What a commit holds never changes. One command may ask several times, and a server asks on every look. */
async function askForFile(repository: Repository, revision: string, name: string): Promise<GitResult> {
  const commit = revision === "HEAD" ? (looseTip(repository) ?? revision) : revision;
  const key = `${repository.root} ${commit}:${name}`;
  const answer =
    answers.get(key) ?? (await runGit(repository.root, ["cat-file", "blob", `${commit}:${name}`], { isQuiet: true }));
  // A failure is not kept: git ends alike for an absent file and for one that it could not fetch or read just now.
  if (/^[\da-f]{40,}$/.test(commit) && answer.exitCode === 0) answers.set(key, answer);
  for (const old of [...answers.keys()].slice(0, -MOST_ANSWERS_KEPT)) answers.delete(old);
  return answer;
}

export function nameInGit({ root }: Repository, path: string): string {
  return relativePath(followLinks(root), followLinks(join(followLinks(dirname(path)), basename(path))));
}

function unlessFaulty<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isKitError(error)) return undefined;
    throw error;
  }
}

export async function settingsAt(repository: Repository, base: NamedCommit, root: string): Promise<CheckSettings> {
  const document = await readAt(repository, base, join(root, CONFIG_FILE));
  return (
    (document && unlessFaulty(() => settingsFrom(parseConfig(document.text, document.path), document.path))) ??
    DEFAULT_SETTINGS
  );
}

export function previousItems(state: State, before: Document | undefined, base: NamedCommit): RuleContext["previous"] {
  if (!before || before.text === state.documents.state?.text) return undefined;
  const items = itemsIn(before);
  if (!items) return undefined;
  // The place may have held another task then. If that one was properly ended, its items were not dropped.
  const goal = goalOf(before);
  const isAnotherTask = goal !== state.goal || startOf(before) !== startOf(state.documents.state);
  const wasEnded = (): boolean =>
    projectAt(state.task.root, undefined).archives.some(
      (archive) => unlessFaulty(() => goalOf(loadDocuments(archive).state)) === goal,
    );
  return isAnotherTask && (state.task.archived || wasEnded()) ? undefined : { items, label: base.label };
}

export function itemsIn(before: Document): Item[] | undefined {
  return unlessFaulty(() => itemsOf(before));
}

export function goalOf(document: Document | undefined): string | undefined {
  return sectionText(findSections(document, "goal")[0]);
}

function startOf(document: Document | undefined): string | undefined {
  return readHeader(document?.text ?? "")?.values.start;
}
