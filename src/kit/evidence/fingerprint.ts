// How a fingerprint is stored: `DIGEST <!-- commit=… by=… files=HASH:PATH,… -->`, out of the reader's way in a comment.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../system/digest.ts";
import { decodeToken, encodeToken } from "../state/header.ts";

export interface CoveredFile {
  path: string;
  /** Undefined for a file that was not there. */
  hash: string | undefined;
  /** Whether the task had changed it. */
  isOwn: boolean;
  isExecutable?: boolean;
}

/**
 * `reads`: what a fully traced run read. `changes`: that, what its shell scripts name, and what the task had changed.
 * `tree`: every file but prose. `patterns`: what `--covers` named.
 */
export type Basis = "reads" | "changes" | "tree" | "patterns";

export interface Fingerprint {
  /** Of the whole tree. */
  digest: string;
  /** HEAD at the time. Only used to name changed files, so it does not matter if a rebase loses it. */
  commit: string | undefined;
  /** A checkpoint's mark has none. */
  basis?: Basis | undefined;
  /** A digest of the covered files that are not listed: those in `folders`, or for `tree` all. */
  rest?: string | undefined;
  folders?: string[];
  /** Undefined if there is no list, or its file is missing. */
  files: CoveredFile[] | undefined;
  /** Patterns of files that the check looks for by itself, so that a new one changes what it does. */
  scans?: string[];
  /** Files that changed while it ran. */
  outputs?: string[];
  /** Source that was newer than the build of it that the check loaded. */
  unbuilt?: string[];
  /** Format 1 kept a long list in a file of its own. That is gone, so any change has to count. */
  missingList?: string;
}

/** What the list holds besides files, by the word that stands in place of a hash. */
const LISTS = { scan: "scans", out: "outputs", in: "folders", unbuilt: "unbuilt" } as const;
/** Stands for the folder of the file before. */
const SAME_FOLDER = "~";

/** `words` are shown after the digest. */
export function writeFingerprint(fingerprint: Fingerprint, words = ""): string {
  const { digest, commit, basis, rest, files } = fingerprint;
  const details = Object.entries({ commit, by: basis, rest, files: files && recordsOf(fingerprint).join(",") });
  const written = details.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  return digest + words + (written.length > 0 ? ` <!-- ${written.join(" ")} -->` : "");
}

const folderOf = (path = ""): string => path.slice(0, path.lastIndexOf("/") + 1);

function recordsOf({ files = [], ...lists }: Fingerprint): string[] {
  return [
    ...files.map(({ path, hash, isOwn, isExecutable }, index) => {
      const folder = folderOf(files[index - 1]?.path);
      const name =
        folder && path.startsWith(folder) ? SAME_FOLDER + encodeToken(path.slice(folder.length)) : encodeToken(path);
      return `${isOwn ? "+" : ""}${hash ?? "0"}${isExecutable ? "x" : ""}:${name}`;
    }),
    ...Object.entries(LISTS).flatMap(
      ([word, list]) => lists[list]?.map((text) => `${word}:${encodeToken(text)}`) ?? [],
    ),
  ];
}

/** Undefined for a run outside git. `root` is the project's. `storedList` stands in for a list that is not on disk. */
export function readFingerprint(source: string, root: string, storedList?: string): Fingerprint | undefined {
  const digest = /^[\da-f]{16}/.exec(source)?.[0];
  if (!digest) return undefined;
  const hidden = source.slice(source.lastIndexOf("`") + 1);
  const detail = (name: string): string | undefined => new RegExp(`\\b${name}=(\\S*)`).exec(hidden)?.[1];
  const listName = /^[\da-f]{16}$/.exec(detail("list") ?? "")?.[0];
  const listFile = listName && `.handoff/covers/${listName}.txt`;
  const list = listFile ? readList(join(root, listFile), listName, storedList) : detail("files");
  // Release 0.1.0 named no basis. It covered the task's own files, which it listed, or with no list everything.
  const by = detail("by") as Basis | undefined;
  const basis = by ?? (list === undefined ? "tree" : "patterns");
  const head = { digest, commit: detail("commit"), basis, rest: detail("rest") };
  if (list === undefined) return { ...head, files: undefined, ...(listFile && { missingList: listFile }) };
  const files: CoveredFile[] = [];
  const fingerprint: Fingerprint = { ...head, files };
  for (const record of list.match(/[^\s,]+/g) ?? []) {
    const [word = "", encoded = ""] = record.split(":");
    const text =
      encoded[0] === SAME_FOLDER ? folderOf(files.at(-1)?.path) + decodeToken(encoded.slice(1)) : decodeToken(encoded);
    if (Object.hasOwn(LISTS, word)) {
      const name = LISTS[word as keyof typeof LISTS];
      if (!fingerprint[name]?.push(text)) fingerprint[name] = [text];
      continue;
    }
    const hash = word.replace(/^\+|x$/g, "");
    files.push({
      path: text,
      hash: hash === "0" ? undefined : hash,
      isOwn: word[0] === "+" || !by,
      isExecutable: word.endsWith("x"),
    });
  }
  return fingerprint;
}

/** It is named after its content, so the entry's seal covers it. */
function readList(file: string, name: string, storedList: string | undefined): string | undefined {
  const content = (existsSync(file) ? readFileSync(file, "utf8") : storedList)?.replaceAll("\r\n", "\n");
  return content !== undefined && digestOf(content, name.length) === name ? content : undefined;
}
