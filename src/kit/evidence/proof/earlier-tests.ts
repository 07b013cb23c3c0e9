// Today's source with an earlier version of the tests: the base's, or those of a run that failed.
import { posix } from "node:path";
import type { Trace } from "../../../proof/trace/trace.ts";
import { commandLine } from "../../../system/run-command.ts";
import { wordsOf } from "../../../system/shell-words.ts";
import { shortKey } from "../../state/judgement.ts";
import { type Change, digestOf, readNow, type TestChange } from "./change.ts";
import { holdsTests, isManifest, isRunnerSetting } from "./sides.ts";
import { declaredTests } from "./test-edits.ts";
import type { Variant } from "./trials.ts";

/** The test side's files that differed from the base at some run. */
export type TestFiles = Map<string, Buffer | undefined>;

/** From the tests as they were then to today's. With an empty `then`, from the base's. */
export function testChangesSince(change: Change, then: TestFiles): TestChange[] {
  const sinceBase = change.tests.map((file) => (then.has(file.path) ? { ...file, before: then.get(file.path) } : file));
  const restored = [...then]
    .filter(([path]) => !change.tests.some((file) => file.path === path) && !isManifest(path))
    .map(([path, before]) => ({ path, before, now: change.atBase.has(path) ? readNow(change.root, path) : undefined }));
  return [...sinceBase, ...restored].filter(({ before, now }) =>
    before && now ? !before.equals(now) : before !== now,
  );
}

/** Without the files that this check has nothing to do with, as far as that is known. */
export function relevantTo(changes: TestChange[], { root, named }: Change, trace: Trace | undefined): TestChange[] {
  // A set-up file, a script that finds the tests itself, and a script's name may all look like a file of tests.
  const namesTests = [...named].some((path) => {
    const file = path.replace(/::.*/, "");
    return holdsTests(file) && declaredTests(String(readNow(root, file) ?? "")).length > 0;
  });
  return changes.filter(({ path, now }) => {
    if (!holdsTests(path) && (!now || isRunnerSetting(path))) return true;
    if (named.has(path) || trace?.read.has(posix.join(root, path))) return true;
    // A file of tests may be gone, or renamed so that the runner passes it over.
    return now && trace && !trace.isPartial
      ? false
      : !(namesTests && holdsTests(path)) || isRenamedTo(path, changes, named);
  });
}

function isRenamedTo(path: string, changes: TestChange[], named: ReadonlySet<string>): boolean {
  return changes.some((file) => named.has(file.path) && formerPathOf(file, changes) === path);
}

/** The removed file that holds most of a new one's tests. */
function formerPathOf({ before, now }: TestChange, changes: TestChange[]): string | undefined {
  const titlesIn = (content: Buffer | undefined): string[] =>
    declaredTests(String(content ?? "")).map(({ title }) => title);
  const titles = before ? [] : titlesIn(now);
  return changes.find(
    (file) =>
      !file.now &&
      titlesIn(file.before).filter((title) => titles.includes(title)).length * 2 >= Math.max(1, titles.length),
  )?.path;
}

/** Shows a file that is gone as an edit of the one that it was renamed to, which is what a reader needs quoted. */
export function followRenames(changes: TestChange[], all: TestChange[]): TestChange[] {
  const renamed = new Map(changes.some(({ now }) => !now) ? all.map((file) => [formerPathOf(file, all), file]) : []);
  return changes.map((file) => ({ ...(renamed.get(file.path) ?? file), before: file.before }));
}

/** Those that existed then. A new conftest.py or mock changes what the old tests do, so it counts too. */
export function alterOldTests(changes: TestChange[]): TestChange[] {
  return changes.filter(({ path, before }) => before || isRunnerSetting(path) || path.includes("__mocks__/"));
}

export function digestOfEdits(changes: TestChange[]): string {
  return shortKey(digestOf(alterOldTests(changes)));
}

/** Undefined if the command names only tests that did not exist then. */
export function earlierVariant(
  purpose: string,
  changes: TestChange[],
  command: string | string[],
  folder: string,
): Variant | undefined {
  const versions = changes.map(({ path, before, mode }) => ({ path, side: "tests" as const, content: before, mode }));
  const pathOf = (word: string): string => posix.join(folder, word.replace(/::.*/, ""));
  const words = wordsOf(commandLine(command));
  const isNew = (path: string): TestChange | undefined => changes.find((file) => file.path === path && !file.before);
  const replacements = new Map<string, string>();
  for (const word of words) {
    const file = isNew(pathOf(word));
    const former = file && formerPathOf(file, changes);
    if (file) replacements.set(word, former ? posix.relative(folder, former) : "");
  }
  const keepsTests = words.some((word) => (replacements.has(word) ? replacements.get(word) : holdsTests(pathOf(word))));
  if (replacements.size > 0 && !keepsTests) return undefined;
  const swap = (word: string): string => replacements.get(word.replace(/^["']|["']$/g, "")) ?? word;
  return {
    purpose,
    versions,
    command: typeof command === "string" ? command.replace(/\S+/g, swap) : command.map(swap).filter(Boolean),
  };
}
