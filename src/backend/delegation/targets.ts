// The project's configuration says which host a target is, and where a repository's name leads.
import { basename, relative, resolve } from "node:path";
import * as z from "zod";
import { HEADLESS_HOSTS, isHeadlessHost } from "../../hosts/launch/types.ts";
import { CONFIG_FILE, readConfigSection } from "../../kit/config.ts";
import { findProject } from "../../kit/state/find.ts";
import { KitError } from "../../system/errors.ts";
import { findRepository, mainWorktreeOf } from "../../system/repository.ts";
import { oneLine } from "../../system/text.ts";

const TARGET_NAME = /^[a-z][a-z0-9_-]*$/;
const REPO_NAME = /^[A-Za-z0-9._-]+$/;

const host = z.enum(HEADLESS_HOSTS);
/** No rights here: the file comes with the repository, and an agent that may only edit could grant itself more. */
const targetSchema = z.preprocess(
  (value) => (typeof value === "string" ? { host: value } : value),
  z.strictObject({ host, model: z.string().optional(), timeoutSeconds: z.int().min(1).max(2_000_000).optional() }),
);
const targetsSchema = z.record(z.string().regex(TARGET_NAME), targetSchema).default({});
const reposSchema = z.record(z.string().regex(REPO_NAME), z.string().min(1)).default({});

type Player = z.output<typeof targetSchema>;

/** `target` is a configured name or a host. Without `repo`, the work stays in the project that `from` is in. */
export function resolveTarget(from: string, target: string, repo: string | undefined): Player & { folder: string } {
  if (!TARGET_NAME.test(target)) {
    throw new KitError(
      "invalid_input",
      `The target "${oneLine(target, 60)}" is not valid. Give a lower-case name, such as builder.`,
    );
  }
  if (repo !== undefined && !REPO_NAME.test(repo)) {
    throw new KitError(
      "invalid_input",
      `The repository "${oneLine(repo, 60)}" is not valid. Give a bare name of letters, digits, ".", "_" and "-", not a path.`,
    );
  }
  const { root } = findProject(from);
  return { ...playerOf(root, target), folder: repo === undefined ? root : folderOf(root, repo) };
}

function playerOf(root: string, target: string): Player {
  const targets = new Map(Object.entries(readConfigSection(root, "roles", targetsSchema)));
  const player = targets.get(target) ?? (isHeadlessHost(target) ? { host: target } : undefined);
  if (player) return player;
  const known = [...new Set([...targets.keys(), ...HEADLESS_HOSTS])].join(", ");
  throw new KitError(
    "not_found",
    `There is no target "${oneLine(target, 60)}". The targets are: ${known}. ` +
      `To add one, put "roles": { "${oneLine(target, 60)}": "claude" } in ${CONFIG_FILE}.`,
  );
}

function folderOf(root: string, repo: string): string {
  const repository = findRepository(root);
  const main = repository ? mainWorktreeOf(repository) : root;
  // A path such as ../api is written for the main worktree, and a job's worktree lies somewhere else.
  const home = repository ? resolve(main, relative(repository.root, root)) : root;
  const configured = Object.entries(readConfigSection(root, "repos", reposSchema));
  const folders = new Map([
    [basename(main), home],
    ...configured.map(([name, path]): [string, string] => [name, resolve(home, path)]),
  ]);
  const folder = folders.get(repo);
  if (folder) return folder;
  throw new KitError(
    "not_found",
    `There is no repository "${oneLine(repo, 60)}". The repositories are: ${[...folders.keys()].join(", ")}. ` +
      `To add one, put "repos": { "${oneLine(repo, 60)}": "PATH" } in ${CONFIG_FILE}.`,
  );
}
