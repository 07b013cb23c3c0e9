import { forkPoint } from "../../proof/change/base.ts";
import { findRepository } from "../../system/repository.ts";
import { textAt } from "../merge/driver.ts";
import type { State } from "../state/load.ts";

/** Whether the default branch already has the task just as it is here, so that its reviewers have seen all of it. */
export async function isMerged({ task, documents }: State): Promise<boolean> {
  const repository = findRepository(task.root);
  if (!repository) return false;
  const commit = (await forkPoint(repository, undefined, { isOfStack: true })) ?? "HEAD";
  const lines = (text: string | undefined): string | undefined => text?.replaceAll("\r\n", "\n");
  for (const { path, text } of Object.values(documents)) {
    if (lines(await textAt(commit, path)) !== lines(text)) return false;
  }
  return true;
}
