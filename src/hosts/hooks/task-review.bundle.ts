// What the state files say against a turn that is ending. Each task is read once.
import { type Assessment, assessTask } from "../../kit/check/assess.ts";
import { reportFinding } from "../../kit/check/report.ts";
import { fromRoot } from "../../kit/state/check-folder.ts";
import { findDate } from "../../kit/state/dates.ts";
import type { Project, Task } from "../../kit/state/find.ts";
import { loadState } from "../../kit/state/load.ts";
import { obviousTask } from "../../kit/state/select.ts";
import { isProse } from "../../proof/tree/file-kinds.ts";
import { TESTS_CHANGED, TESTS_WEAKENED } from "../../proof/verdict.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { isSameCommand } from "../../system/shell-words.ts";
import { firstFew, oneLine } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import { checkpointTime } from "../activity/moment.ts";
import type { Claim } from "./claims.bundle.ts";
import type { HookContext } from "./protocol.ts";
import type { SessionFact } from "./session-facts.ts";

const MOST_FINDINGS = 8;
const MANY_EDITS = 10;

interface Wishes {
  mayBlock: boolean;
  claim: Claim | undefined;
  /** The claim says nothing of edited tests. */
  hidesTests: boolean;
  reminds: boolean;
}

export async function reviewTasks(
  { cwd, env, memory }: HookContext,
  project: Project,
  changed: Task[],
  activity: Activity,
  { mayBlock, claim, hidesTests, reminds }: Wishes,
): Promise<{ errors: string[]; reported: string[] | undefined; against: SessionFact[]; reminders: SessionFact[] }> {
  const assessments = await Promise.all(changed.map((each) => assessTask(each)));
  const errors = assessments.flatMap(errorsOf);
  // With no transcript to tell by, the change may be anyone's.
  const isOwn = mayBlock && (activity.mayHaveEditedState || activity.ended.step === 0);
  const isNew = isOwn && errors.some(({ key }) => !memory.reported?.includes(key));
  const reported = errors.flatMap(({ key }) => (isNew || memory.reported?.includes(key) ? key : []));

  const task = obviousTask(project, cwd, env);
  const hasEdited = activity.files.values.some(({ path }) => !isProse(path));
  const isAboutItems = claim === "everything" || (claim && (hasEdited || activity.recorded.step > 0));
  const assessment =
    assessments.find(({ state }) => state.task === task) ?? (task && isAboutItems ? await assessTask(task) : undefined);
  const onItems = assessment && isAboutItems ? itemFacts(claim, assessment, activity, hasEdited) : [];
  const onTests = assessment && isAboutItems && hasEdited && hidesTests ? warningsOnTests(assessment) : [];
  const mayRemind = task && reminds && activity.edits.values.length >= MANY_EDITS;
  return {
    errors: isNew ? describeErrors(errors) : [],
    reported: changed.length > 0 ? reported : undefined,
    against: [...onItems, ...onTests].slice(0, 1),
    reminders: mayRemind ? checkpointReminder(activity, checkpointTime(assessment?.state ?? loadState(task))) : [],
  };
}

/** The key holds no line or item number, so that an edit above an error does not make it a new one. */
function errorsOf({ state, findings }: Assessment): SessionFact[] {
  return findings
    .filter(({ severity }) => severity === "error")
    .map((finding) => {
      const { rule, file, line, message } = reportFinding(finding, state.task.root);
      const subject = redactSecrets(finding.item?.claim ?? finding.problem);
      return { key: `${file} ${rule} ${subject}`, text: `${file}:${line} ${rule}: ${message}` };
    });
}

function describeErrors(errors: SessionFact[]): string[] {
  const texts = errors.map(({ text }) => oneLine(text, 400));
  return [
    "This session changed the task's state files, and check-state finds errors in them:",
    ...firstFew(texts, MOST_FINDINGS).map((text) => `- ${text}`),
    "Put them right, or tell the user why they stay.",
  ];
}

/** An item that was red before this session counts only against a claim that covers it. */
function itemFacts(
  claim: Claim,
  { state, beliefs }: Assessment,
  { lastTest, lastCheck }: Activity,
  hasEdited: boolean,
): SessionFact[] {
  return state.items.flatMap((item) => {
    const label = `item ${item.number}, "${oneLine(redactSecrets(item.claim), 100)}"`;
    const failure = state.evidence.latestFailure(item.claim);
    const { command = "", folder = ".", time = "" } = failure ?? {};
    const isMended =
      lastTest?.event.outcome === "passed" &&
      lastTest.at >= (findDate(time) ?? 0) &&
      [lastTest.command, lastTest.event.command].some((line) => isSameCommand(line, fromRoot(command, folder)));
    if (failure && !isMended && (claim === "everything" || lastCheck?.event.outcome !== "passed")) {
      const run = `${failure.id}: \`${oneLine(redactSecrets(command), 150)}\``;
      return { key: failure.id, text: `the last check of ${label}, failed (${run})` };
    }
    const isStale = hasEdited && !lastCheck && beliefs.get(item)?.standing === "stale";
    return isStale ? { key: `stale ${item.citations.join()}`, text: `code changed after the check of ${label}` } : [];
  });
}

/** What `verify` held against a pass, and no reason has cleared. */
function warningsOnTests({ findings }: Assessment): SessionFact[] {
  return findings
    .filter(({ rule, severity }) => [TESTS_WEAKENED, TESTS_CHANGED].includes(rule) && severity !== "note")
    .map(({ rule, problem, subjects }) => ({
      key: `${rule} ${subjects}`,
      text: `check-state warns: ${oneLine(redactSecrets(problem), 400).replace(/\.$/, "")}`,
    }));
}

/** Once for each stretch between two saves. */
function checkpointReminder(activity: Activity, checkpoint: number): SessionFact[] {
  const edits = activity.edits.values.filter(activity.newerThan(checkpoint, activity.recorded)).length;
  const text =
    `This session has made ${edits === 100 ? "over 100" : edits} edits since the last checkpoint. Bring the items up to date, then run ` +
    "`agent-handoff checkpoint --next TEXT`, with `--do-not TEXT` for each of the user's constraints.";
  return edits < MANY_EDITS ? [] : [{ key: `unsaved ${checkpoint}`, text }];
}
