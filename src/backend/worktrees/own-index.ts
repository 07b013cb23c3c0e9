// Git with an index and an object folder of ours, so that the repository is only read.
import { copyFileSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { type GitResult, git, runGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import { copiesAside } from "./copies.ts";

/** A split index would put its shared half into `.git`. */
const SETTINGS = ["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"];

export function snapshotsIn(scratch: string): string {
  return join(scratch, "snapshots");
}

export class OwnIndex {
  readonly root: string;
  readonly env: Record<"GIT_INDEX_FILE" | "GIT_OBJECT_DIRECTORY", string>;
  readonly #realIndex: string;

  constructor(cwd: string, scratch: string) {
    const repository = findRepository(cwd);
    if (!repository) throw new KitError("not_found", `${cwd} is no longer a git repository, so its change is unknown.`);
    const objects = join(snapshotsIn(scratch), "objects");
    if (mkdirSync(join(objects, "info"), { recursive: true })) {
      writeFileSync(join(objects, "info", "alternates"), `${join(repository.commonFolder, "objects")}\n`);
    }
    this.root = repository.root;
    this.env = { GIT_INDEX_FILE: join(snapshotsIn(scratch), "index"), GIT_OBJECT_DIRECTORY: objects };
    this.#realIndex = join(repository.gitFolder, "index");
  }

  git(args: string[], input?: Buffer): Promise<string> {
    return git(this.root, [...SETTINGS, ...args], { env: this.env, input });
  }

  run(args: string[], input?: Buffer | string): Promise<GitResult> {
    return runGit(this.root, [...SETTINGS, ...args], { env: this.env, input });
  }

  writeTree(): Promise<string> {
    return this.git(["write-tree"]);
  }

  /** `tree` with the patch applied. Undefined if it does not fit. */
  async treeWith(tree: string, patch: Buffer, ...flags: string[]): Promise<string | undefined> {
    const fits =
      (await this.run(["read-tree", tree])).exitCode === 0 &&
      (await this.run(["apply", "--cached", "--whitespace=nowarn", ...flags], patch)).exitCode === 0;
    return fits ? this.writeTree() : undefined;
  }

  /** Makes it hold the working tree as it is now, but for the untracked files `without`. */
  async addAll(without: string[] = []): Promise<void> {
    this.#borrowRealIndex();
    const aside = copiesAside(this.root).map(({ path }) => path);
    const left = [...without, ...aside].map((path) => `:(exclude,literal)${path}`);
    const add = ["add", "--all", "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul"];
    const { exitCode, stderr } = await this.run(add, [".", ...left].join("\0"));
    // Exit code 1 means that something could not be added, such as a nested repository with no commit. The rest counts.
    if (exitCode === 0 || exitCode === 1) return;
    throw new KitError("unavailable", `Git cannot read ${this.root}: ${stderr.trim()}`);
  }

  /** Plumbing, so that the user's diff settings cannot change the patch. */
  async compare(command: "diff-tree" | "diff-index", ...args: string[]): Promise<Buffer> {
    const { exitCode, stdout, stderr } = await this.run([command, "-r", ...args]);
    if (exitCode !== 0) throw new KitError("unavailable", `Git cannot compare ${this.root}: ${stderr.trim()}`);
    return stdout;
  }

  /** It spares git from reading unchanged files. */
  #borrowRealIndex(): void {
    const copy = this.env.GIT_INDEX_FILE;
    const stats = statSync(this.#realIndex, { throwIfNoEntry: false });
    rmSync(copy, { force: true });
    if (!stats) return;
    copyFileSync(this.#realIndex, copy);
    // Git rereads files that are as new as the index, so the copy must not look newer.
    utimesSync(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
  }
}
