// What a session's own record says against its work, whatever the agent says of it.
import { isProse } from "../../proof/tree/file-kinds.ts";
import { listSome, oneLine } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import { changedAfter, filesInGit } from "../activity/changed-files.ts";
import type { Moment } from "../activity/moment.ts";
import { describeResult } from "../transcripts/progress.ts";
import { causeOfFailure } from "../transcripts/test-results.ts";

/** `key` is the same for as long as the fact is, so that it is raised once. */
export interface Fact {
  key: string;
  text: string;
}

export async function sessionFacts(activity: Activity): Promise<{ facts: Fact[]; hasTurnEdited: boolean }> {
  const inGit = await filesInGit(activity);
  const codeAfter = (moment: Moment): string[] =>
    changedAfter(activity, moment, inGit).filter((path) => !isProse(path));
  const facts: Fact[] = [];
  const check = activity.lastCheck;
  if (check) {
    const { event } = check;
    const command = `\`${oneLine(event.command, 150)}\``;
    const changed = codeAfter(check);
    const failure = `the last test run, ${command}, ${describeResult(event)}`;
    if (event.outcome === "failed") facts.push({ key: `failed ${check.at}`, text: failure + causeOfFailure(event) });
    if (changed.length > 0)
      facts.push({
        key: `changed ${check.at}`,
        text: `${listSome(changed)} changed after the last test run, ${command}`,
      });
  }
  return { facts, hasTurnEdited: codeAfter(activity.asked).length > 0 };
}
