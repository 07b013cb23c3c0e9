// What a run's entry has no room for: the names of all its tests, and the test files as they were. It stays on this machine.

import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { FileChange } from "../../../proof/change/change.ts";
import type { TestFiles } from "../../../proof/request.ts";
import type { Names } from "../../../proof/runners/runner.ts";
import { unlessFailing } from "../../../system/errors.ts";
import { listFolder, modifiedAt, writeFileAtomic } from "../../../system/files.ts";
import { localFolder } from "../../state/find.ts";

const FOLDER = ".handoff/local/proof";
const MOST_KEPT = 300;
const MOST_BYTES = 4_000_000;

/** `root` is the project's. */
export function keepNames(root: string, run: string, names: Names | undefined): void {
  if (names) keep(root, `names-${run}`, names);
}

export function recallNames(root: string, run: string): Names | undefined {
  return recall(root, `names-${run}`);
}

export function keepTests(root: string, digest: string, tests: FileChange[]): void {
  // A large or binary file is left out, and so taken as it was at the base.
  const readable = tests.filter(({ now }) => !now || now.text !== undefined);
  const stored = readable.map(({ path, now }) => [path, now && Buffer.from(now.text ?? "").toString("base64")]);
  keep(root, `tests-${digest}`, stored);
}

export function recallTests(root: string, digest: string): TestFiles | undefined {
  const stored = recall<[string, string | null][]>(root, `tests-${digest}`);
  const decoded = (content: string | null) =>
    content === null ? undefined : Buffer.from(content, "base64").toString();
  return stored && new Map(stored.map(([path, content]) => [path, decoded(content)]));
}

function keep(root: string, name: string, value: unknown): void {
  const text = JSON.stringify(value);
  if (text.length > MOST_BYTES) return;
  const folder = join(localFolder(root), "proof");
  mkdirSync(folder, { recursive: true });
  writeFileAtomic(join(folder, `${name}.json`), text);
  const paths = listFolder(folder).map((file) => join(folder, file));
  if (paths.length <= MOST_KEPT) return;
  for (const path of paths.sort((a, b) => modifiedAt(a) - modifiedAt(b)).slice(0, MOST_KEPT / 3))
    rmSync(path, { force: true });
}

function recall<Value>(root: string, name: string): Value | undefined {
  // The run may have been made on another machine, or long ago.
  return unlessFailing(() => JSON.parse(readFileSync(join(root, FOLDER, `${name}.json`), "utf8")));
}
