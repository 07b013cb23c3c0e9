// Tells what a run wrote from what someone edited while it ran.
import { posix } from "node:path";
import type { Trace } from "../../../proof/trace/trace.ts";
import { isSource, scopeOfManifest } from "../../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../../proof/tree/working-tree.ts";
import { commandsOf } from "../../../system/shell-words.ts";
import { projectPath } from "./reads.ts";

export interface RunChanges {
  /** Every file that counts, and differs after the run. */
  changed: string[];
  /** Never covered. */
  outputs: Set<string>;
  /** Source that the run rewrote, as a formatter does. It is covered as the run left it. */
  rewritten: Set<string>;
}

/** Any other changed file is taken as edited, and covered as the run found it. `changedBefore` is from earlier runs. */
export function sortChanges(
  before: WorkingTree,
  after: WorkingTree,
  trace: Trace | undefined,
  changedBefore: Set<string>,
): RunChanges {
  const paths = [...new Set([...before.paths(), ...after.paths()])];
  const changed = paths.filter((path) => after.counts(path) && before.ids.get(path) !== after.ids.get(path)).sort();
  const inProject = (real: Set<string> | undefined): string[] =>
    [...(real ?? [])].map((path) => projectPath(after, path)).filter((path) => after.ids.has(path));
  const written = new Set(inProject(trace?.written));
  const readFirst = new Set(inProject(trace?.rewritten));
  const redirected = trace?.scripts
    .flatMap(commandsOf)
    .flatMap(({ words, outputs }) => [...outputs, ...(words[0] === "tee" ? words : [])]);
  const targets = new Set(redirected?.map((target) => posix.basename(target)));

  const [outputs, rewritten] = [new Set<string>(), new Set<string>()];
  for (const path of written) {
    if (!readFirst.has(path) || !before.ids.has(path)) outputs.add(path);
    // A test that alters an input and puts it back still depends on it.
    else if (changed.includes(path)) (isSource(path) ? rewritten : outputs).add(path);
  }
  for (const path of changed.filter((other) => !written.has(other))) {
    const isUnseenWrite = changedBefore.has(path) || (trace?.isPartial !== false && !isSource(path));
    if (!before.ids.has(path) || targets.has(posix.basename(path))) outputs.add(path);
    else if (isUnseenWrite) (isSource(path) ? rewritten : outputs).add(path);
  }
  // A check that installs first may write the lockfile, which counts all the same.
  for (const path of outputs) if (scopeOfManifest(path) !== undefined && outputs.delete(path)) rewritten.add(path);
  return { changed, outputs, rewritten };
}
