// Which declared test a runner's name stands for.
import { shortKey } from "../../system/digest.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { splitName } from "../runners/runner.ts";

/** A test as its file declares it. Without a title, it is the whole file: a script that asserts. */
export interface TestRef {
  file: string;
  title: string | undefined;
  groups: string[];
}

export function refOf({ file, title, groups }: TestRef): TestRef {
  return { file, title, groups };
}

/** What a table or a template fills in. */
const PLACEHOLDER = /\$\{.*?\}+|%[sdifjop#$]|\$[\w.#]+/s;

/** A file or a Go package that failed to load is no test. */
export function isTest(name: string): boolean {
  return splitName(name).title !== "" && !/^\S+\.[cm]?[jt]sx?$/.test(name);
}

/** What identifies a test when its file is renamed. A file that failed to load has only its path. */
export function titleOf(name: string): string {
  return splitName(name).title || name;
}

export function ownTitleOf(name: string): string {
  const own = titleOf(name).split(" > ").at(-1) ?? "";
  return own.replace(/\[.*\]$/, "");
}

export function subjectOf(name: string): string {
  return shortKey(ownTitleOf(name));
}

export function nameSome(names: string[]): string {
  return listSome([...new Set(names)].map((name) => `"${oneLine(titleOf(name), 80)}"`));
}

/** Runners give a path from wherever they were started. */
export function isSameFile(a: string, b: string): boolean {
  const rooted = (path: string): string => `/${path.replaceAll("\\", "/").replace(/^(?:\.{0,2}\/)+/, "")}`;
  return rooted(a).endsWith(rooted(b)) || rooted(b).endsWith(rooted(a));
}

export function isNameOf(name: string, { file, title, groups }: TestRef): boolean {
  const named = splitName(name);
  // A build may run a test from a file of another ending, in another folder.
  const stem = (path: string): string => path.replace(/\.\w+$/, "");
  const isBuilt = named.file !== undefined && /\.[cm]?ts$/.test(file) && /\.[cm]?js$/.test(named.file);
  if (
    named.file &&
    !isSameFile(named.file, file) &&
    !(isBuilt && isSameFile(stem(named.file).replace(/.*\//, ""), stem(file)))
  )
    return false;
  if (title === undefined || !isTest(name)) return title === undefined && named.file !== undefined;
  if (/\.[cm]?[jt]sx?$/.test(file)) {
    const path = [...groups, title].map(patternOf).join(" > ");
    // Some reporters give the title alone, and a subtest's name goes on.
    return new RegExp(`(?:^| > )${path}(?: > |$)|^${patternOf(title)}$`, "s").test(named.title);
  }
  const parts = named.title.split(/ > |::/).map((part) => part.replace(/^(\w+)[/[({ ].*/s, "$1"));
  const group = groups.at(-1);
  return (
    parts.includes(title) &&
    (!group || parts.length === 1 || parts.some((part) => new RegExp(`(?:^|[.$])${group}$`).test(part)))
  );
}

function patternOf(title: string): string {
  return title
    .trim()
    .split(PLACEHOLDER)
    .map((piece) => piece.replace(/[^\w ]/g, (mark) => (mark < "\x7f" ? `\\${mark}` : mark)))
    .join(".*");
}

/** Whether its title says nothing, so that it would match another test's name too. */
export function isOpenEnded({ title }: TestRef): boolean {
  return title?.split(PLACEHOLDER).join("").trim() === "";
}

export function hasFixedTitle({ title = "" }: TestRef): boolean {
  return !PLACEHOLDER.test(title);
}
