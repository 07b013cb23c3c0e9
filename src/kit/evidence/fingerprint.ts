// How a fingerprint is stored: `DIGEST <!-- commit=… files=HASH:PATH,… -->`, with the list in a comment or, when it is
// long, in a file of its own, so that it stays out of the reader's way.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeToken, encodeToken } from "../state/header.ts";

export interface CoveredFile {
  path: string;
  /** Undefined for a file that the task had deleted. */
  hash: string | undefined;
  isUncommitted: boolean;
}

export interface Fingerprint {
  /** Of the whole tree. */
  digest: string;
  /** HEAD at the time. Only used to name changed files, so it does not matter if a rebase loses it. */
  commit: string | undefined;
  /** Undefined when it covers the whole tree. */
  files: CoveredFile[] | undefined;
  /** The file that held the list is gone, so any change has to count. */
  missingList?: string;
}

const LISTS_FOLDER = ".handoff/covers";
const MOST_INLINE_FILES = 40;

export function writeFingerprint(fingerprint: Fingerprint): string {
  const { digest, commit, files } = fingerprint;
  const list = listFileOf(fingerprint);
  const details = [
    commit && `commit=${commit}`,
    list ? `list=${list.name}` : files && `files=${files.map(writeFile).join(",")}`,
  ];
  return details.some(Boolean) ? `${digest} <!-- ${details.filter(Boolean).join(" ")} -->` : digest;
}

/** Named after its content, so that the seal covers it and two branches never conflict over it. */
export function listFileOf({ files }: Fingerprint): { name: string; path: string; content: string } | undefined {
  if (!files || files.length <= MOST_INLINE_FILES) return undefined;
  const content = `${files.map(writeFile).join("\n")}\n`;
  const name = listName(content);
  return { name, path: `${LISTS_FOLDER}/${name}.txt`, content };
}

function listName(content: string): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

function writeFile({ path, hash, isUncommitted }: CoveredFile): string {
  return `${isUncommitted ? "+" : ""}${hash ?? "0"}:${encodeToken(path)}`;
}

/** Undefined for a run outside git. `root` is the project's. */
export function readFingerprint(source: string, root: string): Fingerprint | undefined {
  const digest = /^[\da-f]{16}/.exec(source)?.[0];
  if (!digest) return undefined;
  const commit = /\bcommit=([\da-f]+)/.exec(source)?.[1];
  const name = /\slist=([\da-f]{16})/.exec(source)?.[1];
  const path = `${LISTS_FOLDER}/${name}.txt`;
  const list = name ? readList(join(root, path), name) : /\sfiles=(\S*)/.exec(source)?.[1];
  if (name && list === undefined) return { digest, commit, files: undefined, missingList: path };
  const files = list?.match(/[^\s,]+/g)?.map((written): CoveredFile => {
    const [hash = "", encodedPath = ""] = written.replace(/^\+/, "").split(":");
    return { path: decodeToken(encodedPath), hash: hash === "0" ? undefined : hash, isUncommitted: written[0] === "+" };
  });
  return { digest, commit, files: files ?? (list === undefined ? undefined : []) };
}

function readList(path: string, name: string): string | undefined {
  const content = existsSync(path) ? readFileSync(path, "utf8").replaceAll("\r\n", "\n") : undefined;
  return content !== undefined && listName(content) === name ? content : undefined;
}
