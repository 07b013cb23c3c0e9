import type { Project } from "../../kit/state/find.ts";
import { modifiedAt } from "../transcripts/store-files.ts";
import type { ReadContext } from "../transcripts/types.ts";

/** With no checkpoint to go by, older work is no longer what "resume" means. */
export const REMEMBERED_MS = 30 * 24 * 60 * 60 * 1000;

/** Where to look for unsaved work, and from when. */
export interface Search extends ReadContext {
  root: string;
  /** The time of the last checkpoint. */
  since: number;
  /** The time of the newest evidence. Whoever ran that check saved the work of the turns that had finished. */
  verifiedAt?: number | undefined;
  hasTask: boolean;
  /** By their paths from the repository's root, if git has been asked already. */
  uncommitted?: string[] | undefined;
}

/** Without reading a task: any write to one, or to an archive, counts as a checkpoint. */
export function searchIn({ root, tasks, archives }: Project, env: NodeJS.ProcessEnv): Search {
  const saves = [...tasks, ...archives].map(({ files }) => modifiedAt(files.state));
  return {
    root,
    since: Math.max(Date.now() - REMEMBERED_MS, ...saves),
    hasTask: tasks.length > 0,
    env,
    remark: () => {},
  };
}
