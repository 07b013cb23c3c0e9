// Where this copy of the package came from. It is on no registry, so a workflow has to name its repository.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { tipOf, tryGit } from "../../system/git.ts";
import { readFields, textAt } from "../fields.ts";
import { originRoot } from "./origin.ts";
import { SKILL_NAME } from "./skill-copy.ts";

export interface Address {
  /** As https, without credentials or `.git`. */
  url?: string;
  commit?: string;
  /** The commit is on no branch of that repository, as far as the clone knows. */
  isUnpushed?: boolean;
}

/** A clone of a clone of a clone is far enough, and two clones may name each other. */
const MOST_HOPS = 3;

export async function ownAddress(root: string = originRoot()): Promise<Address> {
  const [remote, commit] = existsSync(join(root, ".git"))
    ? await Promise.all([remoteOf(root), tipOf(root)])
    : (installedFrom(root)?.split("#") ?? []);
  let clone = root;
  let source = remote?.replace(/^git\+/, "");
  for (let hops = 0; source && !publicUrl(source) && hops < MOST_HOPS; hops++) {
    clone = resolve(clone, source.startsWith("file://") ? fileURLToPath(source) : source);
    source = await remoteOf(clone);
  }
  const url = source && publicUrl(source);
  const canAsk = url && commit && existsSync(join(clone, ".git"));
  const isUnpushed = canAsk ? await tryGit(clone, ["rev-list", "-1", commit, "--not", "--remotes", "--tags"]) : "";
  return { url, commit, isUnpushed: Boolean(isUnpushed) };
}

/** As it was typed: `git remote get-url` would apply this machine's own rewriting. */
function remoteOf(clone: string): Promise<string | undefined> {
  return tryGit(clone, ["config", "--get", "remote.origin.url"]);
}

/** npm notes `git+URL#COMMIT` for a project's packages, and nothing for global ones. */
function installedFrom(root: string): string | undefined {
  const lock = readFields(join(dirname(root), ".package-lock.json"));
  return /^git\+.*/.exec(textAt(lock, ["packages", `node_modules/${SKILL_NAME}`, "resolved"]))?.[0];
}

/** Takes `https://user:token@host/path`, `ssh://git@host:22/path` and `git@host:path`. */
function publicUrl(remote: string): string | undefined {
  const [, scheme, host, port = "", path] =
    /^(?:(https?|ssh|git):\/\/)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(?:(:\d+)?\/|:)([\w./~-]+?)(?:\.git)?\/?$/.exec(
      remote,
    ) ?? [];
  if (!host || !remote.includes(":")) return undefined;
  return `https://${host}${scheme === "https" ? port : ""}/${path}`;
}
