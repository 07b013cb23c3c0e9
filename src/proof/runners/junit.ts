import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { listFolder } from "../../system/files.ts";
import { nameInPython } from "./python.ts";
import { joinName, type Names, noNames, unique } from "./runner.ts";

export interface JunitReport {
  runner: string;
  names: Names;
}

const LARGEST_FILE = 64_000_000;
const USUAL_FOLDERS = [".", "reports", "test-results", "test-reports"];
const MODULE_FOLDERS = ["target/surefire-reports", "target/failsafe-reports", "build/test-results/test"];

/** The JUnit files written since `startedAt`: those that `mentions` names, and those in the usual places. */
export function readJunitFiles(
  cwd: string,
  mentions: string,
  startedAt: number,
  writtenAt = (path: string): string => path,
): JunitReport[] {
  const named = mentions.includes(".xml") ? mentions.split(/[\s"'=,]+/).filter((word) => word.endsWith(".xml")) : [];
  const folders = [
    ...USUAL_FOLDERS.map((folder) => join(cwd, folder)),
    ...modulesIn(cwd, 3).flatMap((module) => MODULE_FOLDERS.map((folder) => join(module, folder))),
  ].map(writtenAt);
  const paths = [
    ...unique(named)
      .slice(-200)
      .map((path) => writtenAt(resolve(cwd, path))),
    ...folders.flatMap((folder) =>
      listFolder(folder).flatMap((name) => (name.endsWith(".xml") ? join(folder, name) : [])),
    ),
  ];
  return unique(paths).flatMap((path) => readJunitFile(path, startedAt) ?? []);
}

function modulesIn(folder: string, depth: number): string[] {
  const names = listFolder(folder);
  if (!names.some((name) => /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/.test(name))) return [];
  return [folder, ...(depth > 0 ? names.flatMap((name) => modulesIn(join(folder, name), depth - 1)) : [])];
}

export function readJunitFile(path: string, startedAt = 0): JunitReport | undefined {
  const root = readXml(path, startedAt);
  if (!root || !/^testsuites?$/.test(root.name)) return undefined;
  const isPytest = [root, ...childrenOf(root)].some(({ attributes }) => attributes.name === "pytest");
  const names = noNames();
  for (const test of casesIn(root)) {
    const { classname = "", name = "", status } = test.attributes;
    const marks = childrenOf(test).map((child) => child.name);
    const isSkipped = marks.includes("skipped") || status === "disabled" || status === "notrun";
    const outcome = isSkipped ? "skipped" : marks.includes("failure") || marks.includes("error") ? "failed" : "passed";
    const owner = classname === name || classname === "test" ? undefined : classname;
    names[outcome].push(isPytest ? nameInPython(classname, name) : joinName(owner, name.trim()));
  }
  const tool = /(?:surefire|failsafe)-reports/.test(path)
    ? "Maven"
    : /build.test-results/.test(path)
      ? "Gradle"
      : "JUnit";
  return { runner: isPytest ? "pytest" : tool, names };
}

function readXml(path: string, startedAt: number): XmlElement | undefined {
  try {
    const status = statSync(path);
    // A copied file may be dated in the future, and the start is known only to the millisecond.
    const isOld = Math.floor(Math.min(status.mtimeMs, status.ctimeMs)) <= startedAt;
    if (!status.isFile() || isOld || status.size > LARGEST_FILE) return undefined;
    return parseXml(readFileSync(path, "utf8")).root ?? undefined;
  } catch {
    // A report that is absent or cut short says nothing.
    return undefined;
  }
}

function childrenOf(element: XmlElement): XmlElement[] {
  return element.children.filter((child) => child instanceof XmlElement);
}

function casesIn(element: XmlElement): XmlElement[] {
  return element.name === "testcase" ? [element] : childrenOf(element).flatMap(casesIn);
}
