import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, sep } from "node:path";
import { isFolder, listEntries, modifiedAt } from "../../system/files.ts";
import { mayStartIn } from "./lines.ts";
import type { ReadContext, Session, SessionStore, TranscriptEvent } from "./types.ts";

const MAX_SIDE_FILE_BYTES = 1024 * 1024;

/** The files at most `depth` folders below `folder`, in order of name. */
export function filesBelow(folder: string, depth: number): string[] {
  const entries = existsSync(folder) ? listEntries(folder).sort((a, b) => (a.name < b.name ? -1 : 1)) : [];
  return entries.flatMap((entry) => {
    const path = `${folder}${sep}${entry.name}`;
    if (entry.isFile() || (entry.isSymbolicLink() && !isFolder(path))) return path;
    return depth > 0 && entry.name !== "node_modules" ? filesBelow(path, depth - 1) : [];
  });
}

export function recordFilesBelow(folder: string, depth = 0): string[] {
  return filesBelow(folder, depth).filter((path) => path.endsWith(".jsonl"));
}

/** Of the files of a session's sub-agents, a quick read takes only the latest. */
export function worthReading(paths: string[], { quick }: ReadContext): string[] {
  if (!quick) return paths;
  return quick.depth === "sample" ? paths.sort((a, b) => modifiedAt(a) - modifiedAt(b)).slice(-2) : [];
}

/**
 * A long output that the host moved to a file of its own. If that file is gone or huge, the preview stays: it is all
 * that the agent saw, and it names the file.
 */
export function fullOutput(preview: string, sideFile: string | undefined): string {
  try {
    const stats = sideFile ? statSync(sideFile) : undefined;
    return sideFile && stats?.isFile() && stats.size <= MAX_SIDE_FILE_BYTES ? readFileSync(sideFile, "utf8") : preview;
  } catch {
    return preview;
  }
}

interface FileFormat {
  /** Every session file, or with `root` at least those of that project. */
  files(env: NodeJS.ProcessEnv, root?: string): string[];
  /** Judged by the path alone, so that a search by id opens few files. */
  mayHold(path: string, id: string): boolean;
  /** Undefined if the file is not in this format. `cwd` is empty if it names none. */
  identify(path: string): { id: string; cwd: string } | undefined;
  /** Its first record has the working folder, and its path does not. */
  startsWithFolder?: true;
  /** A sub-agent's own file, which is no candidate for a folder. */
  isSideSession?(path: string): boolean;
  read(session: Session, context: ReadContext): Iterable<TranscriptEvent>;
}

/** The store of a host that keeps one file for each session. */
export function fileStore(host: string, format: FileFormat): SessionStore {
  const { files, mayHold, identify, startsWithFolder, isSideSession, read } = format;
  const describe = (path: string): Session | undefined => {
    const found = identify(path);
    return found && { host, id: found.id, path, cwd: found.cwd || undefined, updatedAt: modifiedAt(path) };
  };
  const describeAll = (paths: string[]): Session[] => paths.flatMap((path) => describe(path) ?? []);
  return {
    traces: (root, env) =>
      files(env, root).map((path) => ({
        updatedAt: modifiedAt(path),
        sessions: async () =>
          (startsWithFolder && !mayStartIn(path, basename(root))) || isSideSession?.(path) ? [] : describeAll([path]),
      })),
    find: async (id, env) =>
      describeAll(files(env).filter((path) => mayHold(path, id))).filter((session) => session.id === id),
    describe,
    open: async (session, context) => read(session, context),
  };
}
