// Holds a closing message, and a stretch of editing, against what the session really did.
import { assessTask } from "../../kit/check/assess.ts";
import { findDate } from "../../kit/state/dates.ts";
import type { Task } from "../../kit/state/find.ts";
import { isProse } from "../../proof/tree/file-kinds.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { listSome, oneLine } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import { isAfter, NEVER } from "../activity/moment.ts";
import { uncommittedFiles } from "../activity/uncommitted.ts";
import { describeResult } from "../transcripts/progress.ts";
import { causeOfFailure } from "../transcripts/test-results.ts";
import { writtenDuring } from "../unsaved/account.ts";
import type { Claim } from "./claims.bundle.ts";

const MANY_EDITS = 10;

/** `key` is the same for as long as the fact is, so that it is raised once. */
export interface Objection {
  key: string;
  text: string;
}

export async function objectionTo(claim: Claim, task: Task, activity: Activity): Promise<Objection | undefined> {
  const fact = (await sessionFact(claim, task, activity)) ?? (await itemFact(claim, task, activity));
  const advice = "Run the check and make it pass, or tell the user plainly what fails or is unchecked.";
  return (
    fact && {
      key: fact.key,
      text: `Your last message says that the work is done or the tests pass, but ${fact.text}. ${advice}`,
    }
  );
}

async function sessionFact(claim: Claim, { root }: Task, activity: Activity): Promise<Objection | undefined> {
  const check = activity.lastCheck;
  // "Done" in answer to a later request that touched no code is not about this check.
  if (
    !check ||
    (claim === "something" && !isAfter(check, activity.asked) && !editedCodeSince(activity, activity.asked))
  )
    return undefined;
  const command = `\`${oneLine(check.event.command, 150)}\``;
  const recorded = activity.files.values.filter((file) => isAfter(file, check)).map(({ path }) => path);
  const uncommitted = isAfter(activity.acted, check) ? await uncommittedFiles(root) : [];
  const written = writtenDuring(activity, root, uncommitted ?? [], check.at);
  const changed = [...new Set([...recorded, ...written])].filter((path) => !isProse(path));
  const key = `${check.at} ${command}`;
  if (check.event.outcome === "failed") {
    const cause = causeOfFailure(check.event.output);
    const text = `this session's last check, ${command}, ${describeResult(check.event)}${cause && ` (${cause})`}`;
    return { key, text: changed.length > 0 ? `${text}, and it has not been run since the last edit` : text };
  }
  if (changed.length === 0) return undefined;
  return { key: key, text: `${listSome(changed)} changed after the last check, ${command}` };
}

/** An item that was red before this session counts only against a claim that covers it. */
async function itemFact(claim: Claim, task: Task, activity: Activity): Promise<Objection | undefined> {
  const hasEdited = editedCodeSince(activity, NEVER);
  if (claim === "something" && !hasEdited && activity.recorded === NEVER) return undefined;
  const { state, beliefs } = await assessTask(task);
  const { lastTest, lastCheck } = activity;
  for (const item of state.items) {
    const label = `item ${item.number}, "${oneLine(redactSecrets(item.claim), 100)}"`;
    const failure = state.evidence.latestFailure(item.claim);
    const failedAt = findDate(failure?.time ?? "") ?? 0;
    const isMended =
      lastTest?.event.outcome === "passed" &&
      lastTest.at >= failedAt &&
      (failure?.command ?? "").includes(lastTest.command);
    const isAboutIt = claim === "everything" || lastCheck?.event.outcome !== "passed";
    if (failure && !isMended && isAboutIt) {
      return {
        key: failure.id,
        text: `the last check of ${label}, failed (${failure.id}: \`${oneLine(redactSecrets(failure.command ?? ""), 150)}\`)`,
      };
    }
    if (hasEdited && !lastCheck && beliefs.get(item)?.standing === "stale") {
      return { key: `stale ${item.citations.join()}`, text: `code changed after the check of ${label}` };
    }
  }
  return undefined;
}

function editedCodeSince({ files }: Activity, moment: Activity["asked"]): boolean {
  return files.values.some((file) => isAfter(file, moment) && !isProse(file.path));
}

/** Once for each stretch between two saves. */
export function checkpointReminder(activity: Activity, checkpoint: number): Objection | undefined {
  const edits = activity.edits.values.filter(activity.newerThan(checkpoint, activity.recorded)).length;
  if (edits < MANY_EDITS) return undefined;
  return {
    key: `unsaved ${checkpoint}`,
    text:
      `This session has made ${edits === 100 ? "over 100" : edits} edits since the last checkpoint. Bring the items up to date, then run ` +
      "`agent-handoff checkpoint --next TEXT`, with `--do-not TEXT` for each of the user's constraints.",
  };
}
