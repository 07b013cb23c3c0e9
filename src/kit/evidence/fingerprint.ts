// How a fingerprint is stored: `DIGEST <!-- commit=… by=… files=HASH:PATH,… -->`, with the list in a comment or, unless it
// is short, in a file of its own, so that it stays out of the reader's way.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { FileWrite } from "../../system/files.ts";
import { decodeToken, encodeToken } from "../state/header.ts";

export interface CoveredFile {
  path: string;
  /** Undefined for a file that the task had deleted. */
  hash: string | undefined;
  /** Whether the task had changed it. In a fingerprint with no `basis`: whether it was in no commit yet. */
  isOwn: boolean;
}

/**
 * `reads`: what a fully traced run read. `changes`: that and what the task had changed. `tree`: every file but prose.
 * `patterns`: what `--covers` named.
 */
export type Basis = "reads" | "changes" | "tree" | "patterns";

export interface Fingerprint {
  /** Of the whole tree. */
  digest: string;
  /** HEAD at the time. Only used to name changed files, so it does not matter if a rebase loses it. */
  commit: string | undefined;
  /** Release 0.1.0 wrote none. */
  basis?: Basis | undefined;
  /** For `tree`: a digest of the covered files that are not listed. */
  rest?: string | undefined;
  /** Undefined where release 0.1.0 covered the whole tree, or the list is missing. */
  files: CoveredFile[] | undefined;
  /** Patterns of files that the check looks for by itself, so that a new one changes what it does. */
  scans?: string[];
  /** Files that changed while it ran. */
  outputs?: string[];
  /** Keeps a long list in the comment, where a file of its own would not be committed. */
  isInline?: boolean;
  /** The file that held the list is gone, so any change has to count. */
  missingList?: string;
}

export const LISTS_FOLDER = ".handoff/covers";
const LONGEST_INLINE_LIST = 200;
const [SCAN, OUTPUT] = ["scan", "out"];

export function writeFingerprint(fingerprint: Fingerprint): string {
  const { digest, commit, basis, rest, files } = fingerprint;
  const list = listOf(fingerprint);
  const details = [
    commit && `commit=${commit}`,
    basis && `by=${basis}`,
    rest && `rest=${rest}`,
    list ? `list=${listName(list)}` : files && `files=${recordsOf(fingerprint).join(",")}`,
  ];
  return details.some(Boolean) ? `${digest} <!-- ${details.filter(Boolean).join(" ")} -->` : digest;
}

/** The list is named after its content, so that it is stored once, the seal covers it, and branches never conflict. */
export function filesToStore(fingerprint: Fingerprint, root: string): FileWrite[] {
  const content = listOf(fingerprint);
  if (content === undefined) return [];
  return [
    { path: join(root, LISTS_FOLDER, ".gitattributes"), content: "* linguist-generated=true gitlab-generated=true\n" },
    { path: join(root, listPath(listName(content))), content },
  ];
}

function listOf(fingerprint: Fingerprint): string | undefined {
  const records = recordsOf(fingerprint);
  return fingerprint.isInline || records.join().length <= LONGEST_INLINE_LIST ? undefined : `${records.join("\n")}\n`;
}

function listName(content: string): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 16);
}

function listPath(name: string): string {
  return `${LISTS_FOLDER}/${name}.txt`;
}

/** The list files that a log's entries name, from the project's root. */
export function listsNamedIn(text: string): string[] {
  return Array.from(text.matchAll(/\slist=([\da-f]{16})/g), ([, name = ""]) => listPath(name));
}

function recordsOf({ files = [], scans = [], outputs = [] }: Fingerprint): string[] {
  return [
    ...files.map(({ path, hash, isOwn }) => `${isOwn ? "+" : ""}${hash ?? "0"}:${encodeToken(path)}`),
    ...scans.map((pattern) => `${SCAN}:${encodeToken(pattern)}`),
    ...outputs.map((path) => `${OUTPUT}:${encodeToken(path)}`),
  ];
}

/** Undefined for a run outside git. `root` is the project's. `storedList` stands in for a list that is not on disk. */
export function readFingerprint(source: string, root: string, storedList?: string): Fingerprint | undefined {
  const digest = /^[\da-f]{16}/.exec(source)?.[0];
  if (!digest) return undefined;
  const detail = (name: string): string | undefined => new RegExp(`\\b${name}=(\\S*)`).exec(source)?.[1];
  const head = { digest, commit: detail("commit"), basis: detail("by") as Basis | undefined, rest: detail("rest") };
  const [path] = listsNamedIn(source);
  const list = path ? readList(root, path, storedList) : detail("files");
  if (list === undefined) return { ...head, files: undefined, ...(path && { missingList: path }) };
  const [files, scans, outputs] = [[] as CoveredFile[], [] as string[], [] as string[]];
  for (const record of list.match(/[^\s,]+/g) ?? []) {
    const [hash = "", encoded = ""] = record.replace(/^\+/, "").split(":");
    if (hash === SCAN || hash === OUTPUT) (hash === SCAN ? scans : outputs).push(decodeToken(encoded));
    else files.push({ path: decodeToken(encoded), hash: hash === "0" ? undefined : hash, isOwn: record[0] === "+" });
  }
  return { ...head, files, scans, outputs };
}

function readList(root: string, path: string, storedList: string | undefined): string | undefined {
  const file = join(root, path);
  const content = (existsSync(file) ? readFileSync(file, "utf8") : storedList)?.replaceAll("\r\n", "\n");
  return content !== undefined && listPath(listName(content)) === path ? content : undefined;
}
