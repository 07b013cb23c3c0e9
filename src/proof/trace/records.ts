// The log that the hooks write, a JSON array a line, and what it says about a run.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { followLinks, isFolder } from "../../system/files.ts";
import { type Launch, reviewLaunches, type Started } from "./launches.ts";

/** `list` is a folder that the project's own code listed, and `walk` one that a library did. */
export type TraceRecord =
  | [kind: "read" | "write" | "copy" | "list" | "walk" | "addon" | "unseen", subject: string]
  | [kind: "start", ...Started]
  | [kind: "launch", ...Launch]
  | [kind: "listen" | "connect"];

/** Paths are real and absolute, those outside the project too. */
export interface Trace {
  /** Files that exist, and were read or looked for. */
  read: Set<string>;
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

export function readTrace(log: string, command: Launch): Trace {
  const paths = { read: new Set<string>(), write: new Set<string>(), list: new Set<string>(), walk: new Set<string>() };
  const rewritten = new Set<string>();
  const [launches, started, unseen] = [[command], [] as Started[], [] as string[]];
  const kinds = new Set<string>();
  for (const record of parseLog(log)) {
    kinds.add(record[0]);
    if (record[0] === "launch") launches.push([record[1], record[2], record[3]]);
    else if (record[0] === "start") started.push([record[1], record[2]]);
    else if (record.length === 1) continue;
    else if (record[0] === "unseen") unseen.push(record[1]);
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
  unseen.push(...review.unseen);
  if (kinds.has("connect") && !kinds.has("listen")) unseen.push("a server that was already running");
  return {
    read,
    written: paths.write,
    rewritten,
    listed: paths.list,
    walked: paths.walk,
    scripts: review.scripts,
    unseen: [...new Set(unseen)],
    isPartial: unseen.length > 0 || started.length === 0,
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
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
