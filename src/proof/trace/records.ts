// The log that the hooks write, a JSON array a line, and what it says about a run.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { unlessFailing } from "../../system/errors.ts";
import { followLinks, isFolder } from "../../system/files.ts";
import { reviewLaunches, type Started, type TracedLaunch } from "./launches.ts";

/**
 * `list` is a folder that the project's own code listed, and `walk` one that a library did. `sought` is what `require`
 * looked for. `import` is a module's name in Python, and `search` a folder in which Python looks for those.
 */
export type TraceRecord =
  | [kind: PathKind | "copy" | "addon" | "unseen" | "import", subject: string]
  | [kind: "start", ...Started]
  | [kind: "launch", ...TracedLaunch]
  | [kind: "listen" | "connect"];

const PATH_KINDS = ["read", "write", "list", "walk", "sought", "search"] as const;
type PathKind = (typeof PATH_KINDS)[number];

/** Paths are real and absolute, those outside the project too. */
export interface Trace {
  /** Files that exist, and were read or looked for. */
  read: Set<string>;
  /** What was looked for, and is not there. A module is without its ending, whether or not it was found. */
  missing: Set<string>;
  /** The files, folders and patterns that shell scripts and their small tools were told to read. */
  named: Set<string>;
  /** Python's top-level modules, and the folders in which it looks for them. */
  imports: { names: Set<string>; folders: Set<string> };
  written: Set<string>;
  /** The written files that had been read first, as a formatter does. */
  rewritten: Set<string>;
  listed: Set<string>;
  walked: Set<string>;
  /** The command and the shell scripts that it started, such as the one behind `npm test`. */
  scripts: string[];
  /** What took part without its reads being seen, such as a program's name. */
  unseen: string[];
  /** Whether more may have been read than `read` holds. */
  isPartial: boolean;
}

/** Addons of test runners, which are handed their source by JavaScript. */
const TRANSFORMERS = /node_modules[\\/](?:@(?:rollup|rolldown|swc|oxc-\w+|unrs)|fsevents|lightningcss)/;
/** Python packages that open files in native code. */
const NATIVE_READERS = /-packages[\\/](cv2|duckdb|h5py|lxml|netCDF4|polars|pyarrow|rasterio|soundfile)\b/;

export function readTrace(log: string, command: TracedLaunch): Trace {
  const paths = Object.fromEntries(PATH_KINDS.map((kind) => [kind, new Set()])) as Record<PathKind, Set<string>>;
  const names = new Set<string>();
  const rewritten = new Set<string>();
  const [launches, started, unseen] = [[command], [] as Started[], [] as string[]];
  const kinds = new Set<string>();
  for (const record of parseLog(log)) {
    kinds.add(record[0]);
    if (record[0] === "launch") launches.push([record[1], record[2], record[3], record[4]]);
    else if (record[0] === "start") started.push([record[1], record[2]]);
    else if (record.length === 1) continue;
    else if (record[0] === "unseen") unseen.push(record[1]);
    else if (record[0] === "import") names.add(record[1]);
    else if (record[0] === "addon") unseen.push(...(TRANSFORMERS.test(record[1]) ? [] : ["a native addon"]));
    else if (record[0] === "copy") for (const path of filesAt(record[1])) paths.read.add(path);
    else {
      const path = followLinks(resolve(record[1]));
      if (record[0] === "write" && paths.read.has(path) && !paths.write.has(path)) rewritten.add(path);
      paths[record[0]].add(path);
    }
  }
  const read = new Set([...paths.read].filter(isFile));
  const review = reviewLaunches(launches, started, read);
  unseen.push(...review.unseen, ...[...read].flatMap((path) => NATIVE_READERS.exec(path)?.[1] ?? []));
  if (kinds.has("connect") && !kinds.has("listen")) unseen.push("a server that was already running");
  return {
    read,
    missing: new Set([...paths.read, ...paths.sought].filter((path) => !read.has(path) && !existsSync(path))),
    named: new Set(review.named.map(followLinks)),
    imports: { names, folders: paths.search },
    written: paths.write,
    rewritten,
    listed: paths.list,
    walked: paths.walk,
    scripts: review.scripts,
    unseen: [...new Set(unseen)],
    isPartial: unseen.length > 0 || review.named.length > 0 || started.length === 0,
  };
}

function parseLog(log: string): TraceRecord[] {
  try {
    return [...new Set(readFileSync(log, "utf8").split("\n"))].filter(Boolean).map((line) => JSON.parse(line));
  } catch {
    // The check emptied the temporary folder, or the disk was full.
    return [["unseen", "a lost trace"]];
  }
}

function filesAt(path: string): string[] {
  const names = isFolder(path) ? readdirSync(path, { recursive: true, encoding: "utf8" }) : [""];
  return names.map((name) => followLinks(join(path, name)));
}

function isFile(path: string): boolean {
  return unlessFailing(() => statSync(path, { throwIfNoEntry: false })?.isFile()) ?? false;
}
